#!/usr/bin/env bash
# Draws each plot in docs/plots again from results/recorded. Set $SOLVE2048 to a binary to skip the build.
set -euo pipefail
cd "$(dirname "$0")/.."

if [ -z "${SOLVE2048:-}" ]; then
  cargo build --release --locked
  SOLVE2048=${CARGO_TARGET_DIR:-target}/release/solve2048
fi
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
"$SOLVE2048" report results/recorded --out "$scratch" --svg "$scratch" >/dev/null
for plot in docs/plots/*.svg; do
  cp "$scratch/${plot##*/}" "$plot"
done
