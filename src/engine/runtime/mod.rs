//! What every actor stands on: the clock, the network, and the journal of what happened.

mod context;
mod halt;
mod journal;
mod labels;
mod membership;
mod messages;
mod network;
mod scheduler;
mod timers;

pub use crate::trace::Party as Address;
pub use context::{Actor, Context, Task};
pub use halt::{Halt, past_limit, refusal, unmodelled};
pub use membership::{Assignments, Candidate, Claim, Joiner, Partitions, Presence};
pub use messages::{
    Acks, Answer, Batch, Exchange, Fetched, Message, Offsets, Progress, Replicate, Replicated,
    Reply, Request, Wanted, excerpt,
};
pub use timers::Timer;
