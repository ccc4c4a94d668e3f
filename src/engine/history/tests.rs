//! A history must agree with its snapshots and events, in stored scenarios and in random scripts.

use std::collections::HashSet;
use std::mem::discriminant;
use std::panic::{AssertUnwindSafe, catch_unwind};

use walkdir::WalkDir;

use crate::diagnostic::Diagnostics;
use crate::kafka::settings::Setting;
use crate::kafka::{Api, BrokerId, BrokerState, Duration, PartitionId, Time};
use crate::small::SmallMap;
use crate::trace::event::{
    CoordinatorEvent, EventKind, GroupEvent, ProducerEvent, ReplicationEvent, SessionEvent,
    TransactionEvent,
};
use crate::trace::message::{Body, Failure, MessageFate, Messages, Obstacle, ResponseContent};
use crate::trace::{
    BrokerProcess, ClientState, ControllerRole, History, Intervals, Party, Readers, ReplicaRole,
    Snapshot, Timer, TimerEnd, TimerKind, Trace,
};
use crate::{engine, scenario, trial};

/// For `tests/suite/inner.rs`.
pub const ALL: &[fn()] = &[
    histories_agree_with_snapshots_and_events,
    a_dead_member_keeps_its_partition_until_the_middle_of_a_wait,
    a_leader_that_is_cut_off_learns_where_its_log_diverged,
    a_request_to_no_active_controller_waits_until_its_sender_hangs_up,
];

/// Composing a script plays it once for each line, which takes seconds.
const SEEDS: u64 = 5;

fn play(text: &str) -> Vec<Trace> {
    let scenario = scenario::parse(text, &mut Diagnostics::default()).unwrap();
    scenario.runs.iter().map(|run| engine::run(run).unwrap()).collect()
}

fn stored() -> impl Iterator<Item = (String, Trace)> {
    let folders = ["content", "tests/recorded/content"].into_iter();
    let files = folders.flat_map(|folder| {
        WalkDir::new(format!("{}/{folder}", env!("CARGO_MANIFEST_DIR"))).min_depth(2)
    });
    let paths = files.map(|file| file.unwrap().path().display().to_string());
    paths.filter(|path| path.ends_with(".md") && !path.ends_with("_index.md")).flat_map(|path| {
        let traces = play(&std::fs::read_to_string(&path).unwrap());
        traces.into_iter().map(move |trace| (path.clone(), trace))
    })
}

fn random(seed: u64) -> Option<(String, Trace)> {
    let (script, _) = trial::compose(seed, Default::default());
    Some((script.text(), script.play().ok()?.1))
}

/// Each subject that has a state at a snapshot.
fn at<K: Ord + Clone, S: Clone>(all: &SmallMap<K, Intervals<S>>, index: usize) -> SmallMap<K, S> {
    all.iter().filter_map(|(key, states)| Some((key.clone(), states.at(index)?.clone()))).collect()
}

