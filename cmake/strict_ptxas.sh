#!/bin/sh
# Runs nvcc, and fails if ptxas spilled registers, serialized a wgmma or ignored setmaxnreg.
output=$("$@" 2>&1)
status=$?
[ -z "$output" ] || printf '%s\n' "$output"
if printf '%s' "$output" | grep -Eq '\(C75[0-9]{2}\)|ptxas warning'; then
  echo "error: ptxas reported a loss of speed in a shipped kernel" >&2
  exit 1
fi
exit $status
