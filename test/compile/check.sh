#!/usr/bin/env bash
# Checks what the HIP compiler makes of the instructions, fragments and kernels.
# Usage: check.sh mnemonics OBJDUMP PROGRAM TARGET... | check.sh scratch OBJDUMP PROGRAM...
#        check.sh loops|epilogue|guards COMPILER FLAG...
set -euo pipefail
here=$(dirname "$(realpath "$0")")
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

fail() {
  echo "$*" >&2
  exit 1
}

# Each of the table's instructions is in the program's code for its target.
mnemonics() {
  local objdump=$1 target mnemonic
  cp "$2" "$scratch/program"
  "$objdump" --offloading "$scratch/program" >/dev/null
  for target in "${@:3}"; do
    "$objdump" -d "$scratch"/program*--"${target%_w64}" >"$scratch/code"
    while read -r _ mnemonic _; do
      grep -qw "$mnemonic" "$scratch/code" || fail "$target: no $mnemonic in the disassembly"
    done < <(grep "^$target " "$here/../amd_layouts.txt")
    echo "$target: $(grep -c "^$target " "$here/../amd_layouts.txt") instructions found"
  done
}

loops() {
  local config target tiles sum fragments builtins
  for config in {gfx908,gfx90a,gfx942,gfx950,gfx1100,gfx1201}:2:float gfx942:4:float gfx1100:2:_Float16; do
    IFS=: read -r target tiles sum <<<"$config"
    "$@" "--offload-arch=$target" "-DTILES=$tiles" "-DSUM=$sum" --cuda-device-only -S "$here/loops.cpp" -o "$scratch/code"
    read -r fragments builtins < <(awk '
      /^with_[a-z]+:/ { kernel = $1 }
      /Inner Loop Header/ { inside = 1 }
      inside && /^\t[a-z]/ { count[kernel]++ }
      /s_cbranch/ { inside = 0 }
      END { print count["with_fragments:"] + 0, count["with_builtins:"] + 0 }' "$scratch/code")
    echo "$config: $fragments instructions with fragments, $builtins with builtins"
    ((0 < fragments && fragments <= builtins)) || fail "the loop on fragments is longer"
  done
}

# No kernel of these programs uses scratch memory, on any target.
scratch() {
  local objdump=$1 program code
  for program in "${@:2}"; do
    cp "$program" "$scratch"
    "$objdump" --offloading "$scratch/$(basename "$program")" >/dev/null
  done
  for code in "$scratch"/*--gfx*; do
    "${objdump/%objdump/readelf}" --notes "$code" | awk '/private_segment_fixed_size/ { kernels++; bytes += $2 }
      END { exit kernels == 0 || bytes > 0 }' || fail "$(basename "$code") uses scratch"
  done
}

# The main loop is the one with the most matrix instructions.
epilogue() {
  local target plain fused
  for target in ${TARGETS:-gfx942 gfx1100}; do
    "$@" "--offload-arch=$target" "-DTILE_TARGETS=$target" --cuda-device-only -S "$here/epilogue.cpp" -o "$scratch/code"
    read -r plain fused < <(awk '
      /^_Z.*:/ { kernel = /fused_gemm/ ? "fused" : "plain" }
      /^(\.LBB|; %bb)/ { label = substr($1, 3, length($1) - 3); loop = match($0, /Header=BB[0-9_]+/) ? substr($0, RSTART + 7, RLENGTH - 7) : "" }
      /Inner Loop Header/ { loop = label }
      loop != "" && /^\t[a-z]/ { count[loop]++ }
      loop != "" && /^\tv_(mfma|wmma)/ && ++matrix[loop] > matrix[main[kernel]] { main[kernel] = loop }
      END { print count[main["plain"]] + 0, count[main["fused"]] + 0 }' "$scratch/code")
    echo "$target: $fused instructions with the epilogue, $plain without"
    ((0 < fused && fused <= plain)) || fail "the epilogue lengthens the main loop"
  done
}

guards() {
  local compile=("$@" "$here/guarded.cpp")
  "${compile[@]}" -c -o "$scratch/object" --offload-arch={gfx906,gfx1030,gfx1151,gfx942} -DINPUT=_Float16 -DSUM=float \
    '-DGUARD=(wmma::supports<_Float16,float,float,16,16,16>)'
  refused() {
    if "${compile[@]}" -fsyntax-only --cuda-device-only "--offload-arch=$2" "${@:3}" 2>"$scratch/errors"; then
      fail "compiled: ${*:2}"
    fi
    grep -q "error: .*$1" "$scratch/errors" || fail "$(cat "$scratch/errors")"
  }
  refused 'Use a type and size of fragment' gfx906 -DGUARD=true -DINPUT=_Float16 -DSUM=float
  refused 'Use types and flags that this target can multiply' gfx942 -DGUARD=true -DINPUT=_Float16 -DSUM=int
  refused 'Use e4m3fnuz or e5m2fnuz' gfx942 -DGUARD=false -DINPUT=tile::e4m3 -DSUM=float -DRAW_TARGET=gfx942
}

"$@"
