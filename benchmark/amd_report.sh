#!/usr/bin/env bash
# The steps of ./dev report, which configures the native preset first. One that fails is recorded, and the rest go on.
set -euo pipefail
cd "$(dirname "$0")/.."
build=build/native
report=$build/wavetile-report
profiler=$build/profiler/tile-profiler
rm -rf "$report"
mkdir "$report"
status=0

# step NAME COMMAND...
step() {
  local verdict=passed start=$SECONDS
  echo "Running: $1"
  "${@:2}" >"$report/$1.out" 2>"$report/$1.err" || verdict="FAILED with status $?" status=1
  echo "$1: $verdict, $((SECONDS - start)) s" | tee -a "$report/summary.txt"
}

cached() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }

{
  git describe --always --dirty || echo "not a git checkout"
  uname -srm
  grep PRETTY_NAME /etc/os-release
  "$(cached CMAKE_CXX_COMPILER)" --version
  grep 'define HIP_VERSION_[MP]' "$(cached WAVETILE_HIP_INCLUDE)/hip/hip_version.h"
  grep '^WAVETILE_' "$build/CMakeCache.txt"
} &>"$report/system.txt"

step build cmake --build "$build" --parallel "$(nproc)" --target tests -- -k 0
step tests ctest --test-dir "$build" --output-on-failure --no-tests=error

for suite in dense ragged random int8 fp8; do
  step "$suite" timeout 1800 "$profiler" gemm --device hip --json --suite "$suite"
done
# Apart from the others, so that a fault in the vendor's library costs only this step.
if [[ -f $(cached WAVETILE_ROCBLAS_LIBRARY) && -d $(cached WAVETILE_ROCBLAS_INCLUDE) ]]; then
  step rocblas timeout 1800 "$profiler" gemm --device hip --json --suite dense --compare
fi
step sweep timeout 1800 "$profiler" gemm --device hip --json --suite large --sweep --report "$report/sweep.html"

tar -czf wavetile-report.tar.gz -C "$build" wavetile-report
echo "The report is $PWD/wavetile-report.tar.gz. It has been sent nowhere."
exit $status
