# What tests/benchmark measures.
# shellcheck shell=bash disable=SC2016,SC2034,SC2154

map='seq $count | cgjob map -- /bin/true'
xargs='seq $count | xargs -P2 -n1 /bin/true'
each() { echo "for ((i = 0; i < count; i++)); do $1; done"; }
in_forties() { echo "for ((i = 0; i < count; i += 40)); do seq 40 | $1 /bin/true; done"; }
# Like the others, each job gets a number: with an argument, /bin/true loads its locale and takes half as long again.
tsp_jobs="$(each 'tsp /bin/true $i'); tsp -w"

fresh() {
    cgjob wait --all || true
    cgjob clean --all --owner all
    tsp -w || true
    tsp -C
    find "$TMPDIR" -name 'ts-out.*' -delete
} 2>/dev/null

short_jobs() {
    row 'map /bin/true' jobs/s 2 3000 "$map" fresh 'tsp -S 2' 900 "$tsp_jobs" fresh
    row 'map /bin/true' jobs/s 1 3000 "$map" fresh 'xargs -P2' 3000 "$xargs" :
    row 'map /bin/true' jobs/s '' 3000 "$map" fresh \
        'bare kernel loop' 3000 "$tools/bare-loop $bare_cgroup \$count 2 /bin/true" :
    if command -v pueue >/dev/null; then
        row 'map /bin/true' jobs/s '' 3000 "$map" fresh \
            pueue 30 "$(each 'pueue add -- /bin/true $i'); pueue wait --quiet" start_pueue
    fi
    row 'map /bin/echo {}' jobs/s 4 3000 'seq $count | cgjob map -- /bin/echo {}' fresh \
        'parallel -j2' 600 'seq $count | parallel --will-cite -j2 /bin/echo {}' :
    row 'map, 40 jobs at a time' jobs/s '' 2000 "$(in_forties 'cgjob map --')" fresh \
        'xargs -P2' 2000 "$(in_forties 'xargs -P2 -n1')" :
    row 'map with retries' jobs/s '' 3000 'seq $count | cgjob map --retries 1 -- /bin/true' fresh \
        'xargs -P2' 3000 "$xargs" :
    [[ $instance != system ]] ||
        row 'map by a member' jobs/s '' 3000 'seq $count | runuser -u alice -- cgjob map -- /bin/true' \
            fresh 'xargs -P2' 3000 "$xargs" :
    # A bare Submit gives its job no locale, so these of tsp's get none either.
    local at_once
    for at_once in 1 64; do
        row "Submit calls, $at_once at a time" jobs/s 1.5 \
            3000 "$tools/submit-calls $(bus_address) \$count $at_once /bin/true; cgjob wait --all" fresh \
            'tsp -S 2' 900 "unset LANG LC_ALL; $tsp_jobs" fresh
    done
    row 'map /bin/true on 32 slots' jobs/s '' 3000 'seq $count | cgjob map --queue wide -- /bin/true' fresh \
        'xargs -P32' 3000 'seq $count | xargs -P32 -n1 /bin/true' :
    row 'apply, a file of jobs' jobs/s '' 3000 'cgjob apply "$TMPDIR"/jobs.toml; cgjob wait --all' \
        'fresh; write_job_file 3000' 'xargs -P2' 3000 "$xargs" :
}

start_pueue() {
    pueue status 2>/dev/null || pueued --daemonize 2>/dev/null
    until pueue parallel 2 2>/dev/null; do sleep 0.05; done
    pueue clean
}

write_job_file() { seq "$1" | sed 's|.*|[jobs.j&]\ncommand = ["/bin/true", "&"]|' >"$TMPDIR"/jobs.toml; }

single_commands() {
    row run calls/s 3 200 "$(each 'cgjob run -- /bin/true')" fresh \
        'systemd-run --wait' 200 "$(each "systemd-run $manager --quiet --wait /bin/true")" :
    [[ $instance == standalone ]] ||
        row 'run --scope' calls/s '' 200 "$(each 'cgjob run --scope -- /bin/true')" fresh \
            'systemd-run --scope' 200 "$(each "systemd-run $manager --quiet --scope /bin/true")" :
    row submit calls/s 0.45 900 "$(each 'cgjob submit -- /bin/true')" fresh tsp 900 "$(each 'tsp /bin/true')" fresh
    row submit calls/s '' 900 "$(each 'cgjob submit -- /bin/true')" fresh \
        'a bare bus client' 900 "$(each "$tools/submit-calls $(bus_address) 1 1 /bin/true")" fresh
    row 'run beside a long job' calls/s '' 200 "$(each 'cgjob run -- /bin/true')" 'cgjob submit --queue aside -- sleep infinity' \
        'an empty runner' 200 "$(each 'cgjob run -- /bin/true')" drop_jobs
}

