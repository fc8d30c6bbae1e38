# shellcheck shell=bash
# The other scripts source this. It names the toolbox, which is the folder of fetched tools, and has ways to fill it
# and to run jobs side by side.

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
    ((${#missing[@]} > 0)) || return 0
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

# pip_run PIP_ARGUMENT...: runs pip in the toolbox's own Python environment.
pip_run() {
    if [[ ! -x $TOOLBOX/venv/bin/pip ]]; then
        python3 -m venv "$TOOLBOX/venv" || { apt_install python3-venv && python3 -m venv "$TOOLBOX/venv"; }
    fi
    "$TOOLBOX/venv/bin/pip" -q "$@"
}

BACKGROUND_JOBS=()

# in_background NAME COMMAND...: starts the command, and puts the name before each line that it prints.
in_background() {
    (
        # A background job would ignore these signals, and pass that on to the programs that it starts.
        trap - INT QUIT
        trap '(($? == 0)) || echo "error: $1 failed" >&2' EXIT
        "${@:2}" 2>&1 | sed --unbuffered "s/^/$1 | /"
    ) &
    BACKGROUND_JOBS+=($!)
}

# Waits for all that in_background has started, and ends the script if any of it failed.
wait_for_background() {
    local job failures=0
    for job in "${BACKGROUND_JOBS[@]}"; do
        wait "$job" || failures=$((failures + 1))
    done
    ((failures == 0)) || die "$failures of ${#BACKGROUND_JOBS[@]} jobs failed. The lines above name them."
    BACKGROUND_JOBS=()
}
