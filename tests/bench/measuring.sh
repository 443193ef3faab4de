# How tests/benchmark takes and prints its figures.
# shellcheck shell=bash disable=SC2154

now() { echo "${EPOCHREALTIME/./}"; }

calculate() { awk "BEGIN { printf \"%.${2:-2}f\", $1 }"; }

median() { printf '%s\n' "$@" | sort --general-numeric-sort | sed -n "$((($# + 1) / 2))p"; }

print_row() { printf '%-34s %13s   %-20s %13s %7s   %s\n' "$@"; }

wanted() { [[ $* == *"$pattern"* ]] && ((++measured)); }

# Prints how many things a second a script does, given their number in $count and an untimed set-up.
rate() {
    eval "${3-}" >/dev/null
    sync --file-system "$TMPDIR"
    local began=${EPOCHREALTIME/./}
    count=$1 bash -e -o pipefail -c "$2" >/dev/null
    calculate "$1 * 1000000 / (${EPOCHREALTIME/./} - $began)" 1
}

# row TITLE UNIT TARGET  COUNT SCRIPT SET-UP  PEER COUNT SCRIPT SET-UP
# The ratio is cgjob's rate over the peer's, so more is better.
row() {
    wanted "$1 $7" || return 0
    local ours=() theirs=() run our_rate their_rate
    for ((run = 0; run < runs; run++)); do
        our_rate=$(rate "$4" "$5" "$6")
        their_rate=$(rate "$8" "$9" "${10}")
        ours+=("$our_rate") theirs+=("$their_rate")
    done
    our_rate=$(median "${ours[@]}") their_rate=$(median "${theirs[@]}")
    print_row "$1" "${our_rate%.*} $2" "$7" "${their_rate%.*} $2" "$(calculate "$our_rate / $their_rate")" "$3"
}

# figure TITLE VALUE TARGET
figure() { print_row "$1" "$2" '' '' '' "$3"; }
