#!/usr/bin/env bash
# From Linux on x86-64: type-checks the project for Windows and macOS, and runs the kernels' tests on an emulated
# aarch64 processor. check-release.sh calls it.
#
# It needs the Debian packages qemu-user, gcc-aarch64-linux-gnu and libc6-dev-arm64-cross, and Rust's standard
# library for each target. rustup fetches those. Without rustup, put a toolchain that has them first in PATH, such
# as conda-forge's `rust` with its packages `rust-std-TARGET`.
set -euo pipefail
cd "$(dirname "$0")/.."

checked=(x86_64-pc-windows-msvc aarch64-apple-darwin)
emulated=aarch64-unknown-linux-gnu
for target in "${checked[@]}" "$emulated"; do
  [ -d "$(rustc --print target-libdir --target "$target")" ] || rustup target add "$target"
done

export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-${TMPDIR:-/tmp}/solve2048-platforms-$UID} CARGO_INCREMENTAL=0

# Nothing is linked, so the C code of blake3 and mimalloc is left out. It would need each system's own compiler.
for target in "${checked[@]}"; do
  echo "checking for $target"
  CARGO_PROFILE_DEV_OPT_LEVEL=0 cargo clippy -q --locked --all-targets --target "$target" \
    --features blake3/pure --config "target.$target.mimalloc.rustc-link-lib=[]" -- -D warnings
done

export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -L /usr/aarch64-linux-gnu"
# Each of these compares a kernel with the plain rules, and is quick enough to emulate.
tests=(
  board::mover::
  layout::
  exact_sweeps_agree_with_the_plain_solver
  pruned_sweeps_agree_with_the_plain_solver
  the_kernel_agrees_with_the_plain_rules
  every_layout_agrees_with_the_plain_rules
  counts_agree_with_a_plain_listing
  values_and_moves_agree_with_exact_fractions
  threads_and_memory_change_no_bit
  slots_agree_with_exact_fractions
)
CARGO_PROFILE_DEV_OPT_LEVEL=1 cargo test --locked --tests --target "$emulated" \
  -p solve2048-rules -p solve2048-sweep -p solve2048-expectimax -- "${tests[@]}"
