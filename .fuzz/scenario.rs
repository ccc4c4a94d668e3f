//! Any text is played or refused with a message, and what is played can be drawn.

#![no_main]

use libfuzzer_sys::fuzz_target;
use serde_json::json;
use stepmark::playground::Session;

fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    match stepmark::run("fuzz.md", &text) {
        Ok(walkthrough) => _ = (walkthrough.trace_json(), walkthrough.trace_text()),
        Err(report) => {
            let told = report.to_string();
            assert!(!told.contains("the model broke the law"), "{told}");
            // Most edits break an expectation, and such a run is still worth drawing.
            if !told.contains("but the model has") {
                return;
            }
        }
    }
    let story = json!({ "source": text });
    let step = (bytes.len() % 7 + 1).to_string();
    let mut session = Session::default();
    for task in [json!("view"), json!({ "picture": { "sheets": [], "dark": false } })] {
        let request = json!({ "story": story, "published": story, "step": step, "task": task });
        session.answer(&request.to_string());
    }
});