fn assert_servers(history: &History, now: &Snapshot, index: usize) {
    for (id, role) in at(&history.controllers, index) {
        assert_eq!(role == ControllerRole::Active, now.quorum.active == Some(id));
        assert_eq!(role != ControllerRole::Down, now.quorum.voters.contains(&id));
    }
    for (id, view) in &now.brokers {
        let status = history.brokers[id].status.at(index).unwrap();
        let serves = matches!(status.process, BrokerProcess::Running | BrokerProcess::Stopping);
        assert_eq!((status.is_fenced, status.is_isolated), (view.fenced, view.isolated));
        assert_eq!(serves, view.state != BrokerState::Down);
        assert_eq!(history.brokers[id].heartbeats.at(index).is_some(), serves && !view.isolated);
    }
    assert!(now.partitions.keys().all(|id| history.partitions.contains_key(id)));
    for (id, partition) in &history.partitions {
        let view = now.partitions.get(id);
        let leadership = partition.leadership.at(index);
        assert_eq!(
            leadership.map(|known| (known.leader, known.epoch, known.is_online)),
            view.map(|view| (view.leader, view.leader_epoch, view.is_online))
        );
        assert_eq!(partition.hw.at(index), view.map(|view| &view.hw));
        let (view, roles) = (now.partition(id), at(&partition.replicas, index));
        assert_eq!(roles.len(), view.replicas.len());
        for replica in &view.replicas {
            let broker = replica.broker;
            let role = match () {
                _ if now.brokers[&broker].state == BrokerState::Down => ReplicaRole::Down,
                _ if view.leader == Some(broker) => ReplicaRole::Leader,
                _ if replica.leads => ReplicaRole::StaleLeader,
                _ if view.isr.contains(&broker) => ReplicaRole::InSync,
                _ if view.elr.contains(&broker) => ReplicaRole::Eligible,
                _ => ReplicaRole::OutOfSync,
            };
            assert_eq!(roles[&broker], role);
            let local = |log: &crate::trace::Log| {
                // A history keeps no steady records.
                log.records
                    .last()
                    .filter(|last| last.payload.steady.is_none())
                    .map(|last| last.offset)
                    .filter(|last| *last >= log.local_start)
            };
            if let Some(last) = replica.log.as_ref().and_then(local) {
                let mut appends = partition.appends[&broker].iter();
                assert!(appends.any(|it| it.at.snapshot <= index && it.offsets.contains(&last)));
            }
        }
    }
    let mut holds = now.holds.clone();
    holds.sort();
    assert!(at(&history.holds, index).into_keys().eq(holds));
    let transactions = now.transactions.iter().map(|(id, view)| (id.clone(), view.state));
    assert_eq!(at(&history.transactions, index), transactions.collect());
    let mirrors = now.mirrors.iter().map(|(name, view)| (name.clone(), view.state));
    assert_eq!(at(&history.mirrors, index), mirrors.collect());
}

fn assert_consumers(history: &History, now: &Snapshot, index: usize) {
    assert_eq!(history.clients.len(), now.producers.len() + now.consumers.len());
    for (name, view) in &now.consumers {
        let client = &history.clients[name];
        let state = *client.state.at(index).unwrap();
        assert_eq!(view.running, !matches!(state, ClientState::Stopped | ClientState::Crashed));
        assert!(state == ClientState::Closing || view.stalled == (state == ClientState::Stalled));
        assert_eq!(client.assignment.at(index).cloned().unwrap_or_default(), view.assignment);
        assert_eq!(client.group.at(index), view.group.as_ref());
        let Some(group) = &view.group else { continue };
        let readers = at(&history.groups[group].readers, index);
        assert!(
            view.subscription
                .iter()
                .all(|id| !now.partition(id).exists() || readers.contains_key(id))
        );
        for (id, readers) in readers {
            let reads = matches!(readers, Readers::Reading(names) if names.contains(name));
            assert_eq!(reads, state == ClientState::Running && view.assignment.contains(&id));
        }
    }
}

fn assert_groups(history: &History, now: &Snapshot, index: usize) {
    assert!(now.groups.keys().all(|name| history.groups.contains_key(name)));
    for (name, group) in &history.groups {
        let view = now.groups.get(name);
        assert_eq!(group.state.at(index), view.map(|view| &view.state));
        let committed = view.into_iter().flat_map(|view| view.committed.clone());
        assert_eq!(at(&group.committed, index), committed.collect());
        let members = view.map_or(&[][..], |view| &view.members);
        assert_eq!(at(&group.members, index).len(), members.len());
        for (id, readers) in at(&group.readers, index) {
            let holders =
                members.iter().filter(|it| it.owns.contains(&id) || it.revoking.contains(&id));
            let silent = Vec::from_iter(holders.filter(|it| it.is_silent).map(|it| &it.name));
            match readers {
                Readers::Silent(member) => assert!(silent.contains(&&member)),
                Readers::Stalled(member) => assert!(now.consumers[&member].stalled),
                Readers::Nobody => assert!(silent.is_empty()),
                Readers::Reading(names) => assert!(!names.is_empty()),
            }
        }
    }
    let (mut kept, mut seen) = (Vec::new(), Vec::new());
    for (name, group) in &history.groups {
        for (id, members) in &group.locks {
            for (member, locks) in at(members, index) {
                kept.extend(locks.iter().flat_map(|lock| {
                    let offsets = lock.offsets.start.until(lock.offsets.end);
                    offsets.map(|offset| (name, id, offset, (member.clone(), lock.expires)))
                }));
            }
        }
    }
    for ((name, id), share) in &now.shares {
        let slots = share.window.in_flight();
        seen.extend(
            slots.filter_map(|(offset, slot)| Some((name, id, *offset, slot.lock.clone()?))),
        );
    }
    kept.sort();
    assert_eq!(kept, seen);
}

