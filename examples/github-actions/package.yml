# One Linux job builds every platform's downloads. Set the repository variable RPACK_GIT to the
# address that you cloned rpack from.
name: Package

on:
  push:
    tags: ["v*"]

jobs:
  package:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 25
      - run: cargo install --locked --git "$RPACK_GIT" rpack
        env:
          RPACK_GIT: ${{ vars.RPACK_GIT }}
      - run: mvn --batch-mode package
      - run: rpack . --target linux-x64,windows-x64,macos-arm64 --format zip,deb,msi --checksums
      - uses: actions/upload-artifact@v4
        with:
          name: downloads
          path: dist/
