#!/usr/bin/env bash
# Instructions that the main loop executes under gfxsim, as the difference between two lengths, for every 16,384
# FLOP of a wave. These are counts, not speeds. Needs jq and the hip preset built.
# Usage: instruction_counts.sh PATH/TO/gfxsim/run
set -euo pipefail
simulator=$(realpath "${1:?give the path of gfxsim/run}")
cd "$(dirname "$0")/.."
statistics=$(mktemp)
trap 'rm -f "$statistics"' EXIT

# count TARGET ROW OPTION COMMAND...: OPTION sets the length of the main loop.
count() {
  : >"$statistics"
  for length in 512 1024; do
    GFXSIM_STATS=$statistics GFXSIM_CUS=1 "$simulator" "$1" build/hip/profiler/tile-profiler "${@:4}" "$3" "$length" \
      --device hip --iterations 1 &>/dev/null
  done
  jq -rs --arg row "$1 | $2" '
    def more(names): names as $name | .[1][$name] - .[0][$name];
    def rate(names): (names | add) * 16384 / more("matrix_ops") * 100 | round / 100;
    rate([more("valu", "salu", "branch", "scalar_load", "lds_read", "lds_write", "lds_permute", "global_load",
               "global_to_lds", "scratch_load", "scratch_store", "cache", "wait", "barrier", "nop")]) as $all
    | (more("global_read_bytes") * 8 / .[1].wave_size / (more("global_load") + more("global_to_lds")) | round) as $bits
    | "| \($row) | \($all) | \(rate([more("valu")])) | \($bits) | \(.[1].scratch_bytes) | \(.[1].lds_conflict_cycles) |"
  ' "$statistics"
}

# gemm TARGET CONFIG TYPE LAYOUT
gemm() { count "$1" "$2 | $3 | $4" -k gemm -m 256 -n 256 --config "$2" --dtype "$3" --layout "$4"; }

echo "| Target | Config | Type | Layout | Other than matrix | Of which VALU | Mean bits in a load | Scratch bytes | LDS conflict cycles |"
echo "|---|---|---|---|---|---|---|---|---|"
for target in gfx908 gfx90a gfx942 gfx950 gfx1100 gfx1201; do
  gemm $target large bf16 rc
  case $target in gfx90a | gfx942) gemm $target four_waves bf16 rc ;; esac
  for layout in rc rr cc cr; do gemm $target large f16 $layout; done
  for type in i8 e4m3; do gemm $target large $type rc; done
  [[ $target != gfx942 ]] || gemm $target large e4m3fnuz rc
  count $target "attention | bf16 | " --keys attention --queries 128 --dim 128 --dtype bf16
done
