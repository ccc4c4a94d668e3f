//! A mirror's periodic work: it stores its positions, and carries groups' offsets and topics'
//! settings across. Each task runs at a multiple of its period, if it then has something to do.

use super::Mirror;
use crate::engine::runtime::{Countdown, Halt, OffsetAndEpoch, Offsets, Party, Request};
use crate::engine::world::World;
use crate::kafka::settings::{Scope, Setting, Settings};
use crate::kafka::{Duration, Name, Offset, PartitionId, Time};
use crate::scenario::Operation;
use crate::trace::event::{Excerpt, MirrorEvent};
use crate::trace::{MirrorTask, TimerKind};

/// In the order in which they run at one instant.
const TASKS: [MirrorTask; 6] = [
    MirrorTask::FlushOffsets,
    MirrorTask::RefreshGroups,
    MirrorTask::EmitCheckpoints,
    MirrorTask::SyncGroupOffsets,
    MirrorTask::SyncTopicConfigs,
    MirrorTask::RefreshTopics,
];

/// The topic settings that stay behind.
const NOT_COPIED: [Setting; 5] = [
    Setting::MessageTimestampType,
    Setting::MessageTimestampBeforeMaxMs,
    Setting::MessageTimestampAfterMaxMs,
    Setting::MinInsyncReplicas,
    Setting::UncleanLeaderElectionEnable,
];

/// The setting that switches it off, and that of its period.
fn settings(task: MirrorTask) -> (Option<Setting>, Setting) {
    let (switch, period) = match task {
        MirrorTask::FlushOffsets => return (None, Setting::OffsetFlushIntervalMs),
        MirrorTask::RefreshGroups => {
            (Setting::RefreshGroupsEnabled, Setting::RefreshGroupsIntervalSeconds)
        }
        MirrorTask::EmitCheckpoints => {
            (Setting::EmitCheckpointsEnabled, Setting::EmitCheckpointsIntervalSeconds)
        }
        MirrorTask::SyncGroupOffsets => {
            (Setting::SyncGroupOffsetsEnabled, Setting::SyncGroupOffsetsIntervalSeconds)
        }
        MirrorTask::SyncTopicConfigs => {
            (Setting::SyncTopicConfigsEnabled, Setting::SyncTopicConfigsIntervalSeconds)
        }
        MirrorTask::RefreshTopics => {
            (Setting::RefreshTopicsEnabled, Setting::RefreshTopicsIntervalSeconds)
        }
    };
    (Some(switch), period)
}

