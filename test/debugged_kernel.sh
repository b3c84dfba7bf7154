#!/usr/bin/env bash
# debugged_kernel.sh sanitizers|debugger PROGRAM
# Each tool must name the line of debugged_kernel.cpp whose comment says what happens there.
set -euo pipefail
program=$2

line_of() {
  echo "debugged_kernel.cpp:$(grep -n "// $1\$" "$(dirname "$0")/debugged_kernel.cpp" | cut -d: -f1)"
}

# expect TEXT WORDS...
expect() {
  local words
  for words in "${@:2}"; do
    grep -qF "$words" <<<"$1" || { printf 'No "%s" in:\n%s\n' "$words" "$1" && exit 1; }
  done
}

sanitizers() {
  "$program"
  local mistake
  for mistake in heap:heap-buffer-overflow stack:stack-buffer-overflow 'overflow:signed integer overflow' 'lds:unwritten LDS'; do
    expect "$("$program" "${mistake%:*}" 2>&1 | grep -E "${mistake#*:}")" "$(line_of "${mistake#*:}")"
  done
  # The emulator's own fault unwinds every lane, which must not upset the sanitizers.
  [[ $("$program" lds 2>&1) != *ERROR:* ]]
}

debugger() {
  command -v gdb >/dev/null || exit 77
  local lane='tile::emu::here.workgroup == 1 && tile::emu::here.wave == 1 && tile::emu::here.lane == 5'
  # That lane holds elements 394 and 395, as row 2 and column 10 of the second tile.
  expect "$(TILE_EMU_THREADS=1 gdb -nx -batch -ex "break $(line_of breakpoint) if $lane" -ex run -ex 'print values.values' -ex backtrace \
    "$program" 2>&1)" '{394, 395}' 'tile::plain_program'
}

"$1"
