#!/usr/bin/env bash
# counters_agree.sh PATH/TO/gfxsim/run [TARGET...]
# The emulator's counts of the stock GEMM must equal those of its machine code. Needs the emu and hip presets built.
set -euo pipefail
simulator=$(realpath "${1:?give the path of gfxsim/run}")
targets=("${@:2}")
((${#targets[@]} > 0)) || targets=(gfx908 gfx90a gfx942 gfx950 gfx1100 gfx1201)
cd "$(dirname "$0")/.."
statistics=$(mktemp)
trap 'rm -f "$statistics"' EXIT

# The sum of one of gfxsim's counters over the launches.
simulated() { grep -o "\"$1\": *[0-9]*" "$statistics" | awk -F: '{ sum += $2 } END { print sum }'; }

status=0
echo "matrix instructions, LDS reads, writes, cycles and conflict cycles, global bytes read and written"
for target in "${targets[@]}"; do
  for layout in rc cr; do
    problem=(gemm -m 256 -n 256 -k 256 --dtype f16 --out-dtype f32 --layout "$layout" --config large --iterations 1)
    emulated=$(TILE_EMU_COUNTERS=1 build/emu/profiler/tile-profiler "${problem[@]}" --device "emu:$target" 2>&1 |
      awk '$NF == "total" { print $1, $2, $3, $5, $6, $9, $10 }')
    : >"$statistics"
    GFXSIM_STATS=$statistics GFXSIM_CUS=16 "$simulator" "$target" build/hip/profiler/tile-profiler "${problem[@]}" --device hip &>/dev/null
    machine=$(for name in matrix lds_{read,write,cycles,conflict_cycles} global_{read,write}_bytes; do simulated "$name"; done | xargs)
    echo "$target $layout: $emulated"
    [[ $emulated == "$machine" ]] || { echo "  but gfxsim counts $machine" && status=1; }
  done
done
exit $status
