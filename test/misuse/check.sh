#!/usr/bin/env bash
# check.sh CASE COMPILER [FLAG...]
# Compiles one case of cases.cpp, and expects one error that begins as its comment says.
set -euo pipefail
cases=$(dirname "$0")/cases.cpp
name=$1 most_lines=15
shift

expected=$(sed -n "s|^#.*if defined($name) *// ||p" "$cases")
[[ $name != *_IN_RUN ]] || { set -- "$@" -DIN_RUN && most_lines=45; }
if output=$("$@" "-D$name" "$cases" 2>&1); then
  echo "It compiles."
  exit 1
fi
echo "$output"

errors=$(grep -E '(^|: )(fatal )?error:' <<<"$output")
lines=$(wc -l <<<"$output")
echo "$name: $(wc -l <<<"$errors") error, $lines lines"
[[ -n $expected && $(wc -l <<<"$errors") == 1 && $errors == *[\ \"]"$expected"* ]]
((lines <= most_lines))
