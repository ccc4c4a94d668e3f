//! The tables of verbs and fields in words, for the reference and the playground.

use serde::Serialize;
use strum::IntoEnumIterator;

use super::fields::{FieldType, SubjectKind};
use super::verbs::Role;
use super::{Field, words};

#[derive(Serialize)]
pub struct Topic {
    pub title: String,
    pub entries: Vec<Entry>,
}

#[derive(Serialize)]
pub struct Entry {
    pub name: String,
    /// What follows a verb, or what a field holds.
    pub form: String,
    pub about: &'static str,
}

pub fn verbs() -> Vec<Topic> {
    let topic = |role: Role| Topic {
        title: if role == Role::Script {
            "Without an actor".to_owned()
        } else {
            words::capitalise(&role.to_string())
        },
        entries: role
            .verbs()
            .into_iter()
            .map(|verb| Entry {
                name: verb.to_string(),
                form: verb.usage().arguments.to_owned(),
                about: verb.usage().about,
            })
            .collect(),
    };
    Role::iter().map(topic).collect()
}

pub fn fields() -> Vec<Topic> {
    let topic = |kind: SubjectKind| Topic {
        title: kind.to_string(),
        entries: kind
            .fields()
            .map(|spec| Entry {
                name: spec.field.to_string(),
                form: form(spec.holds),
                about: about(kind, spec.field),
            })
            .collect(),
    };
    SubjectKind::iter().map(topic).collect()
}

fn form(holds: FieldType) -> String {
    let form = match holds {
        FieldType::Choice(choices) if choices.len() <= 8 => return choices.join("|"),
        FieldType::Choice(_) | FieldType::Text => "TEXT",
        FieldType::Number => "N",
        FieldType::Size => "SIZE",
        FieldType::Duration => "DURATION",
        FieldType::Numbers => "N,…",
        FieldType::Names => "NAME,…",
        FieldType::Values => "VALUE,…",
    };
    form.to_owned()
}

fn about(kind: SubjectKind, field: Field) -> &'static str {
    use SubjectKind as Of;
    match (field, kind) {
        (Field::Now, _) => "Model time since set-up.",
        (Field::Elapsed, _) => "Model time in this step.",
        (Field::Active, _) => "The active controller.",
        (Field::Voters, _) => "The controllers that are alive.",
        (Field::Partitions, _) => "How many it has.",
        (Field::Spread, _) => "Data records in each partition, sorted.",
        (Field::LogStart, _) => "The first offset in the log.",
        (Field::LocalStart, _) => "The first offset on the leader's disk.",
        (Field::Lso, _) => "The last stable offset, where `read_committed` stops.",
        (Field::Hw, _) => "The high watermark.",
        (Field::Leo, _) => "The log end offset.",
        (Field::Leader, _) => "The broker that the controller names as leader.",
        (Field::LeaderEpoch, _) => "The controller's leader epoch.",
        (Field::Replicas, _) => "The brokers that hold it, the preferred one first.",
        (Field::Isr, _) => "The in-sync replicas, sorted.",
        (Field::Elr, _) => "The eligible leader replicas, sorted.",
        (Field::Offsets, _) => "Every offset in the leader's log, markers too.",
        (Field::Values, Of::Replica) => "The data records on this broker's disk.",
        (Field::Values, _) => "The data records, in order.",
        (Field::Segments, _) => "Each local segment's base offset.",
        (Field::Bytes, _) => "The size of the local segments.",
        (Field::Kind, _) => "What it is.",
        (Field::Key, _) => "Its key.",
        (Field::Value, _) => "Its value.",
        (Field::Epoch, _) => "The producer's epoch.",
        (Field::Sequence, _) => "The producer's sequence number.",
        (Field::Acked, _) => "Acknowledged or, with `acks=0`, sent.",
        (Field::Failed, _) => "Given up.",
        (Field::Pending, Of::Producer) => "Buffered, in flight or about to be retried.",
        (Field::Pending, _) => "The offset in an open transaction.",
        (Field::ErrorKind, _) => "Whether it may try again, must abort, or can only close.",
        (Field::Transaction, _) => "The coordinator's state.",
        (Field::Outcome, _) => "What the caller knows of its transaction.",
        (Field::Polled, _) => "What its last poll returned.",
        (Field::Received, _) => "All that its polls returned, across restarts.",
        (Field::Processed, _) => "All that it processed, across restarts.",
        (Field::Assignment, _) => "Its partitions.",
        (Field::Revoked, _) => "The partitions that it gave up in this step.",
        (Field::Error, _) => "The Java exception's simple name, such as `TimeoutException`.",
        (Field::Response, _) => {
            "The last error code that a broker sent, such as `PRODUCER_FENCED`."
        }
        (Field::Position, _) => "The next offset that it reads.",
        (Field::State, _) => "Its state.",
        (Field::Members, _) => "The clients that the coordinator lists.",
        (Field::Rebalances, _) => {
            "How often its generation or epoch has risen since set-up. A share group has `none`."
        }
        (Field::Committed, _) => "The committed offset.",
        (Field::Lag, Of::SharePartition) => "As Kafka reports it.",
        (Field::Lag, Of::MirrorPartition) => "HW − position.",
        (Field::Lag, _) => "HW − committed.",
        (Field::Spso, _) => "The start of the records in flight.",
        (Field::ReportedStart, _) => "The stored start, which tools show.",
        (Field::Speo, _) => "The end of the fetched window.",
        (Field::Span, _) => "HW − SPSO.",
        (Field::Deliveries, _) => "Its delivery count.",
        (Field::Owner, _) => "The member that has it locked.",
        (Field::Resets, _) => "The partitions that its guard sent back to the beginning.",
        (Field::Stored, _) => "Its position as last flushed.",
        (Field::Skipped, _) => "Source offsets of data that it passed over.",
        (Field::Checkpoint, _) => "That group's offset, translated.",
    }
}
