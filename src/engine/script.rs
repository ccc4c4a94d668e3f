//! Plays one script line: starts its action, then lets time pass until its effects have played out.

use super::client::Phase;
use super::runtime::{Address, Halt, refusal};
use super::world::{Host, Program, World};
use crate::diagnostic::Diagnostic;
use crate::kafka::{Condition, Duration, Fault, Name, Time, Traffic, limits};
use crate::scenario::{Action, Call};

/// The most model time that a line takes.
const CAP: Duration = Duration::seconds(1);
/// The same for lines that may rebalance a group.
const LONG_CAP: Duration = Duration::seconds(15);

impl World<'_> {
    /// Creates the records and starts the clients, off the clock.
    pub fn set_up(&mut self) -> Result<(), Diagnostic> {
        let forever = Time(u64::MAX);
        self.seed();
        self.run_until(forever, |_| true)?;
        for client in self.cx.setup.clients.iter().filter(|client| client.starts) {
            let start = Call::Start(client.settings.clone());
            self.call(&client.name, &start)
                .and_then(|()| {
                    self.run_until(forever, |world| !world.is_busy(&client.name, &start))
                })
                .map_err(|error| Diagnostic { span: client.span, ..error })?;
        }
        self.cx.start_clock();
        // The timers of set-up are gone with its clock.
        let replicas = self.brokers.values_mut().flat_map(|broker| broker.replicas.values_mut());
        replicas.for_each(|replica| replica.isr.is_watched = false);
        for host in self.hosts.values_mut() {
            if let Program::Consumer(consumer) = &mut host.program {
                consumer.disarm_auto_commit();
            }
        }
        Ok(())
    }

    pub fn play(&mut self, action: &Action) -> Result<(), Halt> {
        for host in self.hosts.values_mut() {
            if let Program::Consumer(consumer) = &mut host.program {
                self.cx.me = host.address.clone();
                consumer.arm_auto_commit(&mut self.cx);
            }
        }
        self.cx.me = Address::Script;
        match action {
            Action::Wait(duration) => {
                self.cx.tell(format!("Waits {duration}"));
                self.pass(*duration)?;
                self.settle(CAP, |_| true)?;
            }
            Action::WaitUntil(condition) => self.wait_until(condition)?,
            Action::Fault(fault, client) => {
                self.cx.tell(match fault {
                    Fault::LoseRequest => {
                        format!("Dooms the next request from {client} to be lost")
                    }
                    Fault::LoseResponse => {
                        format!("Dooms the next response to {client} to be lost")
                    }
                    Fault::RefuseRequest => {
                        format!("Dooms the next request from {client} to be refused")
                    }
                });
                self.cx.network.arm(*fault, client.clone());
            }
            Action::Hold(traffic) => self.hold(traffic)?,
            Action::Allow(traffic) => self.allow(traffic)?,
            Action::ResetOffsets { group, partition, to } => {
                self.cx.me = Address::Admin;
                self.admin.reset_offsets(&mut self.cx, group, partition, *to);
                self.settle(LONG_CAP, |_| true)?;
            }
            Action::Call(name, call) => {
                self.call(name, call)?;
                let cap = if matches!(call, Call::Start(_) | Call::Stop) { LONG_CAP } else { CAP };
                self.settle(cap, |world| !world.is_busy(name, call))?;
            }
        }
        self.check_frontier()
    }

    pub fn pass(&mut self, duration: Duration) -> Result<(), Halt> {
        let deadline = self.cx.now() + duration;
        self.run_until(deadline, |_| false)?;
        self.cx.skip_to(deadline)
    }

    fn settle(&mut self, cap: Duration, done: impl Fn(&World) -> bool) -> Result<(), Halt> {
        let deadline = self.cx.now() + cap;
        if !self.run_until(deadline, done)? {
            self.cx.skip_to(deadline)?;
            // What is already on its way arrives, so that no snapshot falls between two hops.
            self.run_until(deadline + CAP, |_| true)?;
        }
        Ok(())
    }

    fn is_busy(&self, name: &Name, call: &Call) -> bool {
        let host = &self.hosts[name];
        let transactional_id = host.client().application().settings.name("transactional.id");
        let transaction = transactional_id.and_then(|id| self.transactions.transactions.get(&id));
        let awaits_markers =
            matches!(call, Call::CommitTransaction | Call::AbortTransaction | Call::Stop)
                && transaction.is_some_and(|transaction| transaction.view.state.is_completing());
        awaits_markers || host.phase() == Phase::Closing || host.client().is_busy(call)
    }

    fn wait_until(&mut self, condition: &Condition) -> Result<(), Halt> {
        self.cx.tell(format!("Waits until {condition}"));
        let read = |world: &World| world.snapshot().read(&condition.query, Time(0));
        if self.run_until(Time(0) + limits::MODEL_TIME, |world| condition.accepts(&read(world)))? {
            return Ok(());
        }
        let mut hint = format!("the model comes to rest with `{}={}`", condition.query, read(self));
        // In the time that is left, Kafka might still do something that the model lacks.
        self.cx.skip_to(Time(0) + limits::MODEL_TIME)?;
        hint.extend(
            self.check_frontier()
                .err()
                .map(|beyond| format!("\nKafka would go on, but {}", beyond.message)),
        );
        Err(refusal(format!("`{condition}` never comes"), hint))
    }

    fn hold(&mut self, traffic: &Traffic) -> Result<(), Halt> {
        self.cx.tell(format!("Holds back {traffic}"));
        self.cx.network.hold(traffic.clone(), self.cx.now());
        if let Traffic::Replication { .. } = traffic {
            // A fetch that is already parked at the leader would carry the next record.
            for (id, broker) in &mut self.brokers {
                self.cx.me = Address::Broker(*id);
                broker.release_parked_fetches(&mut self.cx);
            }
        }
        self.settle(CAP, |_| true)
    }

    fn allow(&mut self, traffic: &Traffic) -> Result<(), Halt> {
        let mut holds = self.cx.network.holds().iter().map(|(hold, _)| hold);
        if !holds.clone().any(|hold| traffic.covers(hold))
            && let Some(wider) = holds.find(|hold| hold.covers(traffic))
        {
            let message = format!("this is only a part of the hold on {wider}");
            return Err(refusal(
                message,
                "`allow` lifts whole holds, so hold each part on its own line",
            ));
        }
        self.cx.tell(format!("Allows {traffic} again"));
        self.cx.allow(traffic);
        self.settle(CAP, |world| !world.is_retrying())
    }

    fn is_retrying(&self) -> bool {
        let backs_off = |host: &Host| matches!(&host.program, Program::Producer(producer) if producer.is_backing_off(self.cx.now()));
        self.hosts.values().any(backs_off)
    }
}
