//! What the model notes for the author and for the comparison, and that is no part of the story.

use crate::kafka::Name;

/// The first time in a run that something applied.
#[derive(Clone, Debug)]
pub struct Remark {
    pub cluster: usize,
    /// The index of the first snapshot that comes after it.
    pub snapshot: usize,
    pub kind: RemarkKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RemarkKind {
    /// A stock client would have done otherwise.
    Departs(Name, Departure),
    /// A rule had effect that the first replays did not show, or the first release did not have.
    NewRule,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Departure {
    /// It would have had this topic created.
    CreatesTopic(Name),
    /// With no broker left it would have dropped its metadata.
    Rebootstraps,
    /// One fetch from a broker is above `fetch.max.bytes` for all its partitions together.
    ExceedsFetch,
    /// A request is above `socket.request.max.bytes`.
    ExceedsRequest,
    /// `connections.max.idle.ms` would have made it ask for metadata.
    ClosesIdleConnection,
    /// Its KIP-848 group has as many votes for `range` as for `uniform`, and either can win.
    BreaksTieOfAssignors,
}
