#!/usr/bin/env bash
# Builds engine.wasm.xz and unpacker.wasm. Needs xz, binaryen's wasm-opt and the target:
# rustup target add wasm32-unknown-unknown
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

features=(--enable-{bulk-memory,sign-ext,nontrapping-float-to-int,mutable-globals,reference-types,multivalue})
# These leave it smaller once packed than -Oz does.
passes=(--duplicate-function-elimination --remove-unused-module-elements --optimize-instructions
  --simplify-locals --coalesce-locals --simplify-locals --reorder-locals --vacuum --remove-unused-brs
  --merge-blocks --duplicate-function-elimination)
wasm-opt "${features[@]}" "${passes[@]}" "$built/stepmark.wasm" -o "$built/engine.wasm"
xz --lzma2=preset=9e,lc=4,pb=0 --threads=1 --check=crc32 <"$built/engine.wasm" >playground/engine.wasm.xz
wasm-opt "${features[@]}" -O3 "$built/stepmark_unpacker.wasm" -o playground/unpacker.wasm
wc -c playground/engine.wasm.xz playground/unpacker.wasm
