#!/usr/bin/env bash
# Builds engine.wasm.xz and unpacker.wasm. Needs xz and the target: rustup target add wasm32-unknown-unknown
set -euo pipefail
cd "$(dirname "$0")/.."

# No path of this machine may end up in the module.
export RUSTFLAGS="--remap-path-prefix=$PWD=. --remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}=cargo"
for registry in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*; do
  RUSTFLAGS+=" --remap-path-prefix=$registry=crates"
done
RUSTFLAGS+=" --remap-path-prefix=$(rustc --print sysroot)=rust"

flags=(--locked --lib --profile playground --target wasm32-unknown-unknown)
built="${CARGO_TARGET_DIR:-target}/wasm32-unknown-unknown/playground"
cargo rustc "${flags[@]}" --crate-type cdylib
cargo build "${flags[@]}" --package stepmark-unpacker
xz -9e --threads=1 --check=crc32 <"$built/stepmark.wasm" >playground/engine.wasm.xz
install -m 644 "$built/stepmark_unpacker.wasm" playground/unpacker.wasm
wc -c playground/engine.wasm.xz playground/unpacker.wasm
