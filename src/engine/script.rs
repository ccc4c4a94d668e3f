//! Plays one script line: starts its action, then lets time pass until its effects have played out.

use super::broker::Life;
use super::client::Phase;
use super::runtime::{Context, Halt, Party, refusal};
use super::simulation::Simulation;
use super::world::{Program, World};
use crate::kafka::settings::Setting;
use crate::kafka::{Api, Condition, Duration, Name, Time, Traffic, limits};
use crate::kafka::{Appointment, BrokerId};
use crate::scenario::{Action, BrokerAction, Call, ControllerAction, Line, Send};
use crate::trace::event::ScriptEvent;

/// The most model time that a line takes.
const CAP: Duration = Duration::seconds(1);
/// The same for lines that may rebalance a group or move leaders.
const LONG_CAP: Duration = Duration::seconds(15);

fn may_rebalance(call: &Call) -> bool {
    matches!(call, Call::Start(_) | Call::Stop | Call::Resume)
}

impl<'a> Simulation<'a> {
    /// `index` is the line's place among the actions.
    pub fn play_by_chance(&mut self, index: usize, line: &Line) -> Result<(), Halt> {
        let chance = self.worlds[0].cx.chance;
        if let Some((_, pause)) = chance.pause.filter(|(place, _)| *place == index) {
            self.pass(pause)?;
        }
        let start = self.now();
        self.play(line)?;
        let overrun = chance.overrun(matches!(line.action, Action::Wait(_)), self.now() - start);
        if overrun > Duration::ZERO {
            self.pass(overrun)?;
            self.settle(CAP, |_| true)?;
        }
        Ok(())
    }

    fn play(&mut self, line: &Line) -> Result<(), Halt> {
        self.worlds.iter_mut().for_each(World::arm_auto_commits);
        // A real line outlasts a broker's report of its new directory.
        self.worlds.iter_mut().for_each(|world| world.controller.unplaced.clear());
        self.begin_traffic_line();
        let here = line.cluster;
        let world = &mut self.worlds[here];
        match &line.action {
            Action::Wait(duration) => self.wait(ScriptEvent::Waits(*duration), *duration)?,
            Action::WaitFor(appointment) => self.wait_for(*appointment)?,
            Action::WaitUntil(condition) => self.wait_until(here, condition)?,
            Action::Fault(fault, client, api) => {
                world.cx.network.arm(*fault, client.clone(), *api);
                let (fault, client, api) = (*fault, client.clone(), *api);
                self.script().tell(ScriptEvent::ArmsFault { fault, client, api });
            }
            Action::Hold(traffic) => self.hold(here, traffic)?,
            Action::Allow(traffic) => self.allow(traffic)?,
            Action::Admin(operation) => {
                world.cx.me = Party::Admin;
                world.admin.call(&mut world.cx, operation)?;
                let began = self.now();
                self.settle(LONG_CAP, |simulation| {
                    let world = &simulation.worlds[here];
                    world.admin.pending.is_none() && !world.delays_share_assignment(began)
                })?;
                self.let_clients_retry()?;
            }
            Action::Broker(id, action) => {
                world.operate_broker(*id, action)?;
                self.await_brokers(here, std::slice::from_ref(id), action)?;
            }
            Action::Rack(rack, action) => {
                world.operate_rack(rack, action)?;
                self.await_brokers(here, &rack.brokers, action)?;
                if !rack.controllers.is_empty() && matches!(action, BrokerAction::Start { .. }) {
                    self.await_quorum(here)?;
                }
            }
            Action::Controller(id, action) => {
                world.operate_controller(*id, *action)?;
                match action {
                    ControllerAction::Start => self.await_quorum(here)?,
                    ControllerAction::Crash => {
                        self.settle(LONG_CAP, |_| true)?;
                        self.let_clients_retry()?;
                    }
                }
            }
            Action::Call(name, call) => {
                if matches!(call, Call::Poll) && world.hosts[name].has_left_loop(world.cx.now()) {
                    self.play_call(here, name, &Call::Resume)?;
                    if let Some(Program::Consumer(consumer)) =
                        self.worlds[here].hosts.get_mut(name).map(|it| &mut it.program)
                    {
                        consumer.keep_error_for_poll();
                    }
                }
                self.play_call(here, name, call)?;
            }
        }
        if let Some(rest) = self.traffic_arrears(line) {
            self.pass(rest)?;
            self.settle(CAP, |_| true)?;
        }
        self.worlds.iter_mut().for_each(World::sum_up_traffic);
        self.worlds.iter_mut().for_each(World::note_idle_connections);
        self.check_frontier()
    }