impl Mirror<'_> {
    pub fn next_task(&self) -> Option<Time> {
        self.process.planned.iter().map(|(_, due)| *due).min()
    }

    pub fn timers(&self) -> impl Iterator<Item = Countdown> {
        self.process.planned.iter().map(|(task, due)| {
            let (kind, (_, period)) =
                (TimerKind::Mirror(self.name().clone(), *task), settings(*task));
            Countdown::until(*due, kind, period, self.settings.duration(period))
        })
    }

    /// None for one that is switched off.
    fn period(&self, task: MirrorTask) -> Option<Duration> {
        let (switch, period) = settings(task);
        switch
            .is_none_or(|switch| self.settings.flag(switch))
            .then(|| self.settings.duration(period))
    }

    pub(super) fn plan_tasks(&mut self, worlds: &[World]) {
        let cx = &worlds[self.source].cx;
        let after = self.process.last_tasks.max(Time(cx.now().0.saturating_sub(1)));
        let needed =
            TASKS.into_iter().filter(|task| cx.has_started() && self.has_work(worlds, *task));
        self.process.planned = needed
            .filter_map(|task| {
                Some((task, after.next_tick(self.process.started, self.period(task)?)))
            })
            .collect();
    }

    pub(super) fn run_first_tasks(&mut self, worlds: &mut [World]) -> Result<(), Halt> {
        self.work(worlds, MirrorTask::RefreshGroups)?;
        if self.period(MirrorTask::SyncTopicConfigs).is_some() {
            self.work(worlds, MirrorTask::SyncTopicConfigs)?;
        }
        Ok(())
    }

    pub fn run_tasks(&mut self, worlds: &mut [World]) -> Result<(), Halt> {
        let now = worlds[self.source].cx.now();
        let Some(due) = self.next_task().filter(|due| *due <= now) else { return Ok(()) };
        for (task, _) in self.process.planned.iter().filter(|(_, turn)| *turn == due) {
            worlds[self.source].cx.fire(TimerKind::Mirror(self.name().clone(), *task));
        }
        self.process.planned.clear();
        self.process.last_tasks = due;
        for task in TASKS {
            if self
                .period(task)
                .is_some_and(|period| (due - self.process.started).0.is_multiple_of(period.0))
            {
                self.work(worlds, task)?;
            }
        }
        Ok(())
    }

    fn has_work(&self, worlds: &[World], task: MirrorTask) -> bool {
        match task {
            MirrorTask::FlushOffsets => self.partitions.values().any(|mirrored| {
                mirrored.writer.has_unsent()
                    || mirrored.copied.is_some_and(|copied| mirrored.stored != Some(copied))
            }),
            MirrorTask::RefreshGroups => self.groups(worlds) != self.process.groups,
            MirrorTask::EmitCheckpoints => !self.new_checkpoints(worlds).is_empty(),
            MirrorTask::SyncGroupOffsets => !self.unsynced(worlds).is_empty(),
            MirrorTask::SyncTopicConfigs => !self.uncopied_settings(worlds).is_empty(),
            MirrorTask::RefreshTopics => worlds[self.source]
                .cx
                .metadata()
                .partitions_of(&self.client.topics)
                .iter()
                .any(|id| !self.partitions.contains_key(id)),
        }
    }

    fn work(&mut self, worlds: &mut [World], task: MirrorTask) -> Result<(), Halt> {
        match task {
            _ if !self.has_work(worlds, task) => {}
            MirrorTask::FlushOffsets => self.flush(worlds),
            MirrorTask::RefreshGroups => {
                self.process.groups = self.groups(worlds);
                let groups = self.process.groups.iter().cloned().collect();
                self.tell(worlds, MirrorEvent::FindsGroups(groups));
            }
            MirrorTask::EmitCheckpoints => {
                for (id, group, pair @ (offset, translated)) in self.new_checkpoints(worlds) {
                    self.tell(
                        worlds,
                        MirrorEvent::Checkpoints {
                            group: group.clone(),
                            partition: id.clone(),
                            offset,
                            translated,
                        },
                    );
                    self.partitions.entry(id).or_default().checkpoints.insert(group, pair);
                }
            }
            MirrorTask::SyncGroupOffsets => {
                for (group, offsets) in self.unsynced(worlds) {
                    self.tell(worlds, MirrorEvent::SyncsGroup(group.clone()));
                    let cx = &mut worlds[self.route.target].cx;
                    cx.me = Party::MirrorAdmin(self.name().clone());
                    cx.request(
                        Party::GroupCoordinator,
                        Request::OffsetCommit {
                            group,
                            group_metadata: None,
                            offsets,
                            is_automatic: true,
                        },
                    );
                }
            }
            MirrorTask::SyncTopicConfigs => {
                for (topic, changes) in self.uncopied_settings(worlds) {
                    let cx = &mut worlds[self.route.target].cx;
                    cx.me = Party::MirrorAdmin(self.name().clone());
                    cx.request(
                        Party::Controller,
                        Request::Administer(Operation::Set(topic, changes)),
                    );
                }
            }
            MirrorTask::RefreshTopics => self.reconfigure(worlds)?,
        }
        Ok(())
    }

    pub(super) fn flush(&mut self, worlds: &mut [World]) {
        let mut moved = Vec::new();
        for (id, mirrored) in &mut self.partitions {
            moved.extend(
                mirrored
                    .copied
                    .filter(|copied| mirrored.stored.replace(*copied) != Some(*copied))
                    .map(|copied| (id.clone(), copied)),
            );
            mirrored.writer.take_unsent().into_iter().for_each(|sync| mirrored.syncs.add(sync));
        }
        if !moved.is_empty() {
            self.tell(worlds, MirrorEvent::StoresPositions(Excerpt::from_iter(moved)));
        }
    }

    fn committed(world: &World, group: &Name, id: &PartitionId) -> Option<Offset> {
        Some(world.groups.groups.get(group)?.offsets.committed.get(id)?.offset)
    }

    fn groups(&self, worlds: &[World]) -> Vec<Name> {
        let source = &worlds[self.source];
        let reads_its_topics = |group: &&Name| {
            self.partitions.keys().any(|id| Mirror::committed(source, group, id).is_some())
        };
        source.groups.groups.keys().filter(reads_its_topics).cloned().collect()
    }

    /// A checkpoint goes back only if its group has.
    fn new_checkpoints(&self, worlds: &[World]) -> Vec<(PartitionId, Name, (Offset, Offset))> {
        let pairs = self.partitions.iter().flat_map(|(id, mirrored)| {
            self.process.groups.iter().map(move |group| (id, mirrored, group))
        });
        pairs
            .filter_map(|(id, mirrored, group)| {
                let offset = Mirror::committed(&worlds[self.source], group, id)?;
                let translated = mirrored.syncs.translate(offset)?;
                let is_news =
                    mirrored.checkpoints.get(group).is_none_or(|(old, old_translated)| {
                        offset < *old || translated > *old_translated
                    });
                is_news.then(|| (id.clone(), group.clone(), (offset, translated)))
            })
            .collect()
    }

    /// Checkpoints that are ahead of a group that has no member on the target.
    fn unsynced(&self, worlds: &[World]) -> Vec<(Name, Offsets)> {
        let (setup, target) = (worlds[self.source].cx.setup, &worlds[self.route.target]);
        let ahead = |group: &Name| -> Offsets {
            let translated = self.partitions.iter().filter_map(|(id, mirrored)| {
                Some((
                    PartitionId {
                        topic: setup.remote_name(self.client, &id.topic),
                        index: id.index,
                    },
                    mirrored.checkpoints.get(group)?.1,
                ))
            });
            let is_ahead = |(id, offset): &(PartitionId, Offset)| {
                target.cx.metadata().partition(id).is_some()
                    && Mirror::committed(target, group, id) < Some(*offset)
            };
            translated
                .filter(is_ahead)
                .map(|(id, offset)| (id, OffsetAndEpoch::at(offset)))
                .collect()
        };
        let idle =
            self.process.groups.iter().filter(|group| {
                target.groups.groups.get(*group).is_none_or(|group| group.is_empty())
            });
        idle.map(|group| (group.clone(), ahead(group)))
            .filter(|(_, offsets)| !offsets.is_empty())
            .collect()
    }

    fn uncopied_settings(&self, worlds: &[World]) -> Vec<(Name, Settings)> {
        let (source, target) = (&worlds[self.source].cx, &worlds[self.route.target].cx);
        let differences = |topic: &Name| {
            let name = source.setup.remote_name(self.client, topic);
            let (original, remote) =
                (source.metadata().topics.get(topic)?, target.metadata().topics.get(&name)?);
            let mut changes = Settings::new(Scope::Topic);
            let copied = original
                .settings
                .given()
                .filter(|(name, _)| !NOT_COPIED.iter().any(|setting| setting.key() == *name));
            copied
                .filter(|(name, value)| remote.settings.in_force(name) != *value)
                .for_each(|(name, value)| changes.set(name, value.to_owned()));
            let has_any = changes.given().next().is_some();
            has_any.then_some((name, changes))
        };
        self.client.topics.iter().filter_map(differences).collect()
    }
}
