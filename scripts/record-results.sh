#!/usr/bin/env bash
# Regenerates results/recorded/NAME from configs/NAME.toml. A NAME that starts with odds, count,
# limits or survey is for that command, and any other for verdict.
#
#   scripts/record-results.sh [NAME...]    default: every result that is recorded now
#
# Run folders go under $RUNS (default: results/runs), so the script resumes where it was stopped.
# Empty that folder to compute afresh. Set $SOLVE2048 to a binary to skip the build.
set -euo pipefail
cd "$(dirname "$0")/.."

project=$PWD
runs=${RUNS:-results/runs}
if [ $# -eq 0 ]; then
  set -- results/recorded/*
fi
if [ -z "${SOLVE2048:-}" ]; then
  cargo build --release --locked
  SOLVE2048=$(realpath "${CARGO_TARGET_DIR:-target}/release/solve2048")
fi

# Working from there, the paths that a result names are right for its recorded copy too.
mkdir -p "$runs"
cd "$runs"
for name in "${@##*/}"; do
  echo "== $name"
  folder=results/recorded/$name
  case ${name%%-*} in
    odds | count | limits | survey) command=${name%%-*} ;;
    *) command=verdict ;;
  esac
  status=0
  "$SOLVE2048" "$command" "$project/configs/$name.toml" --out "$folder" || status=$?
  # A run that went to its end without settling its question is evidence too.
  if [ "$status" -ne 0 ] && ! { [ "$status" -eq 3 ] && grep -q '^  "finished": true' "$folder/result.json"; }; then
    exit "$status"
  fi
  for certificate in "$folder"/*.cert; do
    [ ! -e "$certificate" ] || "$SOLVE2048" check "$certificate"
  done
  mkdir -p "$project/$folder"
  # What `repeat` wrote beside a result took far longer than the result, and is tied to it by its digests.
  find "$project/$folder" -type f ! -name repeat.json ! -name last-layers.bin -delete
  find "$folder" -maxdepth 1 \( -name result.json -o -name '*.csv' -o -name '*.cert' -size -1000000c \) \
    -exec cp {} "$project/$folder" \;
done
