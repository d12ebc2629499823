# shellcheck shell=bash
# What does not come from the system's packages. It is kept outside the checkout, for all checkouts to share.

# download PACKAGE SHA256 MEMBER=PLACE...
# Puts members of an npm package in their places under deps/. None of the package's code is run.
download() (
    local package=$1 sum=$2 deps=$MILLRACE_CACHE/deps
    shift 2
    local receipt=$deps/.receipts/${package//\//+} entry complete=true
    receipt=${receipt%@*}
    for entry; do
        [[ -e $deps/${entry#*=} ]] || complete=false
    done
    if $complete && grep -qsx "$sum" "$receipt"; then
        return
    fi

    say "Downloading $package"
    mkdir -p "$deps/.receipts"
    rm -f "$receipt"
    scratch=$(mktemp -d "$MILLRACE_CACHE/download.XXXXXX")
    trap 'rm -rf "$scratch"' EXIT
    cd "$scratch" || exit
    npm pack --loglevel=error --ignore-scripts "$package" </dev/null >/dev/null || fail "Could not download $package."
    local found
    found=$(sha256sum ./*.tgz)
    [[ ${found%% *} == "$sum" ]] || fail "$package has the SHA-256 ${found%% *} instead of $sum, and was not used."

    tar --extract --no-same-owner --touch --file ./*.tgz "${@%%=*}"
    for entry; do
        put_in_place "${entry%%=*}" "$deps/${entry#*=}"
    done
    echo "$sum" >"$receipt"
)

# install_from_npm NAME PACKAGE@VERSION...
# Installs a program with all that it needs, and adds it to the PATH.
install_from_npm() {
    local prefix=$MILLRACE_CACHE/$1
    if ! grep -qsxF "${*:2}" "$prefix/.receipt"; then
        say "Installing ${*:2}"
        mkdir -p "$prefix"
        npm install --prefix "$prefix" --loglevel=error --no-audit --no-fund --ignore-scripts "${@:2}" </dev/null >&2 ||
            fail "Could not install $1."
        echo "${*:2}" >"$prefix/.receipt"
    fi
    export PATH=$prefix/node_modules/.bin:$PATH
}

# Leaves equal content alone, so that nothing is rebuilt for it.
put_in_place() {
    local from=$1 to=$2
    if ! diff --recursive --brief "$from" "$to" >/dev/null 2>&1; then
        mkdir -p "$(dirname "$to")"
        rm -rf "$to"
        mv "$from" "$to"
    fi
}

# install_from_conda NAME PACKAGE...
# Makes a conda-forge environment in the cache. Returns 1 if there is no micromamba or conda to make it with.
install_from_conda() {
    local prefix=$MILLRACE_CACHE/$1 conda
    shift
    grep -qsxF "$*" "$prefix/.receipt" && return
    if ! conda=$(command -v micromamba || command -v conda); then
        say "There is no micromamba or conda, so what needs $* will be skipped."
        return 1
    fi
    say "Creating a conda-forge environment with $*"
    rm -rf "$prefix"
    "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" </dev/null >&2 ||
        fail "Could not create the environment in $prefix."
    echo "$*" >"$prefix/.receipt"
}
