# shellcheck shell=bash
# The steps that the scripts in installer/ share. They report on standard error: standard output is the program's.

MILLRACE_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
MILLRACE_PRESET=${MILLRACE_PRESET:-release}
MILLRACE_BUILD=$MILLRACE_ROOT/build/$MILLRACE_PRESET
MILLRACE_CACHE=${MILLRACE_CACHE:-$HOME/.cache/millrace}
[[ $MILLRACE_CACHE == /* ]] || MILLRACE_CACHE=$PWD/$MILLRACE_CACHE

say() {
    echo "==> $*" >&2
}

fail() {
    echo "error: $*" >&2
    exit 1
}

source "$MILLRACE_ROOT/installer/setup/system.sh"
source "$MILLRACE_ROOT/installer/setup/downloads.sh"
source "$MILLRACE_ROOT/installer/setup/pins.sh"

# The build reconfigures itself after any other change.
configure() {
    if [[ ! $MILLRACE_BUILD/build.ninja -nt $MILLRACE_ROOT/CMakePresets.json ]]; then
        say "Configuring $MILLRACE_BUILD"
        cmake -S "$MILLRACE_ROOT" --preset "$MILLRACE_PRESET" -D "MILLRACE_DEPS=$MILLRACE_CACHE/deps" >&2
        touch "$MILLRACE_BUILD/build.ninja"
    fi
}

# build TARGET...
build() {
    configure
    say "Building $*"
    cmake --build "$MILLRACE_BUILD" --parallel "$(nproc)" --target "$@" >&2
}