# Starts a tree of 1,000 sleeping processes behind the given words, and waits until it is whole.
plant_tree() {
    mkfifo "$TMPDIR"/grown
    printf '%s\n' 'for i in $(seq 999); do sleep 1000 & done' 'echo >"$1"; exec sleep 1000' >"$TMPDIR"/tree
    "$@" sh "$TMPDIR"/tree "$TMPDIR"/grown
    read -r <"$TMPDIR"/grown
    rm "$TMPDIR"/grown
    until (($(cat /proc/[0-9]*/stat 2>/dev/null | grep -c '(sleep) S') >= 1000)); do sleep 0.05; done
}

large_jobs() {
    row 'cancel of 1,000 processes' procs/s 1 1000 'cgjob cancel last' 'plant_tree cgjob submit --' \
        'systemctl stop' 1000 "systemctl $manager stop tree.service" \
        "plant_tree systemd-run $manager --quiet --collect --unit tree"
    local write='head -c ${count}M /dev/zero' tidy='fresh; rm -f "$TMPDIR"/output'
    row '2 GiB of output' MiB/s 0.7 2048 "cgjob wait \$(cgjob submit -- $write)" "$tidy" \
        'a file, then sync' 2048 "$write >\$TMPDIR/output; sync \$TMPDIR/output" "$tidy"
    eval "$tidy" >/dev/null
}

# Puts 100,000 jobs with the given options in the default queue, behind one that holds the resource "gate".
block_jobs() {
    cgjob submit --queue aside --resource gate -- sleep infinity
    seq 100000 | cgjob map --detach "$@" -- /bin/true
}

drop_jobs() {
    cgjob cancel --all
    cgjob clean --all
}

blocked_jobs() {
    row 'map, 100,000 wait for a resource' jobs/s '' 3000 "$map" 'block_jobs --resource gate' \
        'an empty runner' 3000 "$map" drop_jobs
    row 'map, 100,000 wait for a job' jobs/s '' 3000 "$map" 'block_jobs --after-ok last' \
        'an empty runner' 3000 "$map" drop_jobs
}

open_top() { tmux -f /dev/null new-session -d -x 120 -y 40 cgjob top; }
close_top() { tmux kill-server 2>/dev/null || true; }

readers() {
    row 'map, watched by top' jobs/s '' 3000 "$map" 'fresh; open_top' 'nobody watching' 3000 "$map" 'close_top; fresh'
    row 'map, watched by events' jobs/s '' 3000 "cgjob events & $map; kill \$!" fresh 'nobody watching' 3000 "$map" fresh
    row 'log of 512 MiB' MiB/s '' 512 'cgjob log last | wc -c' 'fresh; cgjob run -- head -c 512M /dev/zero' \
        cat 512 'cat "$TMPDIR"/output | wc -c' 'head -c 512M /dev/zero >"$TMPDIR"/output'
    rm -f "$TMPDIR"/output
    row 'list --all' jobs/s '' 900 'cgjob list --all' 'fresh; seq 900 | cgjob map -- /bin/true' \
        'tsp -l' 900 'tsp -l' "count=900; $tsp_jobs"
}

start_cluster() {
    tests/cluster start "$build"
    mkdir -p "$TMPDIR"/spool
    cgjob queue set cluster --executor slurm --spool "$TMPDIR"/spool
}

on_a_cluster() {
    local sbatch='sbatch --output /dev/null --wrap /bin/true'
    local drained='until [[ -z $(squeue --noheader) ]]; do sleep 0.1; done'
    row 'Slurm: run' calls/min '' 60 'cgjob run --queue cluster -- /bin/true </dev/null' "start_cluster; $drained" \
        'sbatch --wait' 60 "$sbatch --wait" "$drained"
    # The test cluster takes arrays of six.
    row 'Slurm: map' jobs/min '' $((24 * 60)) 'seq 24 | cgjob map --queue cluster -- /bin/true' "start_cluster; $drained" \
        'sbatch --array' $((24 * 60)) "for i in 1 2 3 4; do $sbatch --array 0-5; done; $drained" "$drained"
    systemctl stop slurmd-n1 slurmd-n2 slurmctld munge 2>/dev/null || true
}

# Of the processes with these names, in KiB.
memory_of() { for pid in $(pidof "$@"); do cat /proc/"$pid"/smaps_rollup; done | awk '/^Pss:/ { n += $2 } END { print n }'; }

wake_ups_of() {
    for pid in $(pidof "$@"); do cat /proc/"$pid"/task/*/status; done | awk '/^voluntary_ctxt/ { n += $2 } END { print n }'
}

idle() {
    wanted idle || return 0
    stop_runner
    start_runner
    seq 3000 | cgjob map -- /bin/echo >/dev/null
    sleep 5
    local before
    before=$(wake_ups_of cgjobd cgjob-keeper)
    sleep 30
    figure 'idle: wake-ups in 30 s' "$(($(wake_ups_of cgjobd cgjob-keeper) - before))" "only the watchdog's"
    figure 'idle: daemon and keeper, PSS' "$(memory_of cgjobd cgjob-keeper) KiB" 'below 8192'
}

all_rows() {
    short_jobs
    single_commands
    large_jobs
    blocked_jobs
    readers
    a_million
    idle
    on_a_cluster
}
