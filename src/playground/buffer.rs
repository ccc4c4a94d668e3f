//! The one buffer through which a WebAssembly module is called. The unpacker has it too.

// Exporting a name counts as unsafe. Nothing else here does.
#![allow(unsafe_code)]

use std::cell::RefCell;

thread_local! {
    pub static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Makes the buffer this long, and says where it is.
#[unsafe(no_mangle)]
extern "C" fn buffer(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        buffer.resize(length, 0);
        buffer.as_mut_ptr()
    })
}
