//! Share groups: the leader locks and settles single records, and a coordinator stores the result.
//!
//! Follows `SharePartition`, `ShareCoordinatorShard` and `ShareConsumerImpl`. Leaves out
//! byte limits. A share consumer always knows who leads.

mod acquire;
mod background;
mod consumer;
mod coordinator;
mod dead_letters;
mod leader;
mod locks;
mod poll;
mod steady;
mod verdicts;
mod window;

pub use consumer::ShareConsumer;
pub use coordinator::ShareCoordinator;
pub use dead_letters::undeliverable;
pub use leader::ShareLeader;
pub use locks::{lock_timers, locks};
pub use window::load;
