# The rows of tests/benchmark that need a store of a million jobs.
# shellcheck shell=bash disable=SC2016,SC2034,SC2154

# Puts the runner on the store of this name, which is empty at first. A set-up runs in a subshell, so the name
# of the one in use is kept in a file.
on_store() {
    local in_use
    in_use=$(cat "$TMPDIR"/store-in-use 2>/dev/null || echo empty)
    [[ $1 != "$in_use" ]] || return 0
    stop_runner
    mkdir -p "$TMPDIR"/stores/{"$in_use","$1"}
    mv "$(state_folder)"/store.db* "$TMPDIR/stores/$in_use"
    find "$TMPDIR/stores/$1" -type f -exec mv {} "$(state_folder)" \;
    echo "$1" >"$TMPDIR"/store-in-use
    start_runner
}

# Prints the longest that `cgjob show` takes, in microseconds, while that process lives.
slowest_answer_during() {
    local slowest=0 began took
    while kill -0 "$1" 2>/dev/null; do
        began=${EPOCHREALTIME/./}
        cgjob show "$2" >/dev/null
        took=$((${EPOCHREALTIME/./} - began))
        ((took < slowest)) || slowest=$took
        sleep 0.05
    done
    echo "$slowest"
}

million_since() { echo "$((1000000 * 1000000 / ($(now) - $1))) jobs/s"; }

queue_a_million() {
    local probe before began slowest
    on_store queued
    probe=$(cgjob submit --hold -- /bin/true)
    before=$(memory_of cgjobd) began=$(now)
    seq 1000000 | cgjob map --detach --hold -- /bin/true >/dev/null &
    slowest=$(slowest_answer_during $! "$probe")
    wait $!
    figure 'a million: map --detach' "$(million_since "$began")" 'at least 100000'
    figure 'a million: slowest show meanwhile' "$((slowest / 1000)) ms" ''
    figure 'a million: memory a job' "$(calculate "($(memory_of cgjobd) - $before) * 1024 / 1000000" 1) bytes" 'at most 150'
    stop_runner
    began=$(now)
    start_runner
    figure 'a million: from start to ready' "$((($(now) - began) / 1000)) ms" 'at most 2000'
}

finish_a_million() {
    on_store finished
    local began
    began=$(now)
    if $run_million; then
        seq 1000000 | cgjob map -- /bin/true
        figure 'a million: map' "$(million_since "$began")" ''
        return
    fi
    seq 1000000 | cgjob map --detach --hold -- /bin/true >/dev/null
    began=$(now)
    cgjob cancel --all
    figure 'a million: cancel --all' "$(million_since "$began")" ''
}

a_million() {
    wanted 'a million' || return 0
    local store pattern=''
    queue_a_million
    finish_a_million
    # An empty runner's listing would be shorter, so each has a screenful of jobs.
    local fill='seq 100 | cgjob map -- /bin/true; seq 200 | cgjob map --detach --hold -- /bin/true >"$TMPDIR"/ids'
    for store in queued finished; do
        beside_empty() {
            row "a million $store: $1" "$2" 0.67 "$3" "$4" "on_store $store; $fill" \
                'an empty runner' "$3" "$4" "on_store empty; drop_jobs; $fill"
        }
        beside_empty submit calls/s 200 "$(each 'cgjob submit --hold -- /bin/true')"
        beside_empty show calls/s 200 "$(each 'cgjob show last')"
        beside_empty cancel calls/s 200 'for id in $(<"$TMPDIR"/ids); do cgjob cancel $id; done'
        beside_empty list calls/s 100 "$(each cgjob)"
        beside_empty map jobs/s 3000 "$map"
    done
    drop_jobs >/dev/null
}
