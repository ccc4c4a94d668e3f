//! The vocabulary that every other module shares: plain data and tables, no behaviour.

mod acls;
mod broker;
mod clock;
mod coordination;
mod errors;
pub mod fields;
pub mod help;
mod ids;
mod invariants;
pub mod limits;
mod protocol;
mod query;
mod rate;
#[cfg(test)]
mod reference;
pub mod settings;
mod subjects;
mod target;
mod time;
mod traffic;
mod value;
pub mod verbs;
pub mod words;

pub use acls::{Acl, Acls, Effect, Permission, Resource, SUPER_USER};
pub use broker::{BrokerId, Identity, placement};
pub use clock::{Appointment, Clock, Date, WallTime};
pub use coordination::{Coordinated, InternalTopic};
pub use errors::{ErrorCode, ErrorKind, Exception};
pub use fields::{Field, FieldType};
pub use ids::{
    ControllerId, Epoch, MemberId, Name, Offset, PartitionId, ProducerId, ProducerIdAndEpoch,
};
pub use invariants::{Invariant, Verdict};
pub use protocol::{
    Acknowledgement, Acks, Api, Assignor, BrokerState, Decision, Election, GroupState, Isolation,
    Method, MirrorState, Outcome, RecordKind, ResetTo, ShareState, TransactionState,
};
pub use query::{Query, qualified};
pub use rate::Rate;
pub use subjects::{Subject, SubjectKind};
pub use target::{Aspect, Target};
pub use time::{Duration, Time, Timestamp};
pub use traffic::{Fault, Traffic};
pub use value::{Comparison, Condition, Value};

/// The release of Apache Kafka that the model follows.
pub const VERSION: &str = "4.3.1";

/// The commit id that this release's jars report.
pub const COMMIT: &str = "26b251a451ce941d";

/// The features of a cluster formatted at [`VERSION`] that bear on the model, with their levels.
pub fn feature_levels(elr: bool) -> [(&'static str, u8); 4] {
    [
        ("transaction.version", 2),
        ("group.version", 1),
        ("share.version", 1),
        ("eligible.leader.replicas.version", u8::from(elr)),
    ]
}
