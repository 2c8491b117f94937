# Reads QEMU's log of `-d in_asm,exec,nochain`, and prints the instructions run between each pair of
# calls to `mark`, two counts a line. A block is listed once, just before it first runs.
/^IN:/ { listed = 0 }
/^0x/ { listed++ }
/^Trace/ {
    if (listed) size[$3] = listed
    listed = 0
    if ($NF != "mark") count += size[$3]
    else if (previous != "mark") {
        if (++marks % 2 == 0) printf "%d%s", count, marks % 4 ? "\t" : "\n"
        count = 0
    }
    previous = $NF
}
