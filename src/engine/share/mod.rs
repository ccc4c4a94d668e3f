//! Share groups: the leader locks and settles single records, and a coordinator stores the result.
//!
//! Follows `SharePartition`, `ShareCoordinatorShard` and `ShareConsumerImpl`, for one member in
//! `batch_optimized` mode. Leaves out renewal, throttled redelivery, transactions' markers and
//! leader changes.

mod consumer;
mod coordinator;
mod leader;
mod window;

pub use consumer::ShareConsumer;
pub use coordinator::ShareCoordinator;
pub use leader::ShareLeader;
pub use window::advance_start;
