# shellcheck shell=bash
# This is the one way to compile for other targets. What it builds depends on the checkout and on the versions below,
# and on nothing else of the machine or the caller. Source it from the top of the checkout, after toolbox.sh.

# A change to one of these changes the launchers, so run scripts/build-launchers after it.
RUST_VERSION=1.95.0
ZIG_VERSION=0.15.2
CARGO_ZIGBUILD_VERSION=0.24.1

CROSS_RUST=$TOOLBOX/conda/rust-$RUST_VERSION
CROSS_TARGET_DIR=$PWD/target/cross
# This holds the crates that the workspace and the standard library use. Cargo's own folders name the registry's host.
CROSS_CRATES=$PWD/target/cross-crates

# Fetches the tools and the crates. Only this step sees the caller's settings, such as proxies and mirrors.
prepare_cross() {
    pip_run install "ziglang==$ZIG_VERSION" "cargo-zigbuild==$CARGO_ZIGBUILD_VERSION"
    conda_install "rust-$RUST_VERSION" "rust==$RUST_VERSION" "rust-src==$RUST_VERSION"

    local library=$CROSS_RUST/lib/rustlib/src/rust/library lock_files
    lock_files=$(cat Cargo.lock "$library/Cargo.lock" | sha256sum)
    [[ -e $CROSS_CRATES/.complete && $(<"$CROSS_CRATES/.complete") == "$lock_files" ]] && return
    PATH=$CROSS_RUST/bin:$PATH RUSTC_BOOTSTRAP=1 cargo vendor --quiet --locked --respect-source-config \
        --versioned-dirs --sync "$library/Cargo.toml" "$CROSS_CRATES" >/dev/null
    echo "$lock_files" >"$CROSS_CRATES/.complete"
}

# cross_run [NAME=VALUE...] COMMAND...: runs the command with the pinned tools, and none of the caller's variables.
cross_run() {
    # Cargo and Zig keep their caches in the home folder, and cargo reads its settings from there.
    local home=$TOOLBOX/cross-home
    mkdir -p "$home"
    env --ignore-environment HOME="$home" PATH="$CROSS_RUST/bin:$TOOLBOX/venv/bin:/usr/bin:/bin" "$@"
}

# cross_cargo [NAME=VALUE...] zigbuild|clippy ARGUMENT...
cross_cargo() {
    local variables=()
    while [[ $1 == *=* ]]; do
        variables+=("$1")
        shift
    done

    local rust_flags=(
        # Panic messages hold the paths of source files. Of the prefixes that match a path, the last one counts.
        "--remap-path-prefix=$PWD=/rpack"
        "--remap-path-prefix=$CROSS_RUST=/rust"
        "--remap-path-prefix=$CROSS_CRATES=/crates"
        "--remap-path-prefix=$CROSS_TARGET_DIR=/target"
        # The linker must strip, and not only rustc after it. A Mach-O file's UUID is a hash of what the linker
        # writes, which would include the paths of the object files.
        -Clink-arg=-s
    )
    variables+=(
        "CARGO_ENCODED_RUSTFLAGS=$(IFS=$'\x1f' && echo "${rust_flags[*]}")"
        "CARGO_TARGET_DIR=$CROSS_TARGET_DIR"
        # The linker would date a Windows program by the clock.
        SOURCE_DATE_EPOCH=0
        # This lets a stable cargo take the -Z options below.
        RUSTC_BOOTSTRAP=1
    )
    local options=(
        --manifest-path "$PWD/Cargo.toml" --frozen
        --config "$PWD/.cargo/config.toml"
        --config 'source.crates-io.replace-with="vendored"'
        --config "source.vendored.directory=\"$CROSS_CRATES\""
        # The standard library is built from source and without backtraces, which makes a launcher a third smaller.
        "-Zbuild-std=std,panic_abort" "-Zbuild-std-features="
    )

    # Cargo reads the settings in each folder from its working one upwards, so it runs in the topmost.
    [[ ! -e /.cargo/config.toml && ! -e /.cargo/config ]] || die "the settings in /.cargo would change the build"
    cross_run "${variables[@]}" env --chdir=/ cargo-zigbuild "$1" "${options[@]}" "${@:2}"
}
