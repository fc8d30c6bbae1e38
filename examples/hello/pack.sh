#!/usr/bin/env bash
# Builds Hello.java into a jar, and packs it with this checkout's rpack. Arguments go to rpack.
set -euo pipefail
cd "$(dirname "$0")/../.."

if ! command -v javac >/dev/null; then
    source scripts/toolbox.sh
    apt_install default-jdk-headless
fi
javac -d target/hello examples/hello/Hello.java
jar cfe target/hello.jar Hello -C target/hello .
cargo run --locked --release --quiet -p rpack -- target/hello.jar -o dist "$@"