    fn wait(&mut self, event: ScriptEvent, duration: Duration) -> Result<(), Halt> {
        self.check_traffic_for(duration)?;
        self.script().tell(event);
        self.pass(duration)?;
        self.settle(CAP, |_| true)
    }

    fn wait_for(&mut self, appointment: Appointment) -> Result<(), Halt> {
        let (clock, now) = (self.clock, self.now());
        let is_over = || {
            let hint = "the lines before it have taken that long; name a later time, or give tomorrow's date";
            refusal(format!("the clock already shows {}", clock.show_exactly(now)), hint)
        };
        let time = appointment.next(now).ok_or_else(is_over)?;
        self.wait(ScriptEvent::WaitsFor(clock, time), time - now)
    }

    fn await_brokers(
        &mut self,
        cluster: usize,
        brokers: &[BrokerId],
        action: &BrokerAction,
    ) -> Result<(), Halt> {
        let is_long = matches!(
            action,
            BrokerAction::Start { .. } | BrokerAction::Replace | BrokerAction::Stop
        );
        self.settle(if is_long { LONG_CAP } else { Duration::ZERO }, |simulation| {
            let mut lives = brokers.iter().map(|id| simulation.worlds[cluster].brokers[id].life);
            lives.all(|life| matches!(life, Life::Running | Life::Down { .. }))
        })?;
        self.let_clients_retry()
    }

    fn await_quorum(&mut self, cluster: usize) -> Result<(), Halt> {
        self.settle(LONG_CAP, |simulation| {
            let quorum = &simulation.worlds[cluster].controller.quorum;
            quorum.can_decide() || !quorum.has_majority()
        })?;
        self.let_clients_retry()
    }

