//! A run's clusters and the mirrors between them, on one clock.

use super::history::HistoryWriter;
use super::mirror::Mirror;
use super::runtime::Halt;
use super::sampler::Sampler;
use super::traffic::Beats;
use super::world::World;
use crate::kafka::Clock;
use crate::kafka::Time;
use crate::scenario::Run;
use crate::trace::Snapshot;

pub struct Simulation<'a> {
    pub worlds: Vec<World<'a>>,
    pub mirrors: Vec<Mirror<'a>>,
    /// One for each world.
    pub writers: Vec<HistoryWriter>,
    pub clock: Clock,
    pub beats: Beats,
    pub sampler: Sampler,
}

impl<'a> Simulation<'a> {
    pub fn new(run: &'a Run) -> Simulation<'a> {
        let setups = &run.setups;
        let mut worlds: Vec<_> =
            setups.iter().enumerate().map(|(index, setup)| World::new(setup, index)).collect();
        let declared = setups.iter().enumerate().flat_map(|(source, setup)| {
            setup.mirrors().map(move |(client, route)| (source, client, route))
        });
        let mirrors = declared
            .map(|(source, client, route)| Mirror::new(&mut worlds, source, client, route))
            .collect();
        let writers = setups.iter().map(|_| HistoryWriter::default()).collect();
        Simulation {
            worlds,
            mirrors,
            writers,
            clock: run.clock,
            beats: Beats::default(),
            sampler: Sampler::default(),
        }
    }

    pub fn now(&self) -> Time {
        self.worlds[0].cx.now()
    }

    /// Brings the histories up to date.
    fn survey(&mut self) {
        for (index, (world, writer)) in self.worlds.iter_mut().zip(&mut self.writers).enumerate() {
            writer.survey(world, self.mirrors.iter().filter(|mirror| mirror.source == index));
        }
    }

    /// Ends a script line, or set-up, with each cluster's snapshot.
    pub fn end_line(&mut self) -> Vec<Snapshot> {
        self.survey();
        let now = self.now();
        self.worlds.iter_mut().for_each(|world| world.cx.journal.end_line(now));
        self.writers.iter_mut().for_each(HistoryWriter::end_line);
        let snapshots = self.snapshots();
        self.sampler.end_line(&snapshots);
        snapshots
    }

    /// The only way in which the clock moves.
    pub fn skip_to(&mut self, time: Time) -> Result<(), Halt> {
        if time > self.now() && self.worlds[0].cx.has_started() {
            // What comes and goes within a beat is no part of the story.
            if !self.beats.is_under_way(time) {
                self.survey();
                if self.sampler.is_due(time - self.now()) {
                    self.sampler.take(&self.snapshots());
                }
            }
            self.pass_idle_traffic(time);
        }
        self.worlds.iter_mut().try_for_each(|world| world.cx.skip_to(time))
    }

    pub fn check_frontier(&self) -> Result<(), Halt> {
        self.worlds.iter().try_for_each(World::check_frontier)
    }

    pub fn snapshots(&self) -> Vec<Snapshot> {
        let mut snapshots: Vec<_> = self.worlds.iter().map(World::snapshot).collect();
        for mirror in &self.mirrors {
            snapshots[mirror.source]
                .mirrors
                .insert(mirror.name().clone(), mirror.view(&self.worlds));
        }
        snapshots
    }

    /// Lets actors take turns until every network is quiet and `done` holds, or else until
    /// `deadline`. Tells whether `done` came to hold.
    pub fn run_until(
        &mut self,
        deadline: Time,
        done: impl Fn(&Simulation) -> bool,
    ) -> Result<bool, Halt> {
        let mut changed = true;
        loop {
            self.worlds.iter_mut().try_for_each(|world| world.cx.check_halt())?;
            if self.worlds.iter().all(|world| world.cx.is_quiet()) && std::mem::take(&mut changed) {
                for mirror in &mut self.mirrors {
                    changed |= mirror.tend(&mut self.worlds)?;
                }
                changed = changed || self.worlds.iter_mut().any(World::fetch_in_background);
                if changed {
                    continue;
                }
                if done(self) {
                    return Ok(true);
                }
            }
            let queues = self
                .worlds
                .iter()
                .enumerate()
                .filter_map(|(index, world)| Some((world.cx.next_due()?, index)));
            let (next, task) =
                (queues.min(), self.mirrors.iter().filter_map(Mirror::next_task).min());
            let is_first = |beat: &Time| {
                *beat <= deadline
                    && next.is_none_or(|(due, _)| *beat < due)
                    && task.is_none_or(|task| *beat <= task)
            };
            if let Some(beat) = self.next_beat().filter(is_first) {
                self.skip_to(beat)?;
                self.beat();
                changed = true;
                continue;
            }
            // At one instant a mirror's periodic work comes after the clusters' own.
            let is_quiet = || self.worlds.iter().all(|world| world.cx.is_quiet());
            match task.filter(|task| {
                *task <= deadline && next.is_none_or(|(due, _)| *task < due) && is_quiet()
            }) {
                Some(task) => {
                    self.skip_to(task)?;
                    self.mirrors
                        .iter_mut()
                        .try_for_each(|mirror| mirror.run_tasks(&mut self.worlds))?;
                    changed = true;
                }
                None => {
                    let Some((due, index)) = next.filter(|(due, _)| *due <= deadline) else {
                        return Ok(false);
                    };
                    self.skip_to(due)?;
                    changed |= self.worlds[index].step(due)?;
                    self.sampler.is_stale = true;
                }
            }
        }
    }
}
