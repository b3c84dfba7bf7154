#!/usr/bin/env bash
# check.sh BACKEND TARGET [LAUNCHER...]
# Builds and runs this folder's project outside the checkout: with a moved prefix, a CPack archive and FetchContent.
# With the launcher `true` it is only built.
set -euo pipefail
backend=${1:?give emu, hip or cuda} target=${2:?give an architecture}
launcher=("${@:3}")
root=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
  echo "$*" >&2
  exit 1
}

quietly() { "$@" >log 2>&1 || fail "$(cat log)"; }

# use WAY CMAKE_ARGUMENT
use() {
  local build=build-$1 arguments=("$2" "-DWAVETILE_BACKEND=$backend" "-DWAVETILE_TARGETS=$target")
  [[ $backend != hip ]] || arguments+=(--toolchain "$root/cmake/clang.cmake")
  quietly cmake -S user -B "$build" -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "${arguments[@]}"
  quietly cmake --build "$build"
  [[ $(grep -c '"command"' "$build/compile_commands.json") == 2 ]] || fail "$1: more than the user's targets are built"
  grep -Eq '"command": "[^ ]+ +-o [^ ]+ -c [^ ]+/bystander.cpp"' "$build/compile_commands.json" ||
    fail "$1: another target got flags: $(cat "$build/compile_commands.json")"
  [[ $(ctest --test-dir "$build" -N) == *'Total Tests: 0'* ]] || fail "$1: tests were added"
  quietly cmake --install "$build" --prefix users-prefix
  [[ ! -e users-prefix ]] || fail "$1: Wavetile is installed with the user's project"
  echo "$backend, $1: built"
  "${launcher[@]}" "$build/fused"
}

cp -r "$root/test/package" user
mkdir source
cp -r "$root"/{CMakeLists.txt,LICENSE,cmake,include,profiler} source

git -C source init --quiet --initial-branch=main
git -C source add .
git -C source -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit --quiet -m 'Add Wavetile'
use fetched "-DREPOSITORY=file://$scratch/source"

quietly cmake -S source -B packed -G Ninja -DWAVETILE_BUILD_PROGRAMS=OFF
quietly cmake --install packed --prefix installed
quietly cpack --config packed/CPackConfig.cmake
mkdir unpacked
tar -xzf packed/wavetile-*.tar.gz -C unpacked --strip-components=1
mv installed 'moved prefix'
rm -rf source packed
use moved "-DCMAKE_PREFIX_PATH=$scratch/moved prefix"
use archive "-DCMAKE_PREFIX_PATH=$scratch/unpacked"
