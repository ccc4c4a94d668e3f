//! Which partitions a run is about, and what it does to each.

use super::band::{Track, partition_of};
use super::{columns, limits};
use crate::kafka::settings::Setting;
use crate::kafka::{Election, Field, Name, Offset, PartitionId, Subject, Target};
use crate::scenario::{Action, Assertion, Client, Operation};
use crate::small::{SmallMap, SmallSet};
use crate::stage::Scene;
use crate::stage::tape::story::Story;
use crate::trace::event::{EventKind, ReplicationEvent};
use crate::trace::{PartitionView, Timer, TimerEnd, TimerKind};

/// No room has more tapes than this.
const MOST_TRACKS: usize = 12;

/// One track through the whole run.
#[derive(Debug)]
pub struct Course {
    pub track: Track,
    pub story: Story,
    /// 0 for the one that the run does most to.
    pub standing: usize,
    /// Every boundary that a step cares about, the most important first.
    pub marks: Vec<Offset>,
    pub end: Offset,
    /// The mirror that reads it, and the place of the track that this writes.
    pub copied_by: Option<(Name, usize)>,
    /// The mirror that writes it, and the place of the track that this reads.
    pub copy_of: Option<(Name, usize)>,
    pub share_groups: Vec<Name>,
    /// Whether the high watermark ever trails the log's end, and the LSO the high watermark.
    pub hw_trails: bool,
    pub lso_trails: bool,
    /// Whether records that a reader may have had are ever replaced by others.
    pub is_rewritten: bool,
    pub discards: bool,
    pub truncates: bool,
    pub has_epochs: bool,
    pub prefers_leader: bool,
    /// Whether a share consumer asks for fewer records than one of its batches has.
    pub has_large_batches: bool,
    /// The settings that take effect, or come near to it.
    pub limits: Vec<Setting>,
    /// The fields of it that a `point` line names.
    pub pointed: Vec<Field>,
}

/// The fields that a run's `expect` and `point` lines name, which tell what its lesson is about.
pub fn asked(scene: Scene) -> SmallSet<Field> {
    let expectations = scene.run.steps.iter().flat_map(|step| &step.expectations);
    let expected = expectations.filter_map(|expectation| match &expectation.assertion {
        Assertion::Field(condition) => Some(condition.query.field),
        _ => None,
    });
    expected.chain(pointers(scene).filter_map(Target::field)).collect()
}

/// What the author points at, in the key step first.
pub fn pointers(scene: Scene<'_>) -> impl Iterator<Item = &Target> {
    let steps = scene.run.steps.get(scene.run.key_step()).into_iter().chain(&scene.run.steps);
    steps
        .filter(move |_| scene.has_authors_words)
        .filter_map(|step| Some(&step.pointer.as_ref()?.target))
}

pub fn track_of(target: &Target) -> Option<Track> {
    let id = match &target.subject {
        Subject::Topic(topic) => PartitionId { topic: topic.clone(), index: 0 },
        subject => partition_of(subject)?.clone(),
    };
    Some(Track { cluster: target.cluster, id })
}

/// In the order in which they are drawn: topics as declared, and a copy beneath its original.
pub fn all(scene: Scene, targets: &[&Target]) -> Vec<Course> {
    let ranked = ranked(scene, targets);
    let declared = |track: &Track| {
        let known = &scene.run.setups[track.cluster].known;
        (track.cluster, known.iter().position(|topic| topic.name == track.id.topic), track.id.index)
    };
    let mut tracks: Vec<_> = ranked.iter().zip(0..).collect();
    tracks.sort_by_key(|(track, _)| declared(track));
    let copies: SmallSet<_> =
        ranked.iter().filter_map(|track| Some(copy(scene, track)?.1)).collect();
    tracks.sort_by_key(|(track, _)| copies.contains(track));
    let mut courses: Vec<Course> = Vec::new();
    for (track, standing) in tracks {
        let is_drawn =
            |courses: &[Course], track: &Track| courses.iter().any(|own| own.track == *track);
        if is_drawn(&courses, track) {
            continue;
        }
        let place = courses.len();
        courses.push(Course::of(scene, track, standing));
        if let Some((mirror, copy)) =
            copy(scene, track).filter(|(_, copy)| !is_drawn(&courses, copy))
        {
            courses[place].copied_by = Some((mirror.clone(), place + 1));
            courses.push(Course {
                copy_of: Some((mirror, place)),
                ..Course::of(scene, &copy, standing)
            });
        }
    }
    courses
}

