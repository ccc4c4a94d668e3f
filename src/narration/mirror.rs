//! What MirrorMaker does.

use super::consumer::reset_policy;
use super::lists::{list, places, runs};
use crate::trace::event::MirrorEvent::{self, *};

pub fn action(event: &MirrorEvent) -> String {
    match event {
        Starts => "Starts as a new process".into(),
        Stops => "Stops cleanly".into(),
        Crashes => "Crashes, without storing its positions".into(),
        Resumes(partition, stored) => {
            format!("Resumes {partition} at its stored position, {stored}")
        }
        Reads { partition, offsets, remote_topic } => {
            format!("Reads {} of {partition}, to copy to {remote_topic}", runs(offsets))
        }
        FindsOutOfRange { partition, position, policy } => {
            let then = match policy.map(reset_policy) {
                Some(policy) => format!("its consumer moves to the {policy} offset"),
                None => "has no policy for that".into(),
            };
            format!("Finds offset {position} outside {partition}, and {then}")
        }
        CannotCopy { partition, offset } => {
            format!("Cannot write its copy of offset {offset} of {partition}, and its task fails")
        }
        StoresPositions(offsets) => {
            format!("Stores its position on the target: {}", places(offsets))
        }
        FindsPartitions(partitions) => {
            format!("Finds {} on its source, and has the target add as many", list(partitions))
        }
        FindsGroups(groups) => {
            format!("Looks for groups that read its topics, and finds {}", list(groups))
        }
        Checkpoints { group, partition, offset, translated } => format!(
            "Writes a checkpoint: offset {offset} of {group} in {partition} \
             becomes {translated} on the target"
        ),
        SyncsGroup(group) => format!("Commits the checkpoints of {group} on the target"),
        RefusesToStart { partition, log_start, stored } => format!(
            "Finds that {partition} now starts at {log_start}, \
             beyond its stored position {stored}, and refuses to start"
        ),
        HaltsAtGap { partition, expected, found } => {
            format!("Expects offset {expected} of {partition}, finds {found}, and halts")
        }
        StartsOver { partition, expected, found } => format!(
            "Expects offset {expected} of {partition}, finds {found}, \
             and reads that partition from its beginning"
        ),
    }
}
