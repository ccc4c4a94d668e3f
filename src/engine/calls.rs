//! The application's side of a script: it starts and ends processes, and makes calls on them.

use super::client::Phase;
use super::producer::Producer;
use super::runtime::unmodelled;
use super::runtime::{Context, Halt, Party, refusal};
use super::world::{Program, World};
use crate::kafka::{Method, Name};
use crate::scenario::Call;
use crate::trace::ConsumerView;
use crate::trace::event::ClientEvent;

impl<'a> World<'a> {
    pub fn call(&mut self, name: &Name, call: &Call) -> Result<(), Halt> {
        self.admit(name, call)?;
        let host = self.hosts.get_mut(name).expect("the parser knows every client");
        if let (Call::Start(_), Party::Client(_, process)) = (call, &mut host.party) {
            *process += 1;
        }
        self.cx.me = host.party.clone();
        host.has_crashed = matches!(call, Call::Crash);
        let client = host.client_mut();
        let app = client.application_mut();
        app.caller.error = None;
        match call {
            Call::Start(settings) => {
                (app.settings, app.phase) = (settings.clone(), Phase::Running);
                self.cx.tell(ClientEvent::Starts);
                client.start(&mut self.cx);
            }
            Call::Stop => {
                app.phase = Phase::Closing;
                self.cx.tell(ClientEvent::Calls(Method::Close));
                client.stop(&mut self.cx);
            }
            Call::Crash => {
                app.phase = Phase::Stopped;
                self.cx.tell(ClientEvent::Crashes);
            }
            Call::Send(send) => {
                let (producer, cx) = self.producer(name);
                producer.send(cx, (&send.topic, send.partition), &send.records, send.flush);
            }
            Call::Forward { consumer, topic } => {
                let polled = self.running_consumer(consumer)?.polled;
                if polled.iter().any(|record| record.payload.steady.is_some()) {
                    return Err(unmodelled("forwarding steady traffic")
                        .hint("give the producer a `keep-sending` of its own"));
                }
                let (producer, cx) = self.producer(name);
                producer.forward(cx, topic, (consumer, &polled));
            }
            Call::SendOffsets { consumer } => {
                self.running_consumer(consumer)?;
                let (group_metadata, offsets) = match &self.hosts[consumer].program {
                    Program::Consumer(consumer) => {
                        (consumer.group_metadata(), consumer.reported_positions())
                    }
                    _ => Default::default(),
                };
                let no_group =
                    || refusal(format!("`{consumer}` is in no group"), "give it a `group.id`");
                let (producer, cx) = self.producer(name);
                producer.send_offsets(cx, group_metadata.ok_or_else(no_group)?, offsets);
            }
            _ => client.call(&mut self.cx, call)?,
        }
        self.follow_up(name);
        self.list_steady_traffic();
        if matches!(call, Call::Start(_) | Call::Stall | Call::Resume) {
            self.review_heartbeats();
        }
        Ok(())
    }

    /// Refuses a call that no application could make in this state.
    fn admit(&self, name: &Name, call: &Call) -> Result<(), Halt> {
        let app = self.hosts[name].client().application();
        let inside = app
            .blocked
            .map(|(method, _)| method)
            .or((app.phase == Phase::Closing).then_some(Method::Close));
        match (call, app.phase, inside) {
            // Steady traffic is what the application does whenever it runs.
            (Call::Start(_) | Call::StopSending | Call::StopPolling, Phase::Stopped, _) => Ok(()),
            (_, Phase::Stopped, _) => Err(not_running(name)),
            (Call::Crash | Call::StopSending | Call::StopPolling, ..) => Ok(()),
            (Call::Poll | Call::Process(_) | Call::Store | Call::Acknowledge(..), ..)
                if self.cx.steady.consumers.contains(name) =>
            {
                Err(refusal(
                    format!("`{name}` polls by itself"),
                    format!("add `{name} stop-polling` before this line"),
                ))
            }
            // The application's loop comes to these once the send before them has returned.
            (
                Call::Send(_) | Call::KeepSending(_) | Call::Forward { .. } | Call::Flush,
                _,
                Some(Method::Send),
            ) => Ok(()),
            (_, _, Some(method)) => Err(refusal(
                format!("`{name}` is still inside {method}"),
                "bring back what it is waiting for, `wait` for its timeout, or `crash` it",
            )),
            (Call::Start(_), ..) => Err(refusal(
                format!("`{name}` is already running"),
                "`stop` or `crash` it first, or declare it with `start = false`",
            )),
            _ => Ok(()),
        }
    }

    /// Gives the turn to a producer.
    pub fn producer(&mut self, name: &Name) -> (&mut Producer, &mut Context<'a>) {
        let host = self.hosts.get_mut(name).expect("the parser knows every client");
        self.cx.me = host.party.clone();
        match &mut host.program {
            Program::Producer(producer) => (producer, &mut self.cx),
            _ => unreachable!("the parser gives a producer's verbs only to producers"),
        }
    }

    fn running_consumer(&self, name: &Name) -> Result<ConsumerView, Halt> {
        self.hosts[name]
            .consumer_view(self.cx.now())
            .filter(|view| view.running)
            .ok_or_else(|| not_running(name))
    }
}

fn not_running(name: &Name) -> Halt {
    refusal(format!("`{name}` is not running"), format!("add `{name} start` before this line"))
}
