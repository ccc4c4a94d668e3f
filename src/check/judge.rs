//! Judges an invariant at one moment of a run after another, looking only at what has changed.

use std::collections::HashMap;

use super::aborts::{RewindsInput, UndoesEffects};
use super::beliefs::{AckedWritesSurvive, MirrorComplete};
use super::duplicates::{NoDuplicates, ProcessedOnce};
use super::order::OrderKept;
use super::skips::NothingSkipped;
use super::{Judgement, laws};
use crate::kafka::{Invariant, Verdict};
use crate::scenario::{Line, Run};
use crate::trace::{Snapshot, Trace};

/// Follows one invariant in one cluster.
pub trait Checker<'a> {
    /// `history` ends with the present, and is longer at each call.
    fn judge(&mut self, history: &'a [Snapshot]) -> Judgement;
}

/// Needs only the present, and the moment before it.
struct Law(fn(&Snapshot, Option<&Snapshot>) -> Judgement);

impl Checker<'_> for Law {
    fn judge(&mut self, history: &[Snapshot]) -> Judgement {
        self.0(&history[history.len() - 1], history.iter().nth_back(1))
    }
}

/// `lines` are all of the cluster's, also those still to come.
fn checker<'a>(
    invariant: Invariant,
    lines: &[&'a Line],
    trace: &'a Trace,
) -> Box<dyn Checker<'a> + 'a> {
    match invariant {
        Invariant::BoundariesOrdered => Box::new(Law(|now, _| laws::boundaries_ordered(now))),
        Invariant::CommittedViewClean => Box::new(Law(laws::committed_view_clean)),
        Invariant::ReplicasAgree => Box::new(Law(laws::replicas_agree)),
        Invariant::OneOwner => Box::new(Law(|now, _| laws::one_owner(now))),
        Invariant::AckedWritesSurvive => Box::new(AckedWritesSurvive::default()),
        Invariant::NoDuplicates => Box::new(NoDuplicates::default()),
        Invariant::OrderKept => Box::new(OrderKept::default()),
        Invariant::NothingSkipped => Box::new(NothingSkipped::new(lines)),
        Invariant::ProcessedOnce => Box::new(ProcessedOnce::new(trace)),
        Invariant::AbortRewindsInput => Box::new(RewindsInput::new(lines)),
        Invariant::AbortUndoesEffects => Box::new(UndoesEffects::new(lines)),
        Invariant::MirrorComplete => Box::new(MirrorComplete::default()),
    }
}

/// Judges a run at ever later moments.
pub struct Judges<'a> {
    run: &'a Run,
    trace: &'a Trace,
    judges: HashMap<Invariant, Judge<'a>>,
}

impl<'a> Judges<'a> {
    pub fn new(run: &'a Run, trace: &'a Trace) -> Judges<'a> {
        Judges { run, trace, judges: HashMap::new() }
    }

    /// The verdict after this many actions, which are no fewer than at the invariant's last.
    pub fn at(&mut self, invariant: Invariant, after: usize) -> Judgement {
        let new = || Judge::new(invariant, self.run, self.trace);
        self.judges.entry(invariant).or_insert_with(new).at(after)
    }
}

struct Judge<'a> {
    trace: &'a Trace,
    /// One for each cluster.
    checkers: Vec<Box<dyn Checker<'a> + 'a>>,
    latest: Option<(usize, Judgement)>,
}

impl<'a> Judge<'a> {
    fn new(invariant: Invariant, run: &'a Run, trace: &'a Trace) -> Judge<'a> {
        let of = |cluster| checker(invariant, &Vec::from_iter(run.actions_in(cluster)), trace);
        // That one's checker sees every cluster.
        let clusters = if invariant == Invariant::ProcessedOnce { 1 } else { trace.clusters.len() };
        Judge { trace, checkers: (0..clusters).map(of).collect(), latest: None }
    }

    /// The worst of the clusters' verdicts.
    fn at(&mut self, after: usize) -> Judgement {
        if let Some((_, judgement)) = self.latest.as_ref().filter(|(then, _)| *then == after) {
            return judgement.clone();
        }
        let clusters = self.checkers.iter_mut().zip(&self.trace.clusters);
        let judgements = clusters
            .enumerate()
            .map(|(nth, (checker, states))| checker.judge(&states[..=after]).moved(nth));
        let rank = |judgement: &Judgement| match judgement.verdict {
            Verdict::Broken => 0,
            Verdict::Holds => 1,
            Verdict::NotApplicable => 2,
        };
        let worst = judgements.min_by_key(rank).expect("a run has at least one cluster");
        self.latest = Some((after, worst.clone()));
        worst
    }
}
