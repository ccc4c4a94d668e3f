//! Rebuilds the binary when a file that is built into it changes.

fn main() {
    for folder in ["templates", "static", "replay/src/main", "content", "starter"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