/// The busiest, and then any other that a callout is about.
fn ranked(scene: Scene, targets: &[&Target]) -> Vec<Track> {
    let mut weighed = Vec::new();
    for scene in scene.every_cluster() {
        for id in scene.partitions() {
            let active = scene.every_step().filter(|step| step.activity(id) > 0).count();
            let track = Track { cluster: scene.cluster, id: id.clone() };
            weighed.push((std::cmp::Reverse((active, scene.length(id))), track));
        }
    }
    // A cluster in which nothing is written has nothing to add to one in which something is.
    let is_used = |cluster| {
        weighed.iter().any(|(weight, track)| track.cluster == cluster && weight.0.1 > Offset(0))
    };
    let used: Vec<usize> =
        (0..scene.run.setups.len()).filter(|cluster| is_used(*cluster)).collect();
    weighed.retain(|(_, track)| used.is_empty() || used.contains(&track.cluster));
    weighed.sort();
    let mut tracks: Vec<Track> =
        weighed.into_iter().take(MOST_TRACKS).map(|(_, track)| track).collect();
    let room = MOST_TRACKS - tracks.len();
    let expected = expected_logs(scene).filter(|track| !tracks.contains(track));
    let expected: SmallSet<Track> = expected.collect();
    tracks.extend(expected.into_iter().take(room));
    for track in targets.iter().filter_map(|target| track_of(target)) {
        if !tracks.contains(&track) {
            tracks.push(track);
        }
    }
    tracks
}

/// Those whose values an `expect` line names. That one has none may be the lesson.
fn expected_logs(scene: Scene<'_>) -> impl Iterator<Item = Track> {
    let expectations = scene.run.steps.iter().flat_map(|step| &step.expectations);
    expectations.filter_map(move |expectation| {
        let Assertion::Field(condition) = &expectation.assertion else { return None };
        let query = &condition.query;
        let (Subject::Partition(id), Field::Values) = (&query.subject, query.field) else {
            return None;
        };
        let cluster = scene.run.setups.iter().position(|setup| setup.name == query.cluster)?;
        Some(Track { cluster, id: id.clone() })
    })
}

fn has_large_batches(scene: Scene, id: &PartitionId) -> bool {
    let last = scene.last();
    let reads = |client: &&Client| {
        last.consumers
            .get(&client.name)
            .is_some_and(|view| view.share && view.subscription.contains(id))
    };
    let clients = scene.setup.clients.iter().filter(reads);
    let Some(most) = clients.map(|client| client.settings.limit(Setting::MaxPollRecords)).min()
    else {
        return false;
    };
    last.partition(id)
        .log
        .records
        .iter()
        .any(|record| (record.batch_end - record.offset) as usize > most)
}

fn copy(scene: Scene, Track { cluster, id }: &Track) -> Option<(Name, Track)> {
    let source = scene.in_cluster(*cluster);
    let (mirror, route) = source.setup.mirrors().find(|(mirror, _)| {
        source.last().mirrors.get(&mirror.name).is_some_and(|view| view.partitions.contains_key(id))
    })?;
    let id = PartitionId { topic: source.setup.remote_name(mirror, &id.topic), index: id.index };
    Some((mirror.name.clone(), Track { cluster: route.target, id }))
}

