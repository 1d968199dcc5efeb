# shellcheck shell=bash
# Assertions on what a sample prints. The script that sources this gets a folder, $scratch.

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
output=

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# Runs a command that must succeed. What it prints goes to $output.
run() {
    echo "\$ $*"
    output=$("$@") || fail "it ended with status $?: $output"
    echo "$output"
}

# refuses PATTERN COMMAND...: the command must stop by itself, with a message that matches.
refuses() {
    local status=0
    output=$("${@:2}" 2>&1) || status=$?
    ((status == 1 || status == 2)) || fail "${*:2} ended with status $status: $output"
    expect "$1"
}

expect() {
    [[ $output =~ $1 ]] || fail "no match for '$1' in: $output"
}

# expect_between LOWER UPPER PATTERN: checks the number that stands at the pattern's one #.
expect_between() {
    expect "${3/\#/(-?[0-9]+\.?[0-9]*)}"
    local value=${BASH_REMATCH[1]}
    awk "BEGIN { exit !($1 <= $value && $value <= $2) }" ||
        fail "'$3' has $value, which is not from $1 to $2"
}
