# shellcheck shell=bash
# The one file that a target's script sources: paths, messages, locks and the installers.
set -euo pipefail
shopt -s inherit_errexit

ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
CACHE=$(realpath -m "${SKETCHLET_CACHE:-$HOME/.cache/sketchlet}")
# Cargo judges local crates by relative path and date, so checkouts cannot share build output.
BUILDS=$CACHE/build/$(basename "$ROOT")-$(sha256sum <<<"$ROOT" | cut -c1-8)
mkdir -p "$CACHE/locks" "$BUILDS"

step() { echo "== $*" >&2; }

fail() {
    echo "error: $*" >&2
    exit 1
}

# locked NAME COMMAND...: runs COMMAND in a subshell while no other script holds the lock NAME.
locked() (
    exec 8>"$CACHE/locks/$1"
    flock 8
    "${@:2}"
)

# once DIR COMMAND...: has COMMAND fill DIR, unless an earlier call finished doing so.
once() {
    [[ -e $1/.complete ]] || locked "$(tr / _ <<<"${1#"$CACHE"/}")" _fill "$@"
}

_fill() {
    [[ -e $1/.complete ]] && return
    step "installing ${1#"$CACHE"/}"
    rm -rf "$1"
    mkdir -p "$(dirname "$1")"
    "${@:2}" >&2
    touch "$1/.complete"
}

# use_build_dir NAME: sends cargo's output to a folder of this checkout's in the cache.
use_build_dir() {
    export CARGO_TARGET_DIR=$BUILDS/$1
    mkdir -p "$CARGO_TARGET_DIR"
}

# shellcheck source=.ci/lib/packages.sh
source "$ROOT/.ci/lib/packages.sh"
# shellcheck source=.ci/lib/rust.sh
source "$ROOT/.ci/lib/rust.sh"
