#!/usr/bin/env bash
# Checks `watch` on a real interface: one end of a veth pair. It makes a network namespace for the
# pair, so no other interface is in reach.
set -euo pipefail
[[ ${1:-} == --inside ]] || exec unshare --net "$0" --inside "$@"
watch=$2
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT

ip link add name near type veth peer name far address 02:00:00:00:00:02
for end in near far; do
    # With no IPv6 address, an interface sends nothing of its own accord.
    ip link set "$end" addrgenmode none
    ip link set "$end" up
done
ip address add 192.0.2.1/24 dev near
ip neighbour add 192.0.2.2 lladdr 02:00:00:00:00:02 dev near

mkfifo "$logs/status"
"$watch" far --limit 20000 --interval 2 --count 1 >"$logs/report" 2>"$logs/status" &
exec 3<"$logs/status"
read -r status <&3
echo "$status"
[[ $status == 'attached to far' ]] || { cat <&3; exit 1; }

# The limit applies to each CPU, and a veth frame is received on the CPU that sent it.
first_cpu=$(grep -oP '^Cpus_allowed_list:\s*\K\d+' /proc/self/status)
taskset --cpu-list --pid "$first_cpu" $$ >/dev/null

# With its Ethernet, IP and UDP headers, each frame is 1,000 bytes.
for _ in {1..50}; do printf '%958s' '' >/dev/udp/192.0.2.2/9; done
wait $!

cat "$logs/report"
grep -q '^50 frames, 30 dropped, about 1 sources' "$logs/report"
grep -q ' to 50000 bytes  192\.0\.2\.1$' "$logs/report"
[[ $(ip link show far) != *prog/xdp* ]]
