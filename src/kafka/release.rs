//! The releases of Apache Kafka that the model follows, and every way in which they differ.
//!
//! The rest of the code asks whether a release has a [`Behaviour`], and never compares versions.
//! Their settings and defaults are in the tables beside `settings/table.rs`.

use strum::{Display, EnumIter, IntoEnumIterator, IntoStaticStr};

use super::words;
use crate::small::SmallSet;

/// A cluster's release, which is also that of its Java clients. 3.9 runs in KRaft mode.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Display,
    EnumIter,
    IntoStaticStr,
    serde::Serialize,
    serde::Deserialize,
)]
pub enum Release {
    #[strum(to_string = "3.9")]
    V3_9,
    #[default]
    #[strum(to_string = "4.3")]
    V4_3,
    #[strum(to_string = "4.4")]
    V4_4,
}

macro_rules! behaviours {
    ($($(#[$doc:meta])* $name:ident = $words:literal in [$($release:ident),+];)+) => {
        /// Something that only some releases do. `Display` gives it in words.
        #[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Display, EnumIter)]
        pub enum Behaviour {
            $($(#[$doc])* #[strum(to_string = $words)] $name,)+
        }

        impl Release {
            pub fn has(self, behaviour: Behaviour) -> bool {
                match behaviour {
                    $(Behaviour::$name => matches!(self, $(Release::$release)|+),)+
                }
            }
        }
    };
}

// The features come first, and their words fit into "Kafka 3.9 lacks …".
behaviours! {
    ShareGroups = "share groups" in [V4_3, V4_4];
    /// 3.9 has it only as early access, switched off.
    ConsumerProtocol = "a finished KIP-848 consumer protocol" in [V4_3, V4_4];
    EligibleLeaderReplicas = "eligible leader replicas" in [V4_3, V4_4];
    /// For Java producers. librdkafka has v1 on every release.
    TransactionsV2 = "transaction protocol v2" in [V4_3, V4_4];
    DeadLetterQueues = "dead-letter queues for share groups" in [V4_4];

    /// Otherwise the coordinator keeps it until there is a leader.
    DropsLeaderlessMarker =
        "a transaction's marker is lost if its partition has no leader, which is a bug" in [V4_3, V4_4];
    /// The group coordinator appends it all the same, and it counts once the ISR has grown.
    KeepsRefusedCommit =
        "an offset commit that times out below the minimum ISR is stored later" in [V4_3, V4_4];
    /// Otherwise it is answered from memory. Heartbeats wait in the same way behind a commit.
    AnswersLeaveAfterWrite =
        "a member that leaves its group waits until the coordinator's log is replicated" in [V4_3, V4_4];
    /// Otherwise a fenced broker's replica counts as one in no rack.
    OverlooksOfflineRacks =
        "a broker's outage starts no rebalance in a classic group whose leader has client.rack" in [V4_4];
    /// Otherwise the deletion of any topic removes every group without members or offsets.
    KeepsEmptyGroups = "an empty group outlasts the deletion of its topic" in [V4_3, V4_4];
    /// Otherwise `share.auto.offset.reset` decides, and by default skips its first records.
    SharesNewPartitionsFromStart = "a share group reads a partition that is added to its topic from the start" in [V4_4];
    /// Otherwise the exception depends on the call, and a poll reports none for a broker that has left.
    ReportsLostShareSession = "a share consumer's acknowledgements fail with NetworkException if their broker has left or restarted" in [V4_4];
    /// Each heartbeat takes the other assignor for the group's new one. The model stops there.
    RebalancesOnTiedAssignors = "a KIP-848 group with one vote for each assignor rebalances without end, which is a bug" in [V4_4];
    /// KAFKA-20609. The model does not follow it, and warns.
    AgesTieredSegmentsByFile = "a tiered segment that is stamped in the future leaves the local disk by its file's age" in [V4_4];
    /// KIP-1147.
    CommonToolOptions = "the console tools take their settings with --command-config" in [V4_3, V4_4];
}

impl Behaviour {
    pub fn is_feature(self) -> bool {
        self < Behaviour::DropsLeaderlessMarker
    }
}

/// How a producer and the brokers go about a transaction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TransactionProtocol {
    /// The client enrols each partition, and keeps its epoch from one transaction to the next.
    V1,
    /// KIP-890: the leader enrols it, and every ending raises the epoch.
    V2,
}

impl Release {
    pub fn all() -> impl Iterator<Item = Release> {
        Release::iter()
    }

    /// By `3.9`, or by its [`Release::version`].
    pub fn named(text: &str) -> Option<Release> {
        Release::all().find(|it| it.to_string() == text || it.version() == text)
    }

    /// The patch release that was read and is replayed.
    pub fn version(self) -> &'static str {
        match self {
            Release::V3_9 => "3.9.2",
            Release::V4_3 => "4.3.1",
            Release::V4_4 => "4.4.0",
        }
    }

    /// Each of these once, such as `3.9.2 and 4.3.1`. With none, that of the default.
    pub fn versions(releases: impl IntoIterator<Item = Release>) -> String {
        let mut releases = SmallSet::from_iter(releases);
        releases.extend(releases.is_empty().then(Release::default));
        words::list(releases.into_iter().map(Release::version))
    }

    /// The commit id that its jars report.
    pub fn commit(self) -> &'static str {
        match self {
            Release::V3_9 => "5e9866f43ab8e7e4",
            Release::V4_3 => "26b251a451ce941d",
            Release::V4_4 => "1156b2752aaa28ea",
        }
    }

    /// The features of a newly formatted cluster that bear on the model, with their levels.
    pub fn feature_levels(self, elr: bool) -> Vec<(&'static str, u8)> {
        let levels = [
            (Behaviour::TransactionsV2, "transaction.version", 2),
            (Behaviour::ConsumerProtocol, "group.version", 1),
            (
                Behaviour::ShareGroups,
                "share.version",
                1 + u8::from(self.has(Behaviour::DeadLetterQueues)),
            ),
            (Behaviour::EligibleLeaderReplicas, "eligible.leader.replicas.version", u8::from(elr)),
        ];
        let own = levels.into_iter().filter(|(behaviour, ..)| self.has(*behaviour));
        own.map(|(_, name, level)| (name, level)).collect()
    }
}
