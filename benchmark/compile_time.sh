#!/usr/bin/env bash
# CPU seconds and peak memory for the device pass of one GEMM, and of one attention kernel: the median of five. Needs GNU time.
# Usage: compile_time.sh [ARCHITECTURE...]
set -euo pipefail
cd "$(dirname "$0")/.."

for architecture in "${@:-gfx942}"; do
  for kernel in GEMM ATTENTION; do
    for _ in 1 2 3 4 5; do
      command time -f '%U %S %M' "${CXX:-clang++-22}" -xhip -std=c++20 -O3 -nogpulib --rocm-path="${ROCM_PATH:-/usr}" \
        --offload-arch="$architecture" --cuda-device-only --no-gpu-bundle-output -Iinclude "-DONE_$kernel" \
        -c benchmark/one_kernel.cpp -o /dev/null 2>&1
    done | awk -v name="${kernel,,} on $architecture" '{ printf "%.2f CPU s, %d MB for %s\n", $1 + $2, $3 / 1024, name }' | sort -n | sed -n 3p
  done
done
