//! What stays the same thing from step to step, wherever it is drawn.

use std::fmt;

use crate::kafka::Name;

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    /// By its payload's id, which its copies share.
    Record(u32),
    /// A part of a flag. Boundaries that stand together may share one.
    Flag(Vec<Boundary>),
}

impl Piece {
    /// A flag that has parted from another, or joined one, is still the same.
    pub fn is_same(&self, other: &Piece) -> bool {
        match (self, other) {
            (Piece::Flag(own), Piece::Flag(others)) => own.iter().any(|it| others.contains(it)),
            _ => self == other,
        }
    }
}

/// What a flag marks in a partition.
#[derive(Clone, Debug, PartialEq)]
pub enum Boundary {
    LogStart,
    LocalStart,
    Lso,
    Hw,
    Leo,
    Spso,
    Speo,
    /// Of a consumer or a mirror.
    Position(Name),
    /// Of a mirror.
    Stored(Name),
    /// Of a group.
    Committed(Name),
    Pending(Name),
    Checkpoint(Name),
}

impl fmt::Display for Boundary {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Boundary::LogStart => write!(formatter, "log-start"),
            Boundary::LocalStart => write!(formatter, "local-start"),
            Boundary::Lso => write!(formatter, "lso"),
            Boundary::Hw => write!(formatter, "hw"),
            Boundary::Leo => write!(formatter, "leo"),
            Boundary::Spso => write!(formatter, "spso"),
            Boundary::Speo => write!(formatter, "speo"),
            Boundary::Position(reader) => write!(formatter, "position:{reader}"),
            Boundary::Stored(mirror) => write!(formatter, "stored:{mirror}"),
            Boundary::Committed(group) => write!(formatter, "committed:{group}"),
            Boundary::Pending(group) => write!(formatter, "pending:{group}"),
            Boundary::Checkpoint(group) => write!(formatter, "checkpoint:{group}"),
        }
    }
}
