//! Retention, compaction and tiering.

use super::lists::runs;
use crate::kafka::words::{count, offset_range};
use crate::trace::event::Breach;
use crate::trace::event::LogEvent::{self, *};

pub fn action(event: &LogEvent) -> String {
    match event {
        DeletesSegments { partition, segments, offsets, breach, is_tiered } => {
            let (segments, offsets) = (count(*segments, "segment"), offset_range(offsets.clone()));
            let (copy, prefix) =
                if *is_tiered { ("the local copy of ", "local.") } else { ("", "") };
            let reason = match breach {
                Breach::LogStart => "all before the log start".into(),
                Breach::RetentionBytes => {
                    format!("as the rest still fills {prefix}retention.bytes")
                }
                Breach::RetentionMs => {
                    format!("as even the newest record there is past {prefix}retention.ms")
                }
            };
            format!("Deletes {copy}{segments} of {partition} ({offsets}), {reason}")
        }
        RollsExpiredSegment(partition) => {
            format!("Closes the expired active segment of {partition}, so that it can be copied")
        }
        Compacts { partition, below, removed } => {
            let removed = if removed.is_empty() { "nothing".into() } else { runs(removed) };
            format!("Compacts {partition} below offset {below}, and removes {removed}")
        }
        CopiesToRemote { partition, segments, offsets } => format!(
            "Copies {} of {partition} ({}) to remote storage",
            count(*segments, "closed segment"),
            offset_range(offsets.clone())
        ),
        DeletesFromRemote(partition, offsets) => format!(
            "Deletes {} of {partition} from remote storage, past total retention",
            offset_range(offsets.clone())
        ),
    }
}
