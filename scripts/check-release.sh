#!/usr/bin/env bash
# The checks that are too slow for .ci/run. Run it before each release. It needs chromium, qemu-user
# and what check-platforms.sh needs.
#
# It runs the slow tests and the checks for other platforms. Then it installs the last commit as users do: the
# program from a git URL and from a source archive, to run on an emulated processor that has no AVX2, and the
# Python package from a git URL.
#
# The builds are unoptimised and share their dependencies. Pass --release for the real thing.
set -euo pipefail
cd "$(dirname "$0")/.."

# The certificates of 3x4 take minutes. scripts/record-results.sh checks them as it records them.
cargo test --locked --test cli -- --ignored --skip three_by_four
scripts/check-platforms.sh

project=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR=$project/target/install CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false CARGO_PROFILE_DEV_OPT_LEVEL=0
profile=(--debug)
[ "${1:-}" != --release ] || profile=()

git clone -q "$project" "$scratch/clone"
cargo install -q --locked "${profile[@]}" --git "file://$scratch/clone" --root "$scratch/from-git" solve2048
git archive --prefix solve2048-source/ HEAD | tar -x -C "$scratch"
cargo install -q --locked "${profile[@]}" --path "$scratch"/solve2048-*/ --root "$scratch/from-archive"
python3 -m venv "$scratch/python"
MATURIN_PEP517_ARGS="--locked --profile dev" "$scratch/python/bin/pip" install -q "git+file://$scratch/clone"
rm -rf "$scratch/clone" "$scratch"/solve2048-*/

cd "$(mktemp -d -p "$scratch")"
"$scratch/python/bin/python" -c 'import solve2048; print(solve2048.odds(board="2x2", target=16, out="run").result)' |
  grep -F 0.96251125375

emulator=()
[ "$(uname -m)" != x86_64 ] || emulator=(qemu-x86_64 -cpu core2duo)
for source in from-git from-archive; do
  cd "$(mktemp -d -p "$scratch")"
  expect() {
    local wanted=$1 answer
    shift
    answer=$("${emulator[@]}" "$scratch/$source/bin/solve2048" "$@")
    grep -F "$wanted" <<<"$answer" || { echo "$source: no '$wanted' from $*" >&2; exit 1; }
  }
  expect 'not-always' verdict --board 1x16 --quiet
  expect 'VERIFIED' check results/1x16-to-2048/not-always-2048.cert
  expect 'guaranteed tile: 8' verdict --board 2x2 --largest --method sweep --quiet
  expect '0.96251125375' odds --board 2x2 --target 16 --quiet
  expect '2048 is not-always' verdict --target 4 --quiet
done
