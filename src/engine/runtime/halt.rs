//! The ways in which a run can end early.

use crate::diagnostic::{Diagnostic, Span};

/// Why a run cannot go on. The line that was playing supplies the position.
pub type Halt = Diagnostic;

pub fn unmodelled(what: impl AsRef<str>) -> Halt {
    Diagnostic::unmodelled(Span::default(), what)
}

/// A line that cannot mean anything in the state that the run is in.
pub fn refusal(message: impl Into<String>, hint: impl Into<String>) -> Halt {
    Diagnostic::error(Span::default(), message).hint(hint)
}

pub fn past_limit(limit: impl std::fmt::Display, what: &str) -> Halt {
    Diagnostic::past_limit(Span::default(), limit, what)
}
