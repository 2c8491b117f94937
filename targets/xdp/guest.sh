# shellcheck shell=bash
# Runs the check under Debian's Linux 6.1 in QEMU, whose verifier is stricter than later ones.

GUEST=$CACHE/linux-6.1-net

_fetch_guest() {
    mkdir -p "$GUEST/unpacked"
    cd "$GUEST/unpacked" || exit
    ((EUID != 0)) || locked apt apt-get -qq update
    local image
    image=$(apt-cache depends linux-image-cloud-amd64 | grep -om1 'linux-image-6\.1\.[^ ]*') ||
        fail "apt offers no Linux 6.1; this check needs Debian 12's packages"
    apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$image" busybox-static
    for package in *.deb; do dpkg-deb -x "$package" .; done
    mv boot/vmlinuz-* "$GUEST/vmlinuz"
    mv bin/busybox lib/modules/*/kernel/drivers/net/veth.ko "$GUEST"
    rm -rf "$GUEST/unpacked"
}

# run_in_guest FOLDER [FILE...]: runs FOLDER/check with copies of the files as its arguments.
# It runs the brief check, since each load of the program takes the emulated verifier a second.
run_in_guest() {
    need_debian qemu-system-x86 cpio iproute2
    once "$GUEST" _fetch_guest

    local work=$CARGO_TARGET_DIR/guest
    rm -rf "$work"
    mkdir -p "$work"/root/{proc,sys,dev,files,bin}
    cp "$GUEST"/{busybox,veth.ko} "$1"/{check,watch} "$work/root"
    # BusyBox's ip cannot name a veth's peer.
    cp "$(command -v ip)" "$work/root/bin"
    ldd "$(command -v ip)" | grep -o '/[^ ]*' | xargs cp --parents -t "$work/root"
    (($# == 1)) || cp "${@:2}" "$work/root/files"
    install -m755 /dev/stdin "$work/root/init" <<'INIT'
#!/busybox sh
/busybox mount -t proc proc /proc
/busybox mount -t sysfs sysfs /sys
/busybox mount -t devtmpfs dev /dev
/busybox insmod /veth.ko
export PATH=/bin
cd /files
echo "Linux $(/busybox uname -r)"
/busybox find . -type f -print0 | /busybox xargs -0 /check --brief && echo "guest: passed"
/busybox reboot -f
INIT
    (cd "$work/root" && find . | cpio --quiet -o -H newc) >"$work/initrd"

    timeout 300 qemu-system-x86_64 -accel tcg -smp 2 -m 512 -nodefaults -display none -no-reboot \
        -serial "file:$work/console" -kernel "$GUEST/vmlinuz" -initrd "$work/initrd" \
        -append 'console=ttyS0 loglevel=0 panic=-1 mitigations=off cryptomgr.notests' </dev/null ||
        echo "QEMU failed or timed out" >&2
    tr -d '\r' <"$work/console"
    grep -q '^guest: passed' "$work/console" || fail "the check failed under Linux 6.1"
}
