#!/usr/bin/env bash
# Instructions that the main loop executes under gfxsim, as the difference between two values of K, for every 16,384
# FLOP of a wave. These are counts, not speeds. Needs jq and the hip preset built.
# Usage: instruction_counts.sh PATH/TO/gfxsim/run
set -euo pipefail
simulator=$(realpath "${1:?give the path of gfxsim/run}")
cd "$(dirname "$0")/.."
statistics=$(mktemp)
trap 'rm -f "$statistics"' EXIT

# count TARGET CONFIG TYPE LAYOUT
count() {
  : >"$statistics"
  for k in 512 1024; do
    GFXSIM_STATS=$statistics GFXSIM_CUS=1 "$simulator" "$1" build/hip/profiler/tile-profiler gemm --device hip -m 256 -n 256 \
      -k "$k" --config "$2" --dtype "$3" --layout "$4" --iterations 1 &>/dev/null
  done
  jq -rs --arg row "$1 | $2 | $3 | $4" '
    def more(names): names as $name | .[1][$name] - .[0][$name];
    def rate(names): (names | add) * 16384 / more("matrix_ops") * 100 | round / 100;
    rate([more("valu", "salu", "branch", "scalar_load", "lds_read", "lds_write", "lds_permute", "global_load",
               "global_to_lds", "scratch_load", "scratch_store", "cache", "wait", "barrier", "nop")]) as $all
    | (more("global_read_bytes") * 8 / .[1].wave_size / (more("global_load") + more("global_to_lds")) | round) as $bits
    | "| \($row) | \($all) | \(rate([more("valu")])) | \($bits) | \(.[1].scratch_bytes) | \(.[1].lds_conflict_cycles) |"
  ' "$statistics"
}

echo "| Target | Config | Type | Layout | Other than matrix | Of which VALU | Mean bits in a load | Scratch bytes | LDS conflict cycles |"
echo "|---|---|---|---|---|---|---|---|---|"
for target in gfx908 gfx90a gfx942 gfx950 gfx1100 gfx1201; do
  for type in f16 bf16; do count $target large $type rc; done
  case $target in gfx90a | gfx942) for type in f16 bf16; do count $target four_waves $type rc; done ;; esac
  for layout in rr cc cr; do count $target large f16 $layout; done
  count $target large i8 rc
  case $target in
    gfx942) count $target large e4m3fnuz rc ;;
    gfx950 | gfx1201) count $target large e4m3 rc ;;
  esac
done