    /// Gives the turn to whoever plays the script.
    fn script(&mut self) -> &mut Context<'a> {
        self.worlds[0].cx.me = Party::Script;
        &mut self.worlds[0].cx
    }

    fn play_call(&mut self, cluster: usize, name: &Name, call: &Call) -> Result<(), Halt> {
        self.call(cluster, name, call)?;
        let cap = if may_rebalance(call) { LONG_CAP } else { CAP };
        self.settle(cap, |simulation| !simulation.is_busy(cluster, name, call))
    }

    pub fn call(&mut self, cluster: usize, name: &Name, call: &Call) -> Result<(), Halt> {
        if let Some(mirror) = self.mirrors.iter_mut().find(|mirror| mirror.name() == name) {
            return mirror.call(&mut self.worlds, call);
        }
        let Call::Send(send @ Send { every: Some(pause), .. }) = call else {
            return self.worlds[cluster].call(name, call);
        };
        for (record, left) in send.records.iter().zip((0..send.records.len()).rev()) {
            let one = Send {
                topic: send.topic.clone(),
                records: vec![record.clone()],
                flush: send.flush && left == 0,
                ..*send
            };
            // The line is one call to the script, so an earlier record's error stays.
            let earlier = self.worlds[cluster].hosts[name]
                .client()
                .application()
                .caller
                .error
                .filter(|_| left + 1 < send.records.len());
            self.worlds[cluster].call(name, &Call::Send(one))?;
            self.worlds[cluster].hosts.entry(name.clone()).and_modify(|host| {
                let caller = host.caller();
                caller.error = caller.error.or(earlier);
            });
            if left > 0 {
                self.pass(*pause)?;
            }
        }
        Ok(())
    }

    fn pass(&mut self, duration: Duration) -> Result<(), Halt> {
        let deadline = self.now() + duration;
        self.beats.horizon = deadline;
        self.run_until(deadline, |_| false)?;
        self.skip_to(deadline)
    }

    fn settle(&mut self, cap: Duration, done: impl Fn(&Simulation) -> bool) -> Result<(), Halt> {
        let deadline = self.now() + cap;
        if !self.run_until(deadline, done)? {
            self.skip_to(deadline)?;
            // What is already on its way arrives, so that no snapshot falls between two hops or
            // inside a rebalance that nothing holds up.
            self.run_until(deadline + LONG_CAP, |_| true)?;
        }
        Ok(())
    }

    /// A mirror is never busy at rest: it has then copied all that it can.
    pub fn is_busy(&self, cluster: usize, name: &Name, call: &Call) -> bool {
        let world = &self.worlds[cluster];
        let host = &world.hosts[name];
        let app = host.client().application();
        let transaction = app
            .settings
            .name(Setting::TransactionalId)
            .and_then(|id| world.transactions.transactions.get(&id));
        let awaits_markers =
            matches!(call, Call::CommitTransaction | Call::AbortTransaction | Call::Stop)
                && transaction.is_some_and(|transaction| transaction.view.state.is_completing());
        let group =
            app.settings.name(Setting::GroupId).and_then(|group| world.groups.groups.get(&group));
        let awaits_group = may_rebalance(call)
            && app.caller.error.is_none()
            && (group.is_some_and(|group| group.is_rebalancing())
                || world.group_lacks_position(&host.program));
        !host.is_mirror
            && (awaits_group
                || awaits_markers
                || host.phase() == Phase::Closing
                || host.client().is_busy(call))
    }

    fn wait_until(&mut self, cluster: usize, condition: &Condition) -> Result<(), Halt> {
        self.script().tell(ScriptEvent::WaitsUntil(Box::new(condition.clone())));
        let start = self.snapshots();
        let (query, start) = (&condition.query, &start[cluster]);
        if self.run_until(Time(0) + limits::MODEL_TIME, |simulation| {
            simulation.snapshots()[cluster].peek(query, start).meets(condition)
        })? {
            return Ok(());
        }
        let rest = self.snapshots()[cluster].read(query, start);
        let mut hint = format!("the model comes to rest with `{query}={rest}`");
        // In the time that is left, Kafka might still do something that the model lacks.
        self.skip_to(Time(0) + limits::MODEL_TIME)?;
        hint.extend(
            self.check_frontier()
                .err()
                .map(|beyond| format!("\nKafka would go on, but {}", beyond.message)),
        );
        Err(refusal(format!("`{condition}` never comes"), hint))
    }

    fn hold(&mut self, cluster: usize, traffic: &Traffic) -> Result<(), Halt> {
        self.script().tell(ScriptEvent::Holds(traffic.clone()));
        let writer = self.mirrors.iter().find(|mirror| {
            *traffic
                == Traffic::Requests {
                    client: Some(mirror.name().clone()),
                    api: Some(Api::Produce),
                }
        });
        let world = &mut self.worlds[writer.map_or(cluster, |mirror| mirror.route.target)];
        world.cx.hold(traffic.clone());
        world.review_heartbeats();
        if let Traffic::Replication { .. } = traffic {
            world.release_parked_fetches();
        }
        self.settle(CAP, |_| true)
    }

    fn allow(&mut self, traffic: &Traffic) -> Result<(), Halt> {
        let mut holds = self
            .worlds
            .iter()
            .flat_map(|world| world.cx.network.holds().iter())
            .map(|(hold, _)| hold);
        if !holds.clone().any(|hold| traffic.covers(hold))
            && let Some(wider) = holds.find(|hold| hold.covers(traffic))
        {
            let message = format!("this is only a part of the hold on {wider}");
            return Err(refusal(
                message,
                "`allow` lifts whole holds, so hold each part on its own line",
            ));
        }
        self.script().tell(ScriptEvent::Allows(traffic.clone()));
        while self.worlds.iter_mut().any(|world| world.cx.deliver_late(traffic)) {
            self.settle(CAP, |_| true)?;
        }
        for world in &mut self.worlds {
            world.cx.allow(traffic);
            world.review_heartbeats();
        }
        self.let_clients_retry()
    }

    /// Gives those who were backing off the time for one more attempt.
    fn let_clients_retry(&mut self) -> Result<(), Halt> {
        self.settle(CAP, |simulation| {
            let mut hosts = simulation.worlds.iter().flat_map(|world| world.hosts.values());
            !hosts.any(|host| host.client().is_backing_off(simulation.now()))
        })
    }
}

impl World<'_> {
    /// Whether any member of the group that this client joins is looking for a position.
    fn group_lacks_position(&self, client: &Program) -> bool {
        let Program::Consumer(own) = client else { return false };
        let Some(group) = own.joined_group() else { return false };
        self.hosts.values().any(|host| {
            matches!(&host.program, Program::Consumer(it)
                if it.looks_for_position() && it.joined_group().as_ref() == Some(&group))
        })
    }

    fn arm_auto_commits(&mut self) {
        for host in self.hosts.values_mut() {
            if let Program::Consumer(consumer) = &mut host.program {
                self.cx.me = host.party.clone();
                consumer.arm_auto_commit(&mut self.cx);
            }
        }
    }
}
