# shellcheck shell=bash
# Installers for Rust's standard libraries and cargo tools. Each skips what is already there.

RUST_VERSION=$(rustc --version | cut -d' ' -f2)
# What rustup cannot supply goes into a copy of the toolchain, never into the user's own.
OWN_TOOLCHAIN=$CACHE/toolchain/$(rustc --version | tr -d '()' | cut -d' ' -f2,3 | tr ' ' -)
export SKETCHLET_USER_SYSROOT=${SKETCHLET_USER_SYSROOT:-$(rustc --print sysroot)}

# need_rust_target TARGET...: makes plain `cargo build --target TARGET` work.
need_rust_target() {
    local target
    for target; do
        _rustup_supplies "$target" target add "$target" && continue
        need_rust_src
        _use_own_toolchain
        once "$OWN_TOOLCHAIN/lib/rustlib/$target" _build_standard_library "$target"
    done
}

# need_rust_src: makes `RUSTC_BOOTSTRAP=1 cargo build -Zbuild-std` work.
need_rust_src() {
    _rustup_supplies src component add rust-src && return
    local prefix=$CACHE/conda/rust-src-$RUST_VERSION
    once "$prefix" _conda_create "$prefix" "rust-src=$RUST_VERSION" --no-deps
    _use_own_toolchain
    locked rustup _link_into_own_toolchain "$prefix/lib/rustlib/src"
}

# _rustup_supplies FOLDER ARGUMENT...: whether lib/rustlib/FOLDER is there, asking rustup if need be.
_rustup_supplies() {
    local folder=$SKETCHLET_USER_SYSROOT/lib/rustlib/$1
    if [[ ! -d $folder ]]; then
        [[ ! -d $OWN_TOOLCHAIN/lib/rustlib/$1 ]] || return 1
        (
            [[ ${RUSTUP_TOOLCHAIN:-} != "$OWN_TOOLCHAIN" ]] ||
                RUSTUP_TOOLCHAIN=$(basename "$SKETCHLET_USER_SYSROOT")
            locked rustup rustup "${@:2}" &>/dev/null
        ) || return 1
    fi
    [[ ${RUSTUP_TOOLCHAIN:-} != "$OWN_TOOLCHAIN" ]] || _use_own_toolchain
}

_use_own_toolchain() {
    once "$OWN_TOOLCHAIN" _copy_toolchain
    locked rustup _link_into_own_toolchain "$SKETCHLET_USER_SYSROOT"/lib/rustlib/*/
    export RUSTUP_TOOLCHAIN=$OWN_TOOLCHAIN
    PATH=$OWN_TOOLCHAIN/bin:$PATH
}

# rustc finds its libraries from the real path of its own files, so these cannot be links.
_copy_toolchain() {
    mkdir -p "$OWN_TOOLCHAIN/lib/rustlib"
    cp -a "$SKETCHLET_USER_SYSROOT/bin" "$OWN_TOOLCHAIN"
    cp -a "$SKETCHLET_USER_SYSROOT"/lib/*.so* "$OWN_TOOLCHAIN/lib"
}

_link_into_own_toolchain() {
    local folder link
    for folder; do
        link=$OWN_TOOLCHAIN/lib/rustlib/$(basename "$folder")
        [[ -e $link ]] || ln -sfn "$folder" "$link"
    done
}

_build_standard_library() {
    local target=$1 crates=core,alloc seed=$OWN_TOOLCHAIN/seed-$1
    case $target in
        bpf*) crates=core ;;
        *-linux-* | wasm32-unknown-unknown) crates=std,panic_abort,test ;;
    esac
    mkdir -p "$seed/src"
    cd "$seed" || exit
    printf '[package]\nname = "seed"\nedition = "2024"\n[workspace]\n' >Cargo.toml
    echo '#![no_std]' >src/lib.rs
    RUSTC_BOOTSTRAP=1 RUSTFLAGS=-Cembed-bitcode=yes \
        cargo build --quiet --release --target "$target" --target-dir target -Zbuild-std="$crates"
    rm target/"$target"/release/deps/libseed-*
    install -Dm644 -t "$OWN_TOOLCHAIN/lib/rustlib/$target/lib" \
        target/"$target"/release/deps/*.{rlib,rmeta}
    rm -rf "$seed"
}

# need_cargo_tool NAME VERSION [FLAG...]: puts a crate's programs on PATH.
need_cargo_tool() {
    local prefix=$CACHE/cargo/$1-$2
    once "$prefix" _cargo_install "$prefix" "$@"
    PATH=$prefix/bin:$PATH
}

# A tool runs for moments, so an unoptimised build is quicker overall.
_cargo_install() {
    cd "$CACHE" || exit
    unset RUSTFLAGS CARGO_TARGET_DIR
    CARGO_PROFILE_DEV_DEBUG=false \
        cargo install --quiet --locked --debug --root "$1" "$2" --version "$3" "${@:4}"
}

# need_bpf: makes `cargo build --target bpfel-unknown-none` compile and link.
need_bpf() {
    need_rust_target bpfel-unknown-none
    # bpf-linker reads rustc's bitcode, so it is built against rustc's own LLVM.
    local llvm=$OWN_TOOLCHAIN/llvm major
    major=$(rustc -vV | sed -n 's/^LLVM version: \([0-9]*\).*/\1/p')
    once "$llvm" _link_llvm "$llvm"
    LLVM_PREFIX=$llvm need_cargo_tool bpf-linker 0.13.0 --no-default-features --features "llvm-$major"
}

_link_llvm() {
    mkdir -p "$1/lib"
    ln -s "$OWN_TOOLCHAIN"/lib/libLLVM.so.* "$1/lib/"
    ln -s "$OWN_TOOLCHAIN"/lib/libLLVM.so.* "$1/lib/libLLVM.so"
}

# need_sketchlet [PROFILE]: builds this checkout's command (dev by default) and puts it on PATH.
need_sketchlet() {
    local profile=${1:-dev}
    cargo build --quiet --manifest-path "$ROOT/Cargo.toml" --target-dir "$BUILDS/command" \
        --profile "$profile" --features cli --bin sketchlet
    PATH=$BUILDS/command/${profile/#dev/debug}:$PATH
}

# lint FOLDER [ARGUMENT...]: fails unless rustfmt and clippy, given the arguments, accept a crate.
lint() {
    cargo fmt --manifest-path "$1/Cargo.toml" --check
    cargo clippy --quiet --manifest-path "$1/Cargo.toml" "${@:2}" -- -D warnings
}
