#!/usr/bin/env bash
# Builds engine.wasm.gz. Needs the target: rustup target add wasm32-unknown-unknown
set -euo pipefail
cd "$(dirname "$0")/.."

# No path of this machine may end up in the module.
export RUSTFLAGS="--remap-path-prefix=$PWD=. --remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}=cargo"
for registry in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*; do
  RUSTFLAGS+=" --remap-path-prefix=$registry=crates"
done
RUSTFLAGS+=" --remap-path-prefix=$(rustc --print sysroot)=rust"

cargo rustc --locked --lib --profile playground --target wasm32-unknown-unknown --crate-type cdylib
gzip -9n <"${CARGO_TARGET_DIR:-target}/wasm32-unknown-unknown/playground/stepmark.wasm" >playground/engine.wasm.gz
wc -c playground/engine.wasm.gz
