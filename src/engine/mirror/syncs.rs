//! Offset syncs: the few pairs of source and target offsets from which a group's are translated.
//!
//! Follows `OffsetSyncWriter` and `OffsetSyncStore`.

use crate::kafka::Offset;

/// A record's offset on the source, and its copy's on the target.
pub type OffsetSync = (Offset, Offset);

#[derive(Default)]
pub struct SyncWriter {
    previous: Option<OffsetSync>,
    /// The target offset of the last pair that fell due by itself.
    last_due: Offset,
    /// The newest pair that has not been written.
    unsent: Option<OffsetSync>,
}

impl SyncWriter {
    /// Takes each copied record, and returns its pair if that is to be written at once.
    pub fn note(
        &mut self,
        sync @ (source, target): OffsetSync,
        most_lag: i64,
    ) -> Option<OffsetSync> {
        let follows_on = self.previous.replace(sync).is_some_and(|(last_source, last_target)| {
            source == last_source + 1 && target >= last_target
        });
        let is_due = !follows_on || target - self.last_due > most_lag;
        if is_due {
            self.last_due = target;
        }
        self.unsent = Some(sync).filter(|_| !is_due);
        Some(sync).filter(|_| is_due)
    }

    pub fn has_unsent(&self) -> bool {
        self.unsent.is_some()
    }

    pub fn take_unsent(&mut self) -> Option<OffsetSync> {
        self.unsent.take()
    }
}

const PLACES: usize = 64;

/// Newest first. Each place may reach twice as far back as the one before, so old pairs thin out.
#[derive(Default)]
pub struct SyncStore(Vec<OffsetSync>);

fn distance(newer: OffsetSync, older: OffsetSync) -> i128 {
    (newer.0 - older.0).into()
}

/// Whether `older` is recent enough for the place after `place`, which `newer` has.
fn is_within_reach(newer: OffsetSync, older: OffsetSync, place: usize) -> bool {
    distance(newer, older) <= 1 << place
}

/// Whether `older` is far enough behind `newer`, which has `place`, to be worth keeping.
fn is_apart(newer: OffsetSync, older: OffsetSync, place: usize) -> bool {
    newer == older || distance(newer, older) >= 1 << place.saturating_sub(2)
}

impl SyncStore {
    pub fn add(&mut self, sync: OffsetSync) {
        if self.0.first().is_none_or(|newest| sync.0 < newest.0) {
            self.0 = vec![sync; PLACES];
            return;
        }
        let (old, places) = (self.0.clone(), &mut self.0);
        places[0] = sync;
        let (mut heir, mut considered) = (sync, 0);
        for place in 1..PLACES {
            let newer = places[place - 1];
            // The displaced pairs move down as far as they fit between their neighbours.
            loop {
                let candidate = old[considered];
                let is_distinct = is_apart(newer, candidate, place - 1);
                let fits = is_distinct
                    && is_within_reach(newer, candidate, place - 1)
                    && places.get(place + 1).is_none_or(|older| is_apart(candidate, *older, place));
                let is_spent = !is_distinct || old.get(considered + 1) == Some(&candidate);
                heir = if fits { candidate } else { heir };
                considered += usize::from(fits || is_spent);
                if !is_spent || considered >= place {
                    break;
                }
            }
            if is_within_reach(newer, places[place], place - 1) {
                break;
            }
            places[place] = heir;
        }
    }

    pub fn sources(&self) -> Vec<Offset> {
        self.0.chunk_by(|a, b| a == b).map(|alike| alike[0].0).collect()
    }

    /// Never beyond the true place, and so often well before it.
    pub fn translate(&self, offset: Offset) -> Option<Offset> {
        let (source, target) = self.0.iter().find(|(source, _)| *source <= offset)?;
        Some(*target + i64::from(offset > *source))
    }
}
