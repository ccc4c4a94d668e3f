//! The check for gaps that apache/kafka pull request 22248 proposed. Kafka has no such check.
//!
//! It knows only offsets: a jump forwards counts as lost data, and one backwards as a new topic.

use super::Mirror;
use super::copying::leaders_log;
use crate::engine::runtime::Halt;
use crate::engine::world::World;
use crate::kafka::settings::Setting;
use crate::kafka::{Exception, MirrorState, Offset, PartitionId};
use crate::scenario::{Call, Position};
use crate::trace::Records;

impl Mirror<'_> {
    pub(super) fn check_at_start(&mut self, worlds: &mut [World]) -> Result<(), Halt> {
        let gap = self.lanes.iter().filter(|_| self.route.guard).find_map(|(id, lane)| {
            let (stored, start) = (lane.stored?, leaders_log(&worlds[self.source], id)?.start());
            (start > stored).then(|| format!("Finds that {id} now starts at {start}, beyond its stored position {stored}, and refuses to start"))
        });
        gap.map_or(Ok(()), |action| self.fail(worlds, action))
    }

    /// Takes out of a poll's records those of any partition that it sends back to the beginning.
    pub(super) fn check_poll(
        &mut self,
        worlds: &mut [World],
        records: &mut Records,
    ) -> Result<(), Halt> {
        if !self.route.guard {
            return Ok(());
        }
        let mut jumps = Vec::new();
        // With a reset policy the consumer deals with these itself, and the guard sees only records.
        if self.settings.text(Setting::ConsumerAutoOffsetReset) == "none" {
            for (id, position) in self.out_of_range(worlds) {
                jumps.extend(
                    leaders_log(&worlds[self.source], &id)
                        .map(|log| (id.clone(), position, position.clamp(log.start(), log.end()))),
                );
            }
        }
        for record in records.iter() {
            let expected = self
                .lanes
                .get_mut(&record.partition)
                .and_then(|lane| lane.expected.replace(record.offset + 1));
            jumps.extend(
                expected
                    .filter(|expected| *expected != record.offset)
                    .map(|expected| (record.partition.clone(), expected, record.offset)),
            );
        }
        for (id, expected, found) in jumps {
            if found > expected {
                return self.fail(
                    worlds,
                    format!("Expects offset {expected} of {id}, finds {found}, and halts"),
                );
            }
            self.reset(worlds, &id, (expected, found))?;
            records.retain(|record| record.partition != id);
        }
        Ok(())
    }

    fn reset(
        &mut self,
        worlds: &mut [World],
        id: &PartitionId,
        (expected, found): (Offset, Offset),
    ) -> Result<(), Halt> {
        let action = format!(
            "Expects offset {expected} of {id}, finds {found}, and reads that partition from its beginning"
        );
        self.report(
            worlds,
            action,
            "A warning in its log that the topic was reset. The task stays RUNNING.",
        );
        if !self.resets.contains(id) {
            self.resets.push(id.clone());
        }
        self.lanes.entry(id.clone()).and_modify(|lane| lane.expected = None);
        self.process.idle_at = None;
        worlds[self.source].call(self.name(), &Call::Seek(id.clone(), Position::Beginning))
    }

    /// Connect stores what a failed task had finished copying.
    fn fail(&mut self, worlds: &mut [World], action: String) -> Result<(), Halt> {
        self.report(worlds, action, "The task is FAILED, with DataLossException.");
        self.error = Some(Exception::DataLoss);
        self.flush(worlds);
        self.end(worlds, MirrorState::Failed)
    }
}
