//! The claims that every run is judged against.

use strum::{Display, EnumIter, EnumString, VariantNames};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumIter, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Invariant {
    BoundariesOrdered,
    CommittedViewClean,
    ReplicasAgree,
    OneOwner,
    AckedWritesSurvive,
    NoDuplicates,
    OrderKept,
    NothingSkipped,
    ProcessedOnce,
    AbortRewindsInput,
    AbortUndoesEffects,
    MirrorComplete,
}

impl Invariant {
    /// A law holds in every run. The others are beliefs, and breaking one is often the lesson.
    pub fn is_law(self) -> bool {
        matches!(
            self,
            Self::BoundariesOrdered
                | Self::CommittedViewClean
                | Self::ReplicasAgree
                | Self::OneOwner
        )
    }

    pub fn claim(self) -> &'static str {
        match self {
            Self::BoundariesOrdered => "Log start ≤ LSO ≤ HW ≤ LEO",
            Self::CommittedViewClean => {
                "A read_committed reader never gets a marker, an aborted or an undecided record"
            }
            Self::ReplicasAgree => "In-sync replicas match below the high watermark",
            Self::OneOwner => "A group's partition or an acquired record has at most one owner",
            Self::AckedWritesSurvive => "An acknowledged record stays in the log",
            Self::NoDuplicates => "No key and value stands twice in a topic",
            Self::OrderKept => "Records of one key, or keyless in one partition, keep their order",
            Self::NothingSkipped => "No group moves past a record that it has not handled",
            Self::ProcessedOnce => "No record causes two outside effects in one group",
            Self::AbortRewindsInput => {
                "After an abort, the consumer is back at its committed offsets"
            }
            Self::MirrorComplete => "A mirror passes over no record",
            Self::AbortUndoesEffects => "An abort undoes what was done outside Kafka",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Verdict {
    Holds,
    Broken,
    NotApplicable,
}
