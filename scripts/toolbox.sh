# shellcheck shell=bash
# Sourced by the other scripts: the folder of fetched tools, and ways to fill it.

TOOLBOX=${RPACK_TOOLBOX:-${XDG_CACHE_HOME:-$HOME/.cache}/rpack-dev}
export RPACK_TOOLBOX=$TOOLBOX
mkdir -p "$TOOLBOX"

die() {
    echo "error: $*" >&2
    exit 1
}

# apt_install PACKAGE...
apt_install() {
    command -v apt-get >/dev/null || die "this needs Debian or Ubuntu, to install: $*"
    local package missing=() sudo=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed" ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || sudo=(sudo)
    "${sudo[@]}" apt-get -qq update
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install -y --no-install-recommends "${missing[@]}"
}

# conda_install FOLDER_NAME MICROMAMBA_ARGUMENT...
conda_install() {
    local prefix=$TOOLBOX/conda/$1
    shift
    [[ -e $prefix/.complete ]] && return
    command -v micromamba >/dev/null || die "install micromamba first: it fetches $* from conda-forge"
    rm -rf "$prefix"
    micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$@"
    touch "$prefix/.complete"
}

# pip_run PIP_ARGUMENT...: in the toolbox's own Python environment.
pip_run() {
    if [[ ! -x $TOOLBOX/venv/bin/pip ]]; then
        python3 -m venv "$TOOLBOX/venv" || { apt_install python3-venv && python3 -m venv "$TOOLBOX/venv"; }
    fi
    "$TOOLBOX/venv/bin/pip" -q "$@"
}

# Prepares cross_cargo for these Rust targets: rustup's own where it has them all, else a
# toolchain that builds the standard library from source.
prepare_cross() {
    pip_run install ziglang==0.15.2 cargo-zigbuild
    PATH=$TOOLBOX/venv/bin:$PATH
    CROSS_FLAGS=()
    local target installed
    installed=$(rustup target list --installed 2>/dev/null || true)
    for target in "$@"; do
        if ! grep -qx "${target%.2.17}" <<<"$installed"; then
            conda_install rust rust=1.95.0 rust-src=1.95.0
            PATH=$TOOLBOX/conda/rust/bin:$PATH
            export RUSTC_BOOTSTRAP=1
            CROSS_FLAGS=("-Zbuild-std=std,panic_abort" "-Zbuild-std-features=")
            break
        fi
    done
}

# cross_cargo zigbuild|clippy ARGUMENT...
cross_cargo() {
    local remap=(
        "--remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}/registry/src=/crates"
        "--remap-path-prefix=$(rustc --print sysroot)=/rust"
    )
    # Registry folders are named after their host.
    local registry
    for registry in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*; do
        remap+=("--remap-path-prefix=$registry=/crates")
    done
    CARGO_ENCODED_RUSTFLAGS=$(IFS=$'\x1f' && echo "${remap[*]}") CARGO_TARGET_DIR=$TOOLBOX/cross \
        cargo-zigbuild "$1" --locked "${CROSS_FLAGS[@]}" "${@:2}"
}
