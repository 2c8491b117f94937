# shellcheck shell=bash
# Installers for programs from Debian, conda-forge and PyPI. Each skips what is already there.

# need_debian PACKAGE...: the only installer that writes outside the cache, and only as root.
need_debian() {
    local package missing=()
    command -v dpkg-query >/dev/null || fail "this needs Debian's packages: $*"
    for package; do
        [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || fail "first run: sudo apt-get install ${missing[*]}"
    step "installing ${missing[*]}"
    locked apt _apt_install "${missing[@]}" >&2
}

_apt_install() {
    apt-get -qq update
    DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600 -o Dpkg::Use-Pty=0 \
        install --no-install-recommends "$@" >/dev/null
}

# need_conda NAME=VERSION: puts a conda-forge package's programs on PATH.
need_conda() {
    local prefix=$CACHE/conda/${1/=/-}
    once "$prefix" _conda_create "$prefix" "$1"
    PATH=$prefix/bin:$PATH
}

_conda_create() {
    command -v micromamba >/dev/null || fail "install micromamba, which fetches $2 from conda-forge"
    micromamba create -qy --root-prefix "$CACHE/mamba" -c conda-forge -p "$@"
}

# need_python NAME==VERSION...: activates a virtual environment that holds just these packages.
need_python() {
    local venv
    venv=$CACHE/python/$(printf '%s\n' "$@" | sort | sha256sum | cut -c1-12)
    once "$venv" _venv_create "$venv" "$@"
    export VIRTUAL_ENV=$venv
    PATH=$venv/bin:$PATH
}

_venv_create() {
    python3 -m venv "$1"
    "$1/bin/pip" install --quiet --disable-pip-version-check "${@:2}"
}
