//! Unpacks the playground's engine. Browsers can only undo gzip, which leaves it over a third larger
//! than xz does. It is called as the engine is.

#[path = "../../../src/playground/buffer.rs"]
mod buffer;

use buffer::BUFFER;

/// Replaces the buffer's bytes with what they unpack to, and says how long that is.
#[unsafe(no_mangle)]
extern "C" fn answer() -> usize {
    BUFFER.with_borrow_mut(|buffer| {
        let packed = std::mem::take(buffer);
        lzma_rs::xz_decompress(&mut &packed[..], buffer).expect("the engine is packed with xz");
        buffer.len()
    })
}
