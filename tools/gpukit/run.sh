#!/usr/bin/env bash
# Checks, tunes and times vkann on this machine's GPU, beside PyTorch if that is here, and writes one report.
#
#     run.sh [REPORT]      the default is vkann-report.txt
#
# KIT_SECONDS bounds the whole run (450), KIT_DEVICE picks the device (vulkan), and TORCH_PYTHON names a Python (python3).
set -uo pipefail
kit=$(cd "$(dirname "$0")" && pwd)
report=${1:-vkann-report.txt} limit=${KIT_SECONDS:-450} device=${KIT_DEVICE:-vulkan} python=${TORCH_PYTHON:-python3}
heading="vkann GPU report"

refuse() { echo "$1" >&2; exit 2; }
[[ $limit =~ ^[1-9][0-9]*$ ]] || refuse "KIT_SECONDS is \"$limit\": want a whole number of seconds."
[[ ! -s $report || $(head -n 1 -- "$report" | tr -d '\0') == "$heading" ]] || refuse "$report is not an earlier report. Name another file."
echo "$heading" >"$report" || exit 2
scratch=$(mktemp -d) || exit 2
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM

say() { printf '%s\n' "$@" | tee -a -- "$report"; }

# step runs a command for at most a percentage of the time that is left. Interrupted, vkann prints what it has so far.
outcome=0 summary=()
step() {
    local name=$1 allowed=$(((limit - SECONDS) * $2 / 100)) start=$SECONDS result=done
    shift 2
    say "" "== $name"
    if ((allowed < 1)); then
        result="left out for lack of time"
    else
        timeout --foreground --signal INT --kill-after 3 "$allowed" "$@" 2>&1 | tee -a -- "$report"
        case ${PIPESTATUS[0]} in
            0) ;;
            124) result="stopped at its time limit" ;;
            *) result=FAILED outcome=1 ;;
        esac
    fi
    summary+=("$name: $result, $((SECONDS - start)) s")
    [[ $result == done ]]
}

# Only vkann gets the kit's loader. Containers often have NVIDIA's driver without its manifest.
vkann=(env "LD_LIBRARY_PATH=$kit/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" "VKANN_CACHE=$scratch/cache")
if [[ -e /dev/nvidiactl ]] && ! grep -qs nvidia {/etc,/usr/share,/usr/local/share}/vulkan/icd.d/*.json; then
    vkann+=("VK_ADD_DRIVER_FILES=$kit/lib/nvidia_icd.json")
fi
vkann+=("$kit/vkann")

say "$("${vkann[@]}" --version)" "$(uname -srm); $(nproc) cores;$(sed -n 's/^model name[^:]*://p' /proc/cpuinfo | head -n 1)"
if command -v nvidia-smi >/dev/null; then step "nvidia-smi" 5 nvidia-smi --query-gpu=name,driver_version,memory.total --format=csv; fi
step "devices" 10 "${vkann[@]}" devices
step "check" 30 "${vkann[@]}" check --device "$device" || outcome=1 # an unfinished check has not passed
step "tuning" 25 "${vkann[@]}" bench --device "$device" --autotune "gemm 1024"
step "benchmarks" 50 "${vkann[@]}" bench --device "$device"
if timeout 20 "$python" -c "import numpy, torch; assert torch.cuda.is_available()" 2>/dev/null; then
    step "inputs for PyTorch" 35 "${vkann[@]}" bench --device "$device" --save-arrays "$scratch/arrays" fuzzyart-classify large-som mlp-epoch parzen window \
        gpu-knn gpu-som gpu-parzen gpu-mlp &&
        step "PyTorch: workload, name, median ms" 80 "$python" -B "$kit/python/on_torch.py" "$scratch/arrays"
else
    summary+=("PyTorch: left out, since $python does not have it with CUDA")
fi
step "Fuzzy ART training on cpu" 40 "${vkann[@]}" bench --device cpu gpu-fuzzyart-train
step "benchmarks on cpu" 90 "${vkann[@]}" bench --device cpu

say "" "== summary, after $SECONDS s" "${summary[@]}"
echo "The report is $report."
exit $outcome
