#!/usr/bin/env bash
# Runs the demo locally and through a real SLURM, and compares the models. Arguments go to Snakemake.
# There is no network, and the home folder is read-only.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
[[ ${1-} == --inside ]] || exec "$here/with_slurm.sh" "$0" --inside "$@"
shift
checkout=$(realpath "$here/../..")

work=$(mktemp -d)
trap 'cd / && umount "$work/home" && rm -rf "$work"' EXIT
mkdir "$work"/{home,local,slurm}
mount -t tmpfs -o ro none "$work/home"
export HOME=$work/home
unset XDG_CACHE_HOME PYTHONDONTWRITEBYTECODE

fail() {
    tail -n 60 log
    find .snakemake -path '*slurm_logs*' -name '*.log' -exec tail -n 30 {} + || true
    echo "FAILED: $*"
    exit 1
}
run() { timeout 1500 "$checkout/.venv/bin/genewinnow" run "$@" &>log; }
submit() {
    run "$@" --max-threads 2 --latency-wait 5 \
        --slurm-status-command squeue --slurm-no-account --slurm-init-seconds-before-status-checks 2
}
jobs_seen() { squeue --states=all --noheader --sort=i --Format="$1"; }

echo "Through SLURM, which mostly waits, and meanwhile on this machine"
(cd "$work/local" && { run "$@" --profile local || fail "the local run"; }) &
local_run=$!
cd "$work/slurm"
submit "$@" --profile slurm || { wait; fail "the run through SLURM"; }
wait $local_run
jobs_seen comment:70,state:12,numcpus:4,minmemory:8,timelimit:10 | tee submitted
for file in "$work"/local/results/{,demo/}{model/*.json,winnow/pass*/usage.tsv,evaluate/predictions.tsv}; do
    [[ -e $file ]] || continue
    cmp "$file" "${file/\/local\///slurm/}" || fail "the results differ"
    compared=$((${compared-0} + 1))
done
((${compared-0} >= 6)) || fail "results are missing"
grep -q ^rule_evolve submitted || fail "the GP runs were not submitted"
grep -q ^rule_permute submitted || fail "the permutations were not submitted"
! grep -E '^rule_(download|fetch)' submitted || fail "a download left the submit node"
[[ $(jobs_seen tres-per-job) != *gpu* ]] || fail "the CPU profile asked for a GPU"

if [[ -e /dev/nvidiactl ]]; then
    echo "This machine has an NVIDIA driver, so the test of a GPU that does not work is left out."
else
    echo "Through SLURM with a GPU, which is a null device: the job must stop, and be tried again with more"
    winners=$(find results -path '*/winnow/final/winners/*.tsv')
    rm "$winners"
    ! submit "$winners" "$@" --profile slurm-gpu --retries 1 --allowed-rules evolve || fail "a null device ran"
    jobs_seen tres-per-job:20,numtasks:4,minmemory:10 | grep gpu | tee requests || fail "no GPU was requested"
    awk '{ asked[NR] = $1 ~ /gpu(:|=)1$/ && $2 == 1; memory[NR] = $3 + 0 }
         END { exit !(NR == 2 && asked[1] && asked[2] && memory[2] > 1.9 * memory[1]) }' requests ||
        fail "expected two tries of one GPU and one task, the second with twice the memory"
    [[ $(grep -rh "genewinnow ERROR.*device is cuda" .snakemake/slurm_logs | wc -l) == 2 ]] ||
        fail "each try should run the script once, and say why it stopped"
fi
echo "SLURM gives the same models as a local run."
