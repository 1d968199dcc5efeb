# shellcheck shell=bash
# Installs Debian packages for the run scripts, which source this file.
#
#   need_packages PACKAGE...   installs those that are missing, or names them and fails
#   want_packages PACKAGE...   the same for optional ones: it never fails
#
# With SCREE_NO_INSTALL=1, or where there is no apt, missing packages are only named.

has_apt() {
    command -v apt-get >/dev/null && command -v dpkg-query >/dev/null
}

# Succeeds if a package is installed, or if what it provides came from somewhere else.
has_package() {
    case $1 in
    cmake | make | git | gnuplot | doxygen | shellcheck | pkg-config | clang-format | clang-tidy | jq)
        command -v "$1" >/dev/null
        return
        ;;
    ninja-build)
        command -v ninja >/dev/null
        return
        ;;
    esac
    if has_apt; then
        [[ $(dpkg-query --show --showformat='${db:Status-Abbrev}' "$1" 2>/dev/null) == ?i* ]]
        return
    fi
    case $1 in
    gcc | libc6-dev) command -v "${CC:-cc}" >/dev/null ;;
    g++ | build-essential) command -v "${CXX:-c++}" >/dev/null ;;
    libcmocka-dev) "${CC:-cc}" -E -include cmocka.h -x c /dev/null &>/dev/null ;;
    lib*) true ;; # Library names differ between systems: CMake reports those that it lacks.
    *) command -v "$1" >/dev/null ;;
    esac
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    else
        command -v sudo >/dev/null && sudo "$@"
    fi
}

install_packages() {
    has_apt && [[ -z ${SCREE_NO_INSTALL:-} ]] || return 1
    echo "Installing $*" >&2
    # A broken third-party source fails the update, yet the install may still work.
    as_root apt-get update -qq >&2 || true
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --yes --no-install-recommends "$@" >/dev/null
}

# provide_packages COMPLAINT PACKAGE...
provide_packages() {
    local complaint=$1 package missing=()
    for package in "${@:2}"; do
        has_package "$package" || missing+=("$package")
    done
    if ((${#missing[@]} > 0)) && ! install_packages "${missing[@]}"; then
        echo "$complaint (by their Debian names): ${missing[*]}" >&2
        return 1
    fi
}

need_packages() {
    provide_packages "Please install these packages and try again" "$@"
}

want_packages() {
    provide_packages "Going on without these optional packages" "$@" || true
}
