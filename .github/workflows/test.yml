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
        with:
          # scripts/setup builds rpack 0.1.0 from the history.
          fetch-depth: 0
      # In a container, the checkout belongs to another user.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: rustup component add clippy rustfmt
      # This also rebuilds the launchers, and compares them with the committed ones.
      - run: .ci/run

  # This runs the end-to-end tests that need only a JDK on the real systems.
  native:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest, macos-15-intel, ubuntu-24.04-arm]
        java: [17, 25, 27]
        exclude:
          # Temurin has no Java 27 for Intel Macs.
          - { os: macos-15-intel, java: 27 }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: ${{ matrix.java }}
      - run: cargo test --locked
      - name: Verify and start a bundle
        if: runner.os == 'macOS'
        run: |
          cargo build --locked -p rpack
          .github/workflows/checks/app.sh target/debug/rpack

  # Wine forgives much that Windows Installer does not.
  msi:
    runs-on: windows-latest
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 25
      - run: cargo build --locked -p rpack
      - name: Build rpack 0.1.0
        run: |
          git worktree add ../released fcb55ef
          cargo build --locked -p rpack --manifest-path ../released/Cargo.toml
      - name: Install, upgrade, run and remove
        run: .github/workflows/checks/msi.sh target/debug/rpack.exe ../released/target/debug/rpack.exe
