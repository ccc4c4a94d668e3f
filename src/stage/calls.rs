//! What the clients' calls came to over a whole step, which its last state alone does not tell.

use std::sync::Arc;

use super::Scene;
use crate::kafka::settings::Settings;
use crate::kafka::{Exception, Name};
use crate::scenario::{Action, Call, Client, Line};
use crate::trace::{Edit, Event, Payload, Record, Sent, Snapshot};

/// All of a consumer's polls in one step.
pub struct Polls<'a> {
    /// A record that came twice is here twice.
    pub records: Vec<&'a Arc<Record>>,
    /// What the last of them threw, if it did.
    pub thrown: Option<Exception>,
}

/// What went wrong for one client, or for `admin`, in one step.
pub struct Failure<'a> {
    pub caller: &'a str,
    pub exceptions: Vec<Exception>,
    /// The records whose sends failed.
    pub unsent: Vec<&'a Arc<Payload>>,
}

fn calls(line: &Line, caller: &str) -> bool {
    match &line.action {
        Action::Call(name, _) => **name == *caller,
        Action::Admin(_) => caller == "admin",
        _ => false,
    }
}

impl<'a> Scene<'a> {
    /// The state before the step, and after each of its lines.
    pub(super) fn moments(self) -> &'a [Snapshot] {
        &self.trace.clusters[self.cluster][self.step.start..=self.step.end()]
    }

    /// Nothing if no poll of this consumer ended in the step.
    pub(super) fn polls(self, name: &Name) -> Option<Polls<'a>> {
        // A caller's error may as well be that of a commit, or one that no call threw.
        let threw = |nth: usize| {
            let events =
                self.trace.events_between(self.step.start + nth, self.step.start + nth + 1);
            let is_own =
                |event: &Event| event.actors.iter().any(|actor| actor.client() == Some(name));
            events.iter().any(|event| event.throws() && is_own(event))
        };
        let view = |nth: usize| &self.moments()[nth].consumers[name];
        let ends_poll = |nth: &usize| {
            let line = &self.step.actions[*nth];
            let is_poll = calls(line, name) && matches!(line.action, Action::Call(_, Call::Poll));
            view(nth + 1).polls > view(*nth).polls || (is_poll && threw(*nth))
        };
        let last = (0..self.step.actions.len()).rfind(ends_poll)?;
        let received = &self.after.consumers[name].received;
        let new = view(0).received.len()..received.len();
        Some(Polls {
            records: new.map(|nth| &received[nth].record).collect(),
            thrown: view(last + 1)
                .caller
                .error
                .filter(|_| view(last + 1).polled.is_empty() && threw(last)),
        })
    }

    /// Also those that a later call of the step has put behind it.
    pub(super) fn failures(self) -> Vec<Failure<'a>> {
        let mut failures: Vec<Failure> = self
            .after
            .callers()
            .map(|(caller, _)| Failure { caller, exceptions: Vec::new(), unsent: Vec::new() })
            .collect();
        for (line, pair) in self.step.actions.iter().zip(self.moments().windows(2)) {
            let callers = pair[0].callers().zip(pair[1].callers());
            for (failure, ((name, old), (_, new))) in failures.iter_mut().zip(callers) {
                let was_called = line.cluster == self.cluster && calls(line, name);
                let error = new.error.filter(|error| {
                    (was_called || new.error != old.error) && !failure.exceptions.contains(error)
                });
                failure.exceptions.extend(error);
            }
        }
        for failure in &mut failures {
            let Some(view) = self.after.producers.get(failure.caller) else { continue };
            let old = &self.before.producers[failure.caller];
            let is_new = |nth: &usize| {
                view.sent[*nth].status.is_failed()
                    && old.sent.get(*nth).is_none_or(|sent| !sent.status.is_failed())
            };
            failure.unsent = Edit::of(&old.sent, &view.sent, Sent::is_as)
                .added
                .filter(is_new)
                .map(|nth| &view.sent[nth].payload)
                .collect();
            if failure.exceptions.is_empty() && !failure.unsent.is_empty() {
                let mut errors =
                    self.moments().iter().map(|then| then.producers[failure.caller].caller);
                failure.exceptions.extend(errors.find_map(|caller| caller.error));
            }
        }
        failures.retain(|failure| !failure.exceptions.is_empty());
        failures
    }

    /// The settings of a client's latest process.
    pub(super) fn settings_of(self, client: &'a Client) -> &'a Settings {
        let lines = self.run.actions().take(self.step.end());
        let starts = lines.filter_map(|line| match &line.action {
            Action::Call(name, Call::Start(settings)) if *name == client.name => Some(settings),
            _ => None,
        });
        starts.last().unwrap_or(&client.settings)
    }
}
