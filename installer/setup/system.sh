# shellcheck shell=bash
# The operating system: whether it is supported, its packages, and who is running the script.

check_system() {
    if [[ $(uname -sm) != "Linux x86_64" ]] || ! command -v apt-get >/dev/null; then
        fail "This script sets up Debian 12 on x86-64, and needs apt-get; this system is $(uname -sm)." \
            "To build elsewhere, see \"Other systems\" in docs/development.md."
    fi
    if ! grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release; then
        say "This is not Debian 12, the system that Millrace is tested on. Trying the same packages."
    fi
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    else
        sudo "$@"
    fi
}

install_packages() {
    local package missing=()
    for package; do
        [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    ((EUID == 0)) || command -v sudo >/dev/null ||
        fail "Installing packages needs root, and there is no sudo. As root, run: apt-get install ${missing[*]}"
    say "Installing ${missing[*]}"
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
    # One broken third-party source fails the update, though the lists that matter may be fine.
    as_root "${apt[@]}" update </dev/null >&2 || say "Some package lists could not be updated."
    as_root "${apt[@]}" install -y --no-install-recommends "${missing[@]}" </dev/null >&2 ||
        fail "Could not install ${missing[*]}. These are the names in Debian 12, with its security updates enabled."
}

# Under `sudo installer/run`, only packages need root: the build, the downloads and the window belong to the user.
# Takes the script's arguments, and does not return if it hands over.
leave_sudo() {
    if ((EUID == 0 && ${SUDO_UID:-0} != 0)) && [[ $(stat -c %u "$MILLRACE_ROOT") == "$SUDO_UID" ]]; then
        exec sudo -u "#$SUDO_UID" --set-home \
            --preserve-env=DISPLAY,XAUTHORITY,WAYLAND_DISPLAY,XDG_RUNTIME_DIR,DuckDB_ROOT,MILLRACE_PRESET bash "$0" "$@"
    fi
}