impl Course {
    fn of(scene: Scene, track: &Track, standing: usize) -> Course {
        let (scene, id) = (scene.in_cluster(track.cluster), &track.id);
        let views = || scene.states().map(|state| state.partition(id));
        let logs =
            || views().flat_map(|view| &view.replicas).filter_map(|replica| replica.log.as_ref());
        let ever = |is_so: fn(&PartitionView) -> bool| views().any(is_so);
        let own: Vec<_> =
            pointers(scene).filter(|target| track_of(target).as_ref() == Some(track)).collect();
        let story = scene.story(id);
        let key = scene.at(&scene.run.steps[scene.run.key_step()], track.cluster);
        let marks = [key]
            .into_iter()
            .chain(scene.every_step())
            .flat_map(|step| columns::marks(step, id, &story));
        let marks = own.iter().flat_map(|target| columns::around(target)).chain(marks);
        let mut seen = SmallSet::new();
        let ends =
            logs().map(|log| log.end).chain(scene.every_step().map(|step| step.lost_end(id)));
        let discards = logs().any(|log| !log.discarded.is_empty());
        let truncates = discards
            && scene.trace.events.iter().any(|event| {
                matches!(
                    &event.kind,
                    EventKind::Replication(ReplicationEvent::Truncates { partition, .. })
                        if partition == id
                )
            });
        let topics = views().filter(|view| view.exists()).map(|view| view.topic_id);
        let pointed: Vec<Field> = own.iter().filter_map(|target| target.field()).collect();
        Course {
            track: track.clone(),
            standing,
            marks: marks.filter(|mark| seen.insert(*mark)).collect(),
            end: ends.max().unwrap_or_default(),
            copied_by: None,
            copy_of: None,
            share_groups: scene.share_groups(id).into_iter().cloned().collect(),
            hw_trails: ever(|view| view.hw < view.log.end),
            lso_trails: ever(|view| view.lso < view.hw && view.is_online),
            is_rewritten: discards || SmallSet::from_iter(topics).len() > 1,
            discards,
            truncates,
            has_epochs: truncates || pointed.contains(&Field::LeaderEpoch),
            prefers_leader: pointed.contains(&Field::Replicas) || elects_preferred(scene),
            has_large_batches: has_large_batches(scene, id),
            limits: limits(scene, id),
            pointed,
            story,
        }
    }
}

fn elects_preferred(scene: Scene) -> bool {
    let mut timers = scene.trace.histories[scene.cluster].timers.all.iter();
    scene
        .lines()
        .any(|line| matches!(line.action, Action::Admin(Operation::Elect(_, Election::Preferred))))
        || timers.any(|timer| {
            timer.kind == TimerKind::LeaderElection(Election::Preferred)
                && matches!(timer.end, Some((_, TimerEnd::Fired)))
        })
}

pub fn is_retention_of(timer: &Timer, id: &PartitionId) -> bool {
    matches!(
        &timer.kind,
        TimerKind::Retention(own, _) | TimerKind::RemoteRetention(own, _) | TimerKind::TombstoneRetention(own, _)
            if own == id
    )
}

fn limits(scene: Scene, id: &PartitionId) -> Vec<Setting> {
    let timers = scene.trace.histories[scene.cluster].timers.all.iter();
    let matters = |timer: &&Timer| match timer.end {
        Some((_, TimerEnd::Fired)) => true,
        end => {
            (end.map_or(scene.last().time, |(at, _)| at.time) - timer.from.time).0
                >= timer.limit.0 / 30
        }
    };
    let timers = timers.filter(|timer| is_retention_of(timer, id)).filter(matters);
    let by_size = scene.states().any(|state| state.partition(id).retention_bytes.is_some());
    let holds_cleaner_back = scene.every_step().any(|step| {
        let view = step.after.partition(id);
        view.is_compacted
            && (f64::MIN_POSITIVE..=view.min_dirty_ratio).contains(&limits::dirty_ratio(view))
    });
    let fills_window = scene.share_groups(id).first().is_some_and(|group| {
        let most = scene.setup.max_record_locks(group);
        let mut shares = scene.states().filter_map(|state| state.share(group, id));
        shares.any(|share| 2 * (share.window.end - share.window.start) >= most)
    });
    let settings = timers
        .map(|timer| timer.setting)
        .chain(by_size.then_some(Setting::RetentionBytes))
        .chain(holds_cleaner_back.then_some(Setting::MinCleanableDirtyRatio))
        .chain(fills_window.then_some(Setting::SharePartitionMaxRecordLocks));
    SmallMap::from_iter(settings.map(|setting| (setting.key(), setting))).into_values().collect()
}
