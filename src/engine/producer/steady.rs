//! An application that sends at a rate. While its `send()` blocks it sends nothing, and it does not
//! make up for that afterwards.

use std::collections::VecDeque;

use super::sends::Refusal;
use super::{Producer, partitioner};
use crate::engine::client::Phase;
use crate::engine::log::{runs, steady_bytes};
use crate::engine::metadata::TopicImage;
use crate::engine::runtime::{Context, unmodelled};
use crate::kafka::settings::{Setting, Settings};
use crate::kafka::{Duration, Name, Rate, Time};
use crate::scenario::Stream;
use crate::trace::Steady;
use crate::trace::event::TrafficEvent;

/// A batch that is older has met with more than the way to a broker and back.
const STUCK: Duration = Duration(500);

pub struct Flow {
    stream: Stream,
    /// Since when it has had this rate, and how many records have fallen due in that time.
    since: Time,
    due: u64,
    /// How many it has sent, which gives the next key.
    sent: u64,
    /// For each partition, the numbers of its keys.
    keys: Vec<Vec<u64>>,
}

/// One partition's part of a beat.
struct Share {
    partition: Option<u32>,
    count: u64,
}

impl Flow {
    pub fn restart(&mut self, now: Time) {
        (self.since, self.due, self.keys) = (now, 0, Vec::new());
    }

    /// Where its next records go. Kafka's sticky choice for keyless ones evens out over time.
    fn share_out(&mut self, count: u64, topic: &TopicImage, settings: &Settings) -> Vec<Share> {
        let (from, partitions) = (self.sent, topic.partitions.len() as u32);
        self.sent += count;
        if self.stream.partition.is_some() {
            return vec![Share { partition: self.stream.partition, count }];
        }
        let cycle = match self.stream.keys {
            Some(keys) if self.keys.len() == partitions as usize => keys,
            Some(keys) => {
                self.keys = vec![Vec::new(); partitions as usize];
                for key in 0..u64::from(keys) {
                    let index = partitioner::of_key(&format!("k{key}"), partitions, settings);
                    self.keys[index.unwrap_or(0) as usize].push(key);
                }
                keys
            }
            None => {
                let is_led = |index: u32| topic.partitions[&index].leader.is_some();
                let (has_any, mut turns) = ((0..partitions).any(is_led), 0..);
                let turn = |index| {
                    Vec::from_iter((is_led(index) || !has_any).then(|| turns.next()).flatten())
                };
                self.keys = (0..partitions).map(turn).collect();
                turns.start as u32
            }
        };
        let cycle = u64::from(cycle);
        let among_first = |own: &[u64], records: u64| {
            records / cycle * own.len() as u64
                + own.partition_point(|key| *key < records % cycle) as u64
        };
        let share = |(own, index): (&Vec<u64>, u32)| Share {
            partition: Some(index),
            count: among_first(own, self.sent) - among_first(own, from),
        };
        self.keys.iter().zip(0..).map(share).collect()
    }

    /// What each record takes in a log. A batch has what comes for its partition in one linger,
    /// or is full if it has had to wait.
    fn record_bytes(&self, partitions: usize, settings: &Settings, waits: bool) -> usize {
        let Stream { rate, keys, partition, value_bytes, .. } = self.stream;
        let spread =
            keys.filter(|_| partition.is_none()).map_or(1, |keys| partitions.min(keys as usize));
        let batched = rate.over(settings.duration(Setting::LingerMs)) as usize / spread;
        let batched = if waits { settings.limit(Setting::BatchSize) } else { batched };
        let key_bytes = keys.map_or(0, |keys| format!("k{}", keys / 2).len());
        steady_bytes(key_bytes, value_bytes, (1 + batched, settings.limit(Setting::BatchSize)))
    }
}

impl Producer {
    pub(super) fn keep_sending(&mut self, cx: &mut Context, stream: &Stream) {
        self.send_steadily(cx, cx.now());
        cx.tell(TrafficEvent::KeepsSending(stream.topic.clone(), stream.rate));
        let is_same = |old: &mut Flow| {
            (&old.stream.topic, old.stream.partition) == (&stream.topic, stream.partition)
        };
        let sent = self.flows.extract_if(.., is_same).map(|old| old.sent).sum();
        self.flows.push(Flow {
            stream: stream.clone(),
            since: cx.now(),
            due: 0,
            sent,
            keys: Vec::new(),
        });
    }

    pub(super) fn stop_sending(&mut self, cx: &mut Context) {
        self.send_steadily(cx, cx.now());
        cx.tell(TrafficEvent::StopsSending);
        self.flows.clear();
    }

    /// Those that it keeps sending to, or still has steady records for.
    pub fn steady_topics(&self) -> impl Iterator<Item = &Name> {
        let in_flight =
            self.process.in_flight.values().flatten().flat_map(|request| &request.batches);
        let batches = self.process.buffer.heads().chain(in_flight).map(|outgoing| &outgoing.batch);
        let waiting =
            batches.filter(|batch| batch.run().is_some()).map(|batch| &batch.partition.topic);
        self.flows.iter().map(|flow| &flow.stream.topic).chain(waiting)
    }

