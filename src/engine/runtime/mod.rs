//! What every actor stands on: the clock, the network, and the journal of what happened.

mod alarms;
mod context;
mod countdown;
mod halt;
mod journal;
mod membership;
mod message_log;
mod messages;
mod network;
mod scheduler;
mod summary;
mod watched;

pub use crate::trace::Party as Address;
pub use alarms::Alarm;
pub use context::{Actor, Context, Task};
pub use countdown::Countdown;
pub use halt::{Halt, past_limit, refusal, unmodelled};
pub use membership::{Assignments, Candidate, Claim, Joiner, Partitions, Presence};
pub use messages::{
    Answer, Batch, Exchange, Fetched, Offsets, Packet, Progress, Replicate, Replicated, Reply,
    Request, Wanted, excerpt,
};
pub use watched::{Watched, WatchedMap};
