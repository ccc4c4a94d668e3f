//! What the WebAssembly module exports. The caller writes a request into one buffer, and reads the
//! answer from it.

// Exporting a name counts as unsafe. Nothing else here does.
#![allow(unsafe_code)]

use std::cell::RefCell;

use super::Session;
use super::buffer::BUFFER;

thread_local! {
    static SESSION: RefCell<Session> = RefCell::default();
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
