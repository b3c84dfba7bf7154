#!/usr/bin/env bash
# headers_alone.sh PATTERN COMPILER FLAG...
# Compiles by itself each header that this back end uses and whose path matches. The flags must say what to make, as
# -fsyntax-only does, and any output is a failure.
set -euo pipefail
pattern=$1
compile=("${@:2}" -std=c++20 -Iinclude)
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

(cd include && printf '#include <%s>\n' tile/*.hpp) >"$scratch/public.cpp"
"${compile[@]}" -w -MD -MF "$scratch/used" "$scratch/public.cpp" >/dev/null
mapfile -t headers < <(grep -Eo '\<include/(arch|tile)/[a-z0-9_/]+\.hpp' "$scratch/used" | cut -d/ -f2- | sort -u | grep -E "$pattern")
((${#headers[@]} > 0))

failures=0
for header in "${headers[@]}"; do
  echo "#include <$header>" >"$scratch/alone.cpp"
  if ! output=$("${compile[@]}" "$scratch/alone.cpp" 2>&1) || [[ -n $output ]]; then
    printf '== %s\n%s\n' "$header" "$(head -n 12 <<<"$output")"
    failures=$((failures + 1))
  fi
done
echo "$2: $failures of ${#headers[@]} headers do not compile cleanly alone"
((failures == 0))
