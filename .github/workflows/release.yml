name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  # rpack embeds the committed launchers, so nothing is released unless they are what their sources give.
  launchers:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: scripts/build-launchers --check

  build:
    strategy:
      matrix:
        include:
          - { host: linux-x64, os: ubuntu-22.04 }
          - { host: linux-arm64, os: ubuntu-22.04-arm }
          - { host: windows-x64, os: windows-latest }
          - { host: macos-arm64, os: macos-latest }
          - { host: macos-x64, os: macos-15-intel }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      HOST: ${{ matrix.host }}
      # With this, rpack.exe needs no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
      - run: cargo install --locked --path packager --root staged
      - name: Archive
        run: |
          cd staged/bin
          ./rpack man > rpack.1
          cp ../../README.md ../../LICENSE-* .
          tar -czf "../../rpack-$HOST.tar.gz" -- *
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.host }}
          path: rpack-*.tar.gz

  publish:
    needs: [launchers, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum -- *.tar.gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes -- *.tar.gz SHA256SUMS