fn assert_messages(messages: &Messages, snapshots: usize) {
    assert!(messages.all.is_sorted_by_key(|message| message.left));
    for message in &messages.all {
        let arrived = message.fate.map(|(at, _)| at);
        assert!(arrived.is_none_or(|at| message.left < at && message.left.time <= at.time));
        let last = message.obstacles.last();
        assert!(last.is_none_or(|last| message.left < last.from), "{message:?}");
        assert!(arrived.is_none() || message.obstacles.current().is_none(), "{message:?}");
        let Body::Response { .. } = message.body else { continue };
        let request = messages.counterpart(message).unwrap();
        assert_eq!(messages.counterpart(request).unwrap().id, message.id);
        assert_eq!((&request.from, &request.to), (&message.to, &message.from));
        let (reached, fate) = request.fate.unwrap();
        assert!(reached < message.left);
        assert!(matches!(fate, MessageFate::Delivered | MessageFate::Refused), "{request:?}");
        if let Some((at, fate)) = message.fate {
            let has_failed = request.failure_at(at.snapshot).is_some();
            assert_eq!(has_failed, fate != MessageFate::Delivered, "{request:?} {message:?}");
        }
    }
    for index in 0..snapshots {
        let sent = || messages.all.iter().filter(|message| message.left.snapshot <= index);
        // A line ends only when nothing is on its way, so whatever has not arrived is held.
        let under_way = sent().filter(|message| message.fate_at(index).is_none());
        assert!(messages.held_at(index).map(|(held, _)| held.id).eq(under_way.map(|it| it.id)));
        let unanswered = sent().filter(|message| {
            let is_answered =
                messages.counterpart(message).is_some_and(|it| it.left.snapshot <= index);
            let is_over = is_answered || message.failure_at(index).is_some();
            message.expects_answer() && message.fate_at(index).is_some() && !is_over
        });
        assert!(messages.unanswered_at(index).map(|it| it.id).eq(unanswered.map(|it| it.id)));
        let Some(before) = index.checked_sub(1) else { continue };
        let changed = sent().filter(|message| {
            let state =
                |at| (message.fate_at(at), message.failure_at(at), message.obstacles.at(at));
            message.left.snapshot == index || state(before) != state(index)
        });
        assert!(messages.between(before, index).map(|it| it.id).eq(changed.map(|it| it.id)));
    }
}

/// Under steady traffic, the history is written only once a beat is over.
fn slack(states: &[Snapshot]) -> Duration {
    let mut rates = states.iter().flat_map(|now| {
        now.producers.values().map(|it| it.rate).chain(now.consumers.values().map(|it| it.rate))
    });
    Duration::seconds(rates.any(|rate| rate.is_some()).into())
}

