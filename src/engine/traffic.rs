//! Steady traffic goes by beats. At each, producers send what has fallen due since the last, as one
//! run of records for each partition, and then consumers take what their rates allow.
//!
//! Runs pass through the same buffers, logs and groups as single records. A beat comes each second
//! while anything is going on and every five otherwise, and is through just before each timer or
//! line's end that looks at it.

use super::client::Phase;
use super::runtime::{Halt, too_much_traffic};
use super::simulation::Simulation;
use super::world::{ClientHost, Program, World};
use crate::kafka::settings::Setting;
use crate::kafka::{Duration, Name, Time, limits};
use crate::scenario::{Action, Call, Line};

const BUSY_STRIDE: Duration = Duration::seconds(1);
const CALM_STRIDE: Duration = Duration::seconds(5);
/// How long after the last news it is calm.
const CALMS_DOWN: Duration = Duration::seconds(10);
/// How long before their time records are sent, so that they are replicated by then.
const SEND_LEAD: Duration = Duration(100);
const POLL_LEAD: Duration = Duration(30);
/// What a write needs to reach the high watermark.
const WRITE: Duration = Duration(12);

#[derive(Default)]
pub struct Beats {
    /// The time up to which all has been sent.
    settled: Time,
    /// Where the present pause ends.
    pub horizon: Time,
    line_began: Time,
    /// Of a beat whose producers have sent: where it began, and when its consumers poll.
    polls: Option<(Time, Time)>,
    /// When the latest beat's messages are through.
    rests: Time,
}

impl Beats {
    /// Whether a move of the clock to this time is only one between the hops of a beat.
    pub fn is_under_way(&self, time: Time) -> bool {
        self.polls.is_some() || time <= self.rests
    }
}

impl Simulation<'_> {
    pub(super) fn begin_traffic_line(&mut self) {
        self.beats.line_began = self.now();
        self.worlds.iter_mut().for_each(|world| world.cx.steady.begin_line());
    }

    fn steady_hosts(&self) -> impl Iterator<Item = &ClientHost> {
        let worlds = self.worlds.iter().filter(|world| !world.cx.steady.topics.is_empty());
        worlds.flat_map(|world| world.hosts.values()).filter(|host| host.phase() == Phase::Running)
    }

    fn last_news(&self) -> Time {
        let events = self.worlds.iter().filter_map(|world| world.cx.journal.events.last());
        events.map(|event| event.time).fold(self.beats.line_began, Time::max)
    }

    /// Whether a beat would find nothing to do, until something happens.
    fn is_idle(&self) -> bool {
        let mut hosts = self.steady_hosts().peekable();
        hosts.peek().is_none()
            || (!hosts.any(ClientHost::has_traffic)
                && self.beats.settled > self.last_news() + BUSY_STRIDE)
    }

    pub(super) fn pass_idle_traffic(&mut self, time: Time) {
        if self.is_idle() {
            self.beats.settled = self.beats.settled.max(time);
        }
    }

    /// A beat that outlasted an auto-commit's interval would show as lag.
    fn calm_stride(&self) -> Duration {
        let interval = |host: &ClientHost| {
            let Program::Consumer(consumer) = &host.program else { return None };
            let settings = &host.client().application().settings;
            let commits = consumer.inbox().work.is_some() && settings.auto_commits();
            commits.then(|| settings.duration(Setting::AutoCommitIntervalMs))
        };
        self.steady_hosts().filter_map(interval).fold(CALM_STRIDE, Duration::min).max(BUSY_STRIDE)
    }

    /// When the next beat has to be through, and the time up to which it settles.
    fn plan_beat(&self) -> (Time, Time) {
        let Beats { settled, horizon, .. } = self.beats;
        let is_stuck = |host: &ClientHost| {
            matches!(
                &host.program,
                Program::Producer(it) if it.is_stuck(self.now())
            )
        };
        let is_calm =
            settled >= self.last_news() + CALMS_DOWN && !self.steady_hosts().any(is_stuck);
        let stride = if is_calm { self.calm_stride() } else { BUSY_STRIDE };
        let (soonest, usual) = (settled + Duration(stride.0 / 5), settled + stride);
        let looks =
            self.worlds.iter().filter_map(|world| world.cx.next_look(soonest, usual + SEND_LEAD));
        let due = looks.min().unwrap_or(usual);
        match horizon >= settled + SEND_LEAD && horizon <= due + SEND_LEAD {
            true => (due.min(horizon), horizon),
            false => (due, due),
        }
    }

    pub(super) fn next_beat(&self) -> Option<Time> {
        let time = match self.beats.polls {
            Some((_, polls)) => polls,
            None if self.is_idle() => return None,
            None => Time(self.plan_beat().0.0.saturating_sub(SEND_LEAD.0)).max(self.beats.rests),
        };
        Some(time.max(self.now()))
    }

    /// Does the half of a beat that is due.
    pub(super) fn beat(&mut self) {
        let now = self.now();
        if let Some((from, _)) = self.beats.polls.take() {
            let until = self.beats.settled;
            self.worlds.iter_mut().for_each(|world| world.poll_steadily(from, until));
            (self.beats.rests, self.sampler.has_flowed) = (now + WRITE, true);
        } else {
            let (due, until) = self.plan_beat();
            let polls = Time(due.0.saturating_sub(POLL_LEAD.0)).max(now + WRITE);
            self.beats.polls = Some((std::mem::replace(&mut self.beats.settled, until), polls));
            self.worlds.iter_mut().for_each(|world| world.send_steadily(until));
        }
    }

    /// The pause that brings traffic up to date, at the end of a line that has taken a while.
    pub(super) fn traffic_arrears(&self, line: &Line) -> Option<Duration> {
        // A pause ends with a beat. Any other line may have given a consumer new work since its last.
        let Beats { settled, horizon, line_began, .. } = self.beats;
        let since = if horizon > line_began { settled } else { settled.min(line_began) };
        let is_behind = self.now() > since + SEND_LEAD + SEND_LEAD;
        let is_first_poll = matches!(&line.action, Action::Call(name, Call::KeepPolling(_))
            if self.worlds[line.cluster].shows_first_poll(name));
        ((is_behind || is_first_poll || self.beats.polls.is_some()) && !self.is_idle())
            .then_some(SEND_LEAD)
    }

    /// Refuses at once a wait that cannot end within the limit.
    pub(super) fn check_traffic_for(&self, wait: Duration) -> Result<(), Halt> {
        for world in &self.worlds {
            let running = world.hosts.values().filter(|host| host.phase() == Phase::Running);
            let width = |host: &ClientHost| match &host.program {
                Program::Producer(producer) => producer.steady_partitions(&world.cx),
                _ => 0,
            };
            let steps =
                (running.map(width).sum::<usize>() as u64).saturating_mul(wait.0 / CALM_STRIDE.0);
            if steps.saturating_add(world.cx.steady.steps as u64) > limits::STEADY_STEPS as u64 {
                return Err(too_much_traffic());
            }
        }
        Ok(())
    }
}

