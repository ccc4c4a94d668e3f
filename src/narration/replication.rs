//! What a partition's leader and followers do to stay in step.

use super::lists::{list, quote};
use crate::kafka::words::offset_range;
use crate::trace::event::LsoChange;
use crate::trace::event::ReplicationEvent::{self, *};

pub fn action(event: &ReplicationEvent) -> String {
    match event {
        Leads { partition, epoch, from } => {
            format!("Leads {partition} in epoch {epoch}, from offset {from}")
        }
        StopsLeading(partition) => format!("Learns that it no longer leads {partition}"),
        RaisesHw { partition, hw, lso } => {
            let stable = match lso {
                LsoChange::FollowsHw => String::new(),
                LsoChange::StaysAt(lso) => format!("; the LSO stays at {lso}"),
                LsoChange::MovesTo(lso) => format!(", and the LSO to {lso}"),
            };
            format!("Moves the high watermark of {partition} to {hw}{stable}")
        }
        FreezesHw(partition) => format!(
            "Freezes the high watermark of {partition}: the ISR is below min.insync.replicas"
        ),
        AsksToShrinkIsr { partition, laggards, limit } => format!(
            "Finds {} not caught up with {partition} for over {limit}, and asks to shrink the ISR",
            list(laggards)
        ),
        AsksToExpandIsr { partition, caught_up } => format!(
            "Finds {} up to the high watermark of {partition}, and asks to grow the ISR",
            list(caught_up)
        ),
        Copies(partition, offsets) => {
            format!("Copies {} of {partition} from the leader", offset_range(offsets.clone()))
        }
        RestartsAt(partition, offset) => {
            format!("Is too far behind in {partition}, and starts again at offset {offset}")
        }
        Truncates { partition, epoch, epoch_end, to, values } => format!(
            "Hears that epoch {epoch} of {partition} ends at offset {epoch_end}, \
             truncates to {to} and drops {}",
            quote(values)
        ),
    }
}
