#!/usr/bin/env bash
# The checks that are too slow for .ci/run. Run it before each release. It needs chromium, qemu-user
# and what check-platforms.sh needs.
#
# It runs the slow tests and the checks for other platforms. Then it installs the last commit as users do:
# - the program from a git URL and from the packaged crates, to run on an emulated processor that has no AVX2;
# - the library, with no default features, in a program of its own;
# - the Python package from its source distribution.
#
# The builds are unoptimised and share their dependencies. Pass --release for the real thing, or --installs for
# that part alone.
set -euo pipefail
cd "$(dirname "$0")/.."

if [ "${1:-}" != --installs ]; then
  # The certificates of 3x4 take minutes. scripts/record-results.sh checks them as it records them.
  cargo test --locked --test cli -- --ignored --skip three_by_four
  scripts/check-platforms.sh
fi

project=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR=$project/target/install CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false CARGO_PROFILE_DEV_OPT_LEVEL=0
profile=(--debug)
[ "${1:-}" != --release ] || profile=()

# Cargo would take our own crates for fresh, since the checkouts that it last built them from are unchanged.
rm -rf "$CARGO_TARGET_DIR"/*/.fingerprint/solve2048-*

git clone -q "$project" "$scratch/clone"
cargo install -q --locked "${profile[@]}" --git "file://$scratch/clone" --root "$scratch/from-git" solve2048

# Until the crates are in a registry, each is told to take the others from their unpacked packages.
cd "$scratch/clone"
cargo package -q --locked --workspace --no-verify
mkdir -p "$scratch/packaged/.cargo"
cd "$scratch/packaged"
echo '[patch.crates-io]' >.cargo/config.toml
for package in "$CARGO_TARGET_DIR"/package/solve2048-[a-z]*.crate "$CARGO_TARGET_DIR"/package/solve2048-[0-9]*.crate; do
  folder=$(basename "$package" .crate)
  tar -xf "$package"
  case $folder in
    solve2048-python-* | solve2048-shared-features-* | solve2048-[0-9]*) ;;
    *) echo "${folder%-*} = { path = '$folder' }" >>.cargo/config.toml ;;
  esac
done
cargo install -q "${profile[@]}" --path solve2048-[0-9]* --root "$scratch/from-packages"

cargo new -q --vcs none caller
cp solve2048-[0-9]*/examples/small_board.rs caller/src/main.rs
echo "solve2048 = { path = '$(echo "$PWD"/solve2048-[0-9]*)', default-features = false }" >>caller/Cargo.toml
(cd caller && TMPDIR=$scratch cargo run -q | grep -F 'down: 0.' && ! cargo tree | grep -E 'clap|plotters|mimalloc')

python3 -m venv "$scratch/python"
"$scratch/python/bin/pip" install -q maturin
(cd "$scratch/clone" && "$scratch/python/bin/maturin" sdist --out "$scratch/sdist")
MATURIN_PEP517_ARGS="--profile dev" "$scratch/python/bin/pip" install -q "$scratch"/sdist/*.tar.gz
ls "$scratch"/python/lib/*/site-packages/solve2048-*.dist-info/licenses/THIRD-PARTY-NOTICES
cd "$scratch"
rm -rf clone packaged sdist

cd "$(mktemp -d -p "$scratch")"
"$scratch/python/bin/python" -c 'import solve2048; print(solve2048.odds(board="2x2", target=16, out="run").result)' |
  grep -F 0.96251125375

emulator=()
[ "$(uname -m)" != x86_64 ] || emulator=(qemu-x86_64 -cpu core2duo)
for source in from-git from-packages; do
  cd "$(mktemp -d -p "$scratch")"
  expect() {
    local wanted=$1 answer
    shift
    answer=$("${emulator[@]}" "$scratch/$source/bin/solve2048" "$@" 2>&1)
    grep -F "$wanted" <<<"$answer" || { echo "$source: no '$wanted' from $*" >&2; exit 1; }
  }
  expect 'not-always' verdict --board 1x16 --quiet
  expect 'VERIFIED' check results/1x16-to-2048/not-always-2048.cert
  expect 'guaranteed tile: 8' verdict --board 2x2 --largest --method sweep --quiet
  expect '0.96251125375' odds --board 2x2 --target 16 --quiet
  expect '2048 is not-always' verdict --target 4
done
