//! What the WebAssembly module exports. The caller writes a request into one buffer, and reads the
//! answer from it.

// Exporting a name counts as unsafe. Nothing else here does.
#![allow(unsafe_code)]

use std::cell::RefCell;

use super::Session;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static SESSION: RefCell<Session> = RefCell::default();
}

/// Makes the buffer this long, and says where it is.
#[unsafe(no_mangle)]
extern "C" fn buffer(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        buffer.resize(length, 0);
        buffer.as_mut_ptr()
    })
}

/// Replaces the request in the buffer with its answer, and says how long that is.
#[unsafe(no_mangle)]
extern "C" fn answer() -> usize {
    let request = BUFFER.take();
    let answer =
        SESSION.with_borrow_mut(|session| session.answer(&String::from_utf8_lossy(&request)));
    let length = answer.len();
    BUFFER.set(answer.into_bytes());
    length
}
