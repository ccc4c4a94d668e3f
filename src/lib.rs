//! Stepmark turns scenarios written in Markdown into Apache Kafka walkthroughs.
//!
//! [`run`] plays one scenario through the model. [`build`] and [`check`] do that for a whole site.
//!
//! ```
//! let setup = "+++\ntitle = 'One record'\n[topics.orders]\n[producers.shop]\n+++\n";
//! let step = "## A send\n```kafka\nshop send orders hello\nexpect orders-0 hw=1\n```\n";
//! let text = &format!("{setup}{step}");
//! let walkthrough = stepmark::run("one-record.md", text).unwrap();
//! assert!(walkthrough.trace_text().contains("Moves the high watermark of orders-0 to 1"));
//! ```

// WebAssembly gets only the pure modules, and parts of those serve the site alone.
#![cfg_attr(any(target_arch = "wasm32", test), allow(dead_code, unused_imports))]

#[warn(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]
mod check;
mod diagnostic;
mod engine;
#[warn(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]
mod kafka;
mod narration;
#[doc(hidden)]
pub mod playground;
#[warn(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]
mod scenario;
mod small;
mod stage;
#[warn(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]
mod trace;
mod walkthrough;

// It has no unit test, and its `async` functions would draw all the rest into their build.
#[cfg(not(any(target_arch = "wasm32", test)))]
#[doc(hidden)]
pub mod cli;
#[cfg(not(target_arch = "wasm32"))]
mod import;
#[cfg(not(target_arch = "wasm32"))]
#[warn(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]
mod replay;
#[cfg(not(target_arch = "wasm32"))]
mod site;
#[cfg(not(target_arch = "wasm32"))]
mod trial;

pub use diagnostic::Report;
#[cfg(not(target_arch = "wasm32"))]
pub use site::{BuildOptions, Summary, build, check};
pub use walkthrough::{Walkthrough, run};

/// The unit tests that play scenarios, for `tests/suite/inner.rs` to run. As `#[test]` functions
/// they would have most of the crate compiled a second time.
#[cfg(all(feature = "inner-tests", not(test)))]
#[doc(hidden)]
pub mod inner_tests {
    pub use crate::check::agreement::tests::ALL as AGREEMENT;
    pub use crate::check::law_tests::ALL as LAWS;
    pub use crate::engine::history_tests::ALL as HISTORIES;
    pub use crate::trial::script_tests::ALL as SCRIPTS;
    pub use crate::trial::walk_tests::ALL as WALKS;
    pub use crate::walkthrough::tests::ALL as WALKTHROUGHS;
}