fn assert_timers(history: &History, states: &[Snapshot]) {
    let slack = slack(states);
    for timer in &history.timers.all {
        assert!(timer.started <= timer.deadline, "{timer:?}");
        assert!(timer.due.is_none_or(|due| timer.deadline <= due), "{timer:?}");
        let until = timer.end.map_or(states[states.len() - 1].time, |(at, _)| at.time);
        assert!(timer.due.is_none_or(|due| until <= due + slack), "overdue: {timer:?}");
        if let Some((at, TimerEnd::Fired)) = timer.end {
            assert!(timer.deadline <= at.time, "early: {timer:?}");
            // Anything that wakes a sender lets it notice.
            let is_exact = !matches!(timer.kind, TimerKind::Request { .. });
            assert!(
                !is_exact || timer.due.is_none_or(|due| (due..=due + slack).contains(&at.time)),
                "{timer:?}"
            );
        }
    }
    for index in 0..states.len() {
        let runs = |timer: &&Timer| {
            timer.from.snapshot <= index && timer.end.is_none_or(|(at, _)| at.snapshot > index)
        };
        let running = history.timers.all.iter().filter(runs).map(std::ptr::from_ref);
        assert!(history.timers.running_at(index).map(std::ptr::from_ref).eq(running));
    }
}

fn fired(trace: &Trace) -> impl Iterator<Item = (Time, &TimerKind)> {
    let timers = trace.histories.iter().flat_map(|history| &history.timers.all);
    timers.filter_map(|timer| {
        let (at, end) = timer.end?;
        (end == TimerEnd::Fired).then_some((at.time, &timer.kind))
    })
}

/// Whatever an event blames on time has a timer that fires just then.
fn assert_timeouts_have_timers(trace: &Trace) {
    let slack = slack(&trace.clusters[0]);
    let loads_at = |time| {
        let mut then = trace.events.iter().filter(|event| event.time == time);
        then.any(|it| matches!(it.kind, EventKind::Coordinator(CoordinatorEvent::Loads { .. })))
    };
    for event in &trace.events {
        let fits: fn(&TimerKind) -> bool = match &event.kind {
            // It ran out earlier, at a coordinator that nobody could see.
            EventKind::Group(GroupEvent::ExpiresSession { .. }) if loads_at(event.time) => continue,
            // A history leaves out the internal topics.
            EventKind::Replication(ReplicationEvent::AsksToShrinkIsr { partition, .. })
                if partition.topic.starts_with("__") =>
            {
                continue;
            }
            EventKind::Group(GroupEvent::ExpiresSession { .. }) => {
                |kind| matches!(kind, TimerKind::MemberSession { .. })
            }
            EventKind::Group(GroupEvent::DropsLateMember { .. }) => {
                |kind| matches!(kind, TimerKind::Rebalance(_))
            }
            EventKind::Session(SessionEvent::Fences { .. }) => {
                |kind| matches!(kind, TimerKind::BrokerSession(_))
            }
            EventKind::Transaction(TransactionEvent::FindsTimedOut { .. }) => {
                |kind| matches!(kind, TimerKind::Transaction(_))
            }
            EventKind::Replication(ReplicationEvent::AsksToShrinkIsr { .. }) => {
                |kind| matches!(kind, TimerKind::ReplicaLag { .. })
            }
            EventKind::Producer(ProducerEvent::RequestTimesOut(..)) => {
                |kind| matches!(kind, TimerKind::Request { .. })
            }
            _ => continue,
        };
        assert!(fired(trace).any(|(time, kind)| (event.time..=event.time + slack).contains(&time) && fits(kind)), "{event:?}");
    }
}

fn assert_trace(trace: &Trace) {
    for (history, states) in trace.histories.iter().zip(&trace.clusters) {
        for (index, now) in states.iter().enumerate() {
            assert_servers(history, now, index);
            assert_consumers(history, now, index);
            assert_groups(history, now, index);
        }
        assert_messages(&history.messages, states.len());
        assert_timers(history, states);
    }
    assert_timeouts_have_timers(trace);
}

fn histories_agree_with_snapshots_and_events() {
    let (mut kinds, mut failed) = (HashSet::new(), Vec::new());
    for (name, trace) in stored().chain((0..SEEDS).filter_map(random)) {
        if catch_unwind(AssertUnwindSafe(|| assert_trace(&trace))).is_err() {
            failed.push(name);
        }
        kinds.extend(fired(&trace).map(|(_, kind)| discriminant(kind)));
    }
    assert!(failed.is_empty(), "in {failed:#?}");
    assert_eq!(kinds.len(), 24, "each kind of timer fires somewhere");
}

