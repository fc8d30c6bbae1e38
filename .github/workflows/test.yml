name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    container:
      image: rust:1.95-bookworm
      # The tests use chroot and mounts.
      options: --privileged
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: rustup component add clippy rustfmt
      - run: .ci/run

  # The end-to-end tests that need only a JDK, on the real systems.
  native:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest, macos-15-intel, ubuntu-24.04-arm]
        java: [17, 25]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: ${{ matrix.java }}
      - run: cargo test --locked
      - name: Check a bundle with Apple's own tools
        if: runner.os == 'macOS'
        run: |
          examples/hello/pack.sh --gui --format dir,single
          codesign --verify --deep --strict --verbose dist/hello.app dist/hello-1.0.0-macos-*
          plutil -lint dist/hello.app/Contents/Info.plist
          dist/hello.app/Contents/MacOS/hello
          for single in dist/hello-1.0.0-macos-*; do "$single"; done