impl ClientHost {
    /// Whether it has steady records to send, or has found some at its last poll.
    fn has_traffic(&self) -> bool {
        match &self.program {
            Program::Producer(producer) => producer.steady_topics().next().is_some(),
            Program::Consumer(consumer) => consumer.inbox().work.is_some_and(|work| !work.is_idle),
            Program::ShareConsumer(consumer) => {
                consumer.inbox().work.is_some_and(|work| !work.is_idle)
            }
        }
    }
}

impl World<'_> {
    /// A share group has no start before its first poll, and single records are not lost in a count.
    fn shows_first_poll(&self, name: &Name) -> bool {
        let Program::Consumer(consumer) = &self.hosts[name].program else { return true };
        let replicas = self.brokers.values().flat_map(|broker| broker.replicas.values());
        replicas.map(|replica| &replica.log).any(|log| {
            consumer.inbox().topics.contains(&log.partition.topic)
                && log.contents().steady_from.is_none()
                && log.start() < log.end()
        })
    }

    /// Tells the runtime whose doings are steady traffic from now on.
    pub fn list_steady_traffic(&mut self) {
        if !self.cx.setup.has_traffic {
            return;
        }
        let steady = &mut self.cx.steady;
        (steady.topics, steady.consumers, steady.groups) = Default::default();
        for (name, host) in self.hosts.iter() {
            let inbox = match &host.program {
                Program::Producer(producer) => {
                    steady.topics.extend(producer.steady_topics().cloned());
                    continue;
                }
                Program::Consumer(consumer) => consumer.inbox(),
                Program::ShareConsumer(consumer) => consumer.inbox(),
            };
            if inbox.work.is_some() {
                steady.topics.extend(inbox.topics.iter().cloned());
                steady.consumers.insert(name.clone());
                steady.groups.extend(host.client().application().settings.name(Setting::GroupId));
            }
        }
    }

    fn send_steadily(&mut self, until: Time) {
        let sends = |host: &ClientHost| {
            matches!(
                &host.program,
                Program::Producer(it) if it.steady_topics().next().is_some()
            )
        };
        let names = self.hosts.iter().filter(|(_, host)| sends(host)).map(|(name, _)| name.clone());
        for name in Vec::from_iter(names) {
            let (producer, cx) = self.producer(&name);
            if producer.send_steadily(cx, until) {
                self.follow_up(&name);
            }
        }
    }

    fn poll_steadily(&mut self, from: Time, until: Time) {
        for name in self.cx.steady.consumers.clone() {
            let Some(host) = self.hosts.get_mut(&name).filter(|it| it.phase() == Phase::Running)
            else {
                continue;
            };
            self.cx.me = host.party.clone();
            self.cx.take_steady_step();
            match &mut host.program {
                Program::Consumer(consumer) => consumer.poll_steadily(&mut self.cx, from, until),
                Program::ShareConsumer(consumer) => {
                    consumer.poll_steadily(&mut self.cx, from, until)
                }
                Program::Producer(_) => {}
            }
        }
    }

    /// Tells what the line's steady traffic has come to.
    pub fn sum_up_traffic(&mut self) {
        if !self.cx.setup.has_traffic {
            return;
        }
        for host in self.hosts.values_mut() {
            self.cx.me = host.party.clone();
            match &mut host.program {
                Program::Producer(producer) => producer.sum_up_traffic(&mut self.cx),
                Program::Consumer(consumer) => consumer.inbox_mut().sum_up_work(&mut self.cx),
                Program::ShareConsumer(consumer) => consumer.inbox_mut().sum_up_work(&mut self.cx),
            }
        }
        self.list_steady_traffic();
    }
}
