# shellcheck shell=bash
# Compares a target's self-test report with the host's.

# same_as_host REPORT [--small]: fails unless the file REPORT is what the host prints.
same_as_host() {
    local expected=$1.expected
    env -u RUSTFLAGS cargo run --quiet --manifest-path "$ROOT/tests/selftest/Cargo.toml" \
        --target-dir "$BUILDS/selftest" -- "${@:2}" >"$expected"
    [[ -s $expected ]] || fail "the host's report is empty"
    if ! cmp -s "$expected" "$1"; then
        diff "$expected" "$1" | cut -c1-100 >&2 || true
        fail "$1 differs from the host's report, $expected"
    fi
    awk '!seen[$1]++ { cases++ } { bytes += NF - 2 }
        END { print cases " cases, " bytes " bytes of encodings and answers: the same as on the host" }' "$1"
}

lint_selftest() {
    CARGO_TARGET_DIR=$BUILDS/selftest lint "$ROOT/tests/selftest"
}
