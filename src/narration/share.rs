//! Share groups: a member's acknowledgements, the leader's locks, and the stored state.

use super::consumer::reset_policy;
use super::lists::runs;
use crate::kafka::words;
use crate::trace::event::{QueueFault, SettleCause, ShareConsumerEvent, ShareEvent};

pub fn consumer(event: &ShareConsumerEvent) -> String {
    use ShareConsumerEvent::*;
    match event {
        FetchesInBackground(partition, offsets) => format!(
            "Has gone on fetching since its empty poll, and keeps {} of {partition} \
             for the next one",
            runs(offsets)
        ),
        PollsBeforeAcknowledging => "Polls before it has acknowledged every record".into(),
        Acknowledges(verdict, partition, offsets) => {
            let verb = words::capitalise(&verdict.to_string());
            format!("{verb}s {} of {partition}", runs(offsets))
        }
        ReleasesPoison(partition, offset) => {
            format!("Cannot deserialize offset {offset} of {partition}, and marks it for release")
        }
        DropsVerdicts(partition, offsets) => {
            format!("Never sends its verdict on {} of {partition}, as poll() throws", runs(offsets))
        }
        AcknowledgesUnheld => "Acknowledges a record that is not in its hands".into(),
        AcknowledgesInImplicitMode => "Acknowledges by hand in implicit mode".into(),
        GetsAnswer(partition, offsets) => {
            format!("Gets the answer for {} of {partition}", runs(offsets))
        }
    }
}

pub fn action(event: &ShareEvent) -> String {
    use ShareEvent::*;
    match event {
        StartsGroup { group, partition, offset, policy } => format!(
            "Starts {group} at offset {offset} of {partition}, the {}, as nothing is stored",
            reset_policy(*policy)
        ),
        Acquires { partition, offsets, member, lock } => {
            format!("Locks {} of {partition} for {member}, for {lock}", runs(offsets))
        }
        ArchivesAborted(partition, offsets) => {
            format!("Archives {} of {partition}, from an aborted transaction", runs(offsets))
        }
        Settles { partition, cause, states, spent_limit } => {
            let verb = match cause {
                SettleCause::Acknowledgement => "Marks",
                SettleCause::LockExpiry => "Finds the lock expired and marks",
                SettleCause::SessionEnd => "Sees the session end and marks",
            };
            let states = states.iter().map(|(state, offsets)| format!("{} {state}", runs(offsets)));
            let limit = spent_limit.map(|most| format!(", after the last of {most} deliveries"));
            format!("{verb} {} in {partition}{}", words::list(states), limit.unwrap_or_default())
        }
        MovesSpso { group, partition, spso } => {
            format!("Moves the SPSO of {group} in {partition} to {spso}")
        }
        SkipsToLogStart { group, partition, spso } => format!(
            "Finds the next record of {partition} deleted, and moves the SPSO of {group} \
             to the log start, {spso}"
        ),
        SendsDeadLetters { partition, offsets, queue } => {
            format!("Sends dead letters for {} of {partition} to {queue}", runs(offsets))
        }
        DropsDeadLetters { partition, offsets, topic, fault } => {
            let why = match fault {
                QueueFault::Missing => "does not exist",
                QueueFault::NotEnabled => "lacks errors.deadletterqueue.group.enable",
                QueueFault::Misnamed => "lacks the prefix of a dead-letter topic",
            };
            format!(
                "Writes no dead letter for {} of {partition}, because {topic} {why}",
                runs(offsets)
            )
        }
        GivesUpWrite(partition) => {
            format!("Gives up storing the new state of {partition}, after five retries")
        }
        Unloads { group, partition } => {
            format!("Forgets which records of {partition} the members of {group} hold")
        }
        InitialisesState { group, partition, offset } => {
            format!("Stores offset {offset} as the start of {group} in {partition}")
        }
        FencesFormerLeader { group, partition } => {
            format!("Refuses a former leader’s state of {group} in {partition}")
        }
    }
}