    pub(super) fn steady_rate(&self) -> Option<Rate> {
        let per_hour = self.flows.iter().map(|flow| flow.stream.rate.per_hour).sum();
        (per_hour > 0).then_some(Rate { per_hour })
    }

    /// How many partitions each calm beat is sure to write to.
    pub fn steady_partitions(&self, cx: &Context) -> usize {
        let width = |Flow { stream, .. }: &Flow| {
            let all = cx.metadata().topics.get(&stream.topic).map_or(0, |it| it.partitions.len());
            let most = if stream.partition.is_some() {
                1
            } else {
                stream.keys.map_or(all, |keys| (keys as usize).div_ceil(2))
            };
            all.min(most).min(stream.rate.over(Duration::seconds(5)) as usize)
        };
        self.flows.iter().map(width).sum()
    }

    pub fn is_stuck(&self, now: Time) -> bool {
        let created = self.process.buffer.heads().map(|head| head.created);
        self.app.blocked.is_some()
            || created.chain(self.oldest_request()).any(|it| now - it > STUCK)
    }

    /// Sends what has fallen due by a time, and tells whether its process was there to.
    pub fn send_steadily(&mut self, cx: &mut Context, until: Time) -> bool {
        if self.app.phase != Phase::Running || self.flows.is_empty() {
            return false;
        }
        let (mut flows, is_stuck) = (std::mem::take(&mut self.flows), self.is_stuck(cx.now()));
        for flow in &mut flows {
            let count = flow.stream.rate.over(until - flow.since).saturating_sub(flow.due);
            flow.due += count;
            if count > 0 && self.app.blocked.is_none() {
                self.send_flow(cx, flow, count, is_stuck);
            }
        }
        self.flows = flows;
        self.proceed(cx);
        true
    }

    fn send_flow(&mut self, cx: &mut Context, flow: &mut Flow, count: u64, is_stuck: bool) {
        let (name, partition) = (flow.stream.topic.clone(), flow.stream.partition);
        let topic = match self.look_up(cx, (&name, partition)) {
            Ok(topic) => topic,
            Err(Refusal::Blocked(_)) if !self.is_java() => {
                return cx
                    .halt(unmodelled("librdkafka's steady traffic to a topic that is missing"));
            }
            Err(refusal) => {
                // One record waits for the topic, and the others' time passes.
                let count = if matches!(refusal, Refusal::Blocked(_)) { 1 } else { count as u32 };
                let run = Steady { count, bytes: flow.record_bytes(1, &self.app.settings, false) };
                return self.send_runs(cx, flow, partition, [run], false);
            }
        };
        let bytes = flow.record_bytes(topic.partitions.len(), &self.app.settings, is_stuck);
        // While brokers answer, a buffer empties as fast as it fills.
        let fitting =
            if is_stuck { self.room(bytes, flow.stream.value_bytes).min(count) } else { count };
        let surplus = (count - fitting).min(if self.is_java() { 1 } else { u64::MAX });
        for (count, has_room) in [(fitting, true), (surplus, false)] {
            for Share { partition, count } in flow.share_out(count, &topic, &self.app.settings) {
                self.send_runs(cx, flow, partition, runs(count, bytes, &topic.config), has_room);
            }
        }
    }

    fn send_runs(
        &mut self,
        cx: &mut Context,
        Flow { stream, .. }: &Flow,
        partition: Option<u32>,
        runs: impl IntoIterator<Item = Steady>,
        has_room: bool,
    ) {
        let runs = runs
            .into_iter()
            .take(crate::kafka::limits::STEADY_STEPS.saturating_sub(cx.steady.steps) + 1);
        let payloads =
            VecDeque::from_iter(runs.map(|run| cx.steady_payload(run, stream.value_bytes)));
        if !payloads.is_empty() {
            self.counts.has_steady = true;
            // A short linger ends long before the next beat.
            let flush = self.app.settings.duration(Setting::LingerMs) < STUCK;
            self.hand_over(cx, (&stream.topic, partition), payloads, (flush, has_room));
            self.take_backlog(cx);
        }
    }

    /// How many more records its buffer takes.
    fn room(&self, bytes: usize, value_bytes: usize) -> u64 {
        let ((records, memory), limit) = (self.load(), |setting| self.app.settings.limit(setting));
        if self.is_java() {
            return (limit(Setting::BufferMemory).saturating_sub(memory) / bytes) as u64;
        }
        let free =
            limit(Setting::QueueBufferingMaxKbytes).saturating_mul(1024).saturating_sub(memory);
        let most = Some(limit(Setting::QueueBufferingMaxMessages)).filter(|most| *most > 0);
        (free / value_bytes.max(1))
            .min(most.map_or(usize::MAX, |most| most.saturating_sub(records))) as u64
    }

    pub fn sum_up_traffic(&mut self, cx: &mut Context) {
        let before = std::mem::replace(&mut self.summed_up, self.counts);
        let acked = self.counts.acked.saturating_sub(before.acked);
        let failed = self.counts.failed.saturating_sub(before.failed);
        if acked + failed > 0 && self.counts.has_steady {
            cx.tell(TrafficEvent::HasSent { acked, failed });
        }
    }
}
