//! What people assume about acknowledged and mirrored records, and Kafka does not always promise.

use super::judge::Checker;
use super::{Judgement, broken, holds, not_applicable};
use crate::kafka::{Aspect, Field, Subject, words};
use crate::narration::quote_values;
use crate::trace::{SendResult, Snapshot, Status};

#[derive(Default)]
pub struct AckedWritesSurvive {
    /// How many lines it has seen.
    known: usize,
    /// Retention can later hide a loss, so the moments after each election are judged too.
    after_election: Option<Judgement>,
}

fn count_results(now: &Snapshot, result: SendResult) -> usize {
    now.producers.values().map(|producer| producer.count_with(result)).sum()
}

fn loss(now: &Snapshot) -> Option<Judgement> {
    let (name, sent) = now
        .producers
        .iter()
        .find_map(|(name, view)| Some((name, view.sent_with(SendResult::Lost).next()?)))?;
    let Status::Acked(Some(offset)) = sent.status else { return None };
    if sent.payload.steady.is_some() {
        let lost = words::count(count_results(now, SendResult::Lost), "acknowledged record");
        let why = format!("The logs have lost {lost}, first in {}.", sent.partition);
        return Some(broken(why).at(Subject::Producer(name.clone()), Aspect::Field(Field::Acked)));
    }
    let others = match count_results(now, SendResult::Lost) - 1 {
        0 => String::new(),
        more => format!(", with {}", words::count(more, "other")),
    };
    Some(
        broken(format!(
            "{} was acknowledged at offset {offset} of {}, and is gone{others}.",
            quote_values([&sent.payload]),
            sent.partition
        ))
        .at(Subject::Producer(name.clone()), Aspect::Field(Field::Acked)),
    )
}

impl Checker<'_> for AckedWritesSurvive {
    fn judge(&mut self, history: &[Snapshot]) -> Judgement {
        let now = &history[history.len() - 1];
        let has_elected = |pair: &&[Snapshot]| {
            let mut partitions = pair[1].partitions.iter();
            partitions.any(|(id, view)| view.leader_epoch != pair[0].partition(id).leader_epoch)
        };
        let lines = history[std::mem::replace(&mut self.known, history.len() - 1)..].windows(2);
        let first_loss = || lines.filter(has_elected).find_map(|pair| loss(&pair[1]));
        self.after_election = self.after_election.take().or_else(first_loss);
        if let Some(loss) = self.after_election.clone().or_else(|| loss(now)) {
            return loss;
        }
        match count_results(now, SendResult::Acked) {
            0 => not_applicable("No broker has acknowledged a record."),
            _ if !now.has_every_acked => holds(
                "Each acknowledged record is still on a replica, or was deleted or compacted on purpose.",
            ),
            1 => holds("The one acknowledged record is in the log."),
            count => holds(format!(
                "All {} acknowledged records are in the log.",
                words::number(count as i64)
            )),
        }
    }
}

/// A topic that is created again takes the evidence with it, so the past counts too.
#[derive(Default)]
pub struct MirrorComplete {
    /// How many snapshots it has seen.
    known: usize,
    latest_gap: Option<Judgement>,
}

impl Checker<'_> for MirrorComplete {
    fn judge(&mut self, history: &[Snapshot]) -> Judgement {
        let new = &history[std::mem::replace(&mut self.known, history.len())..];
        let gap = new.iter().rev().flat_map(|then| &then.mirrors).find_map(|(name, mirror)| {
            let (id, mirrored) =
                mirror.partitions.iter().find(|(_, mirrored)| !mirrored.skipped.is_empty())?;
            let offsets = words::offsets(mirrored.skipped.iter().copied());
            let subject = Subject::MirrorPartition(name.clone(), id.clone());
            Some(
                broken(format!("{name} has passed over {offsets} of {id}."))
                    .at(subject, Aspect::Field(Field::Skipped)),
            )
        });
        self.latest_gap = gap.or(self.latest_gap.take());
        match (&self.latest_gap, &history[history.len() - 1].mirrors) {
            (Some(gap), _) => gap.clone(),
            (_, mirrors) if mirrors.is_empty() => not_applicable("There is no mirror."),
            (_, mirrors) => {
                holds(format!("Every record behind {} has been read.", words::list(mirrors.keys())))
            }
        }
    }
}
