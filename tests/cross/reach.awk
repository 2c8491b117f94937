# Prints, from a disassembly, the function that `root` matches and all of sketchlet that it calls.

function target(line) {
    sub(/^[^<]*</, "", line)
    sub(/>:?$/, "", line)
    return line
}

function visit(name,    count, names, i) {
    if (seen[name]++) return
    printf "%s", body[name]
    count = split(callees[name], names, "\n")
    for (i = 1; i < count; i++) visit(names[i])
}

/>:$/ { current = target($0); next }
{ body[current] = body[current] $0 "\n" }
/<.*sketchlet.*>$/ { callees[current] = callees[current] target($0) "\n" }

END {
    for (name in body) if (name ~ root) roots[name]
    for (name in roots) visit(name)
}