fn script(setup: &str, lines: &str) -> Trace {
    play(&format!("+++\ntitle = 't'\n{setup}\n+++\n## S\n```kafka\n{lines}\n```\n")).remove(0)
}

fn partition(index: u32) -> PartitionId {
    PartitionId { topic: "t".into(), index }
}

fn changes<S: Clone>(states: &Intervals<S>) -> Vec<(u64, S)> {
    states.iter().map(|interval| (interval.from.time.0, interval.state.clone())).collect()
}

fn a_dead_member_keeps_its_partition_until_the_middle_of_a_wait() {
    let member = |name| format!("[consumers.{name}]\ntopics = ['t']\ngroup.id = 'g'\n");
    let setup = format!("[topics.t]\npartitions = 2\n{}{}", member("a"), member("b"));
    let trace = script(&setup, "wait 7s\nb crash\nwait 300d");
    let (history, b) = (&trace.histories[0], Party::Client("b".into(), 1));
    let group = &history.groups["g"];
    let beats = group.heartbeats[&b].iter().flat_map(|series| series.beats(trace.time(3)));
    assert_eq!(Vec::from_iter(beats), [0, 3000, 6000].map(Time));
    let session = history.timers.running_at(2).find(|it| it.setting == Setting::SessionTimeoutMs);
    let Timer { started, limit, from, end, .. } = session.unwrap();
    assert_eq!((*started, from.time, *limit), (Time(6000), Time(7000), Duration(45_000)));
    assert_eq!(end.map(|(at, end)| (at.time, end)), Some((Time(51_000), TimerEnd::Fired)));
    let reading = |name: &str| Readers::Reading(vec![name.into()]);
    let silent = Readers::Silent("b".into());
    assert_eq!(
        changes(&group.readers[&partition(1)]),
        [(0, reading("b")), (7000, silent), (51_000, Readers::Nobody), (54_008, reading("a"))]
    );
    assert_eq!(history.clients["b"].state.at(2), Some(&ClientState::Crashed));
    assert!(history.messages.between(2, 3).count() < 30);
}

fn a_leader_that_is_cut_off_learns_where_its_log_diverged() {
    let lines = "p send t a\nbroker-1 isolate\nwait 15s\np send t b\nbroker-1 rejoin";
    let trace = script("[topics.t]\n[producers.p]\nacks = 1", lines);
    let (history, old) = (&trace.histories[0], Party::Broker(BrokerId::numbered(1)));
    let roles = changes(&history.partitions[&partition(0)].replicas[&BrokerId::numbered(1)]);
    assert_eq!(roles[..2], [(0, ReplicaRole::Leader), (10_125, ReplicaRole::StaleLeader)]);
    let held = Vec::from_iter(history.messages.held_at(3));
    assert_eq!(held.len(), 2);
    assert!(held.iter().all(|(fetch, obstacle)| fetch.to == old && *obstacle == Obstacle::Cut));
    let diverged = history.messages.between(4, 5).find_map(|message| match &message.body {
        Body::Response { content: ResponseContent::Diverged { epoch, end, .. }, .. } => {
            Some((&message.to, epoch.0, end.0, message.is_routine))
        }
        _ => None,
    });
    assert_eq!(diverged, Some((&old, 0, 1, false)));
}

fn a_request_to_no_active_controller_waits_until_its_sender_hangs_up() {
    let trace = script("[topics.t]", "controller-1 crash\nadmin create-topic u\nwait 1m");
    let messages = &trace.histories[0].messages;
    assert!(messages.unanswered_at(2).any(|request| request.api == Api::CreateTopics));
    let [request] = trace.messages_between(2, 3)[..] else { panic!("just one message changes") };
    assert_eq!((request.api, request.failure_at(3)), (Api::CreateTopics, Some(Failure::TimedOut)));
}
