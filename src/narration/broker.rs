//! A broker's process, and its writes as a leader.

use super::lists::quote;
use crate::kafka::words;
use crate::kafka::words::offset_range;
use crate::trace::event::BrokerEvent::{self, *};

pub fn action(event: &BrokerEvent) -> String {
    match event {
        Starts => "Starts as a new process, and asks to register".into(),
        AsksToShutDown => "Asks the controller for a controlled shutdown".into(),
        Exits => "Flushes its logs and exits".into(),
        Crashes => "Crashes, and tells nobody".into(),
        LosesUnflushed { partition, from, values } => format!(
            "Had not flushed {partition} from offset {from} on, and loses {}",
            quote(values)
        ),
        GetsEmptyDisk => "Gets an empty disk in place of its own".into(),
        IsIsolated => {
            "Is cut off from the other brokers and the controllers, but not from clients".into()
        }
        IsCutOffFrom(client) => format!("Can no longer be reached by {client}"),
        RunsOutOfDisk(size) => {
            format!("Cannot write, as its {} are used up, and halts", words::bytes(*size))
        }
        StaysFull => "Starts, finds no space to recover its logs, and halts again".into(),
        GivesUpStarting(limit) => format!("Has not been able to register for {limit}, and exits"),
        GivesUpShutdown(limit) => {
            format!("Has waited {limit} to hand its partitions over, and gives up")
        }
        AsksToCreate { topic, client } => {
            format!("Is asked by {client} about {topic}, and asks the controller to create it")
        }
        TimesOutWrite(limit) => {
            format!("Has waited {limit} for its followers, and answers REQUEST_TIMED_OUT")
        }
        IsInReach => "Can be reached by every client again".into(),
        Rejoins => "Reaches the other brokers and the controllers again".into(),
        DeletesReplica(partition) => format!("Deletes its replica of {partition}"),
        Appends { partition, offsets, values, rolls } => {
            let (values, offsets) = (quote(values), offset_range(offsets.clone()));
            let segment = if *rolls { ", in a new segment" } else { "" };
            format!("Appends {values} to {partition} at {offsets}{segment}")
        }
        FindsDuplicate { partition, offsets, values } => {
            let (values, offsets) = (quote(values), offset_range(offsets.clone()));
            format!(
                "Knows {values} by its sequence, as {offsets} of {partition}, and appends nothing"
            )
        }
        RefusesBatch { partition, values, code } => {
            format!("Refuses {} for {partition} with {code}", quote(values))
        }
        AppendsMarker { partition, offset, decision } => {
            format!("Appends the {decision} marker to {partition} at offset {offset}")
        }
        QueuesMarker => "Gets no further marker until an earlier one is replicated".into(),
        MovesLogStart(partition, start) => format!("Moves the log start of {partition} to {start}"),
    }
}
