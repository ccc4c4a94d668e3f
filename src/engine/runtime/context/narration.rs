//! How an actor tells the trace what it did.

use super::Context;
use crate::engine::runtime::Address;
use crate::kafka::{Name, qualified};

impl Context<'_> {
    pub fn is_muted(&self) -> bool {
        self.me.client().is_some_and(|name| self.muted.contains(name))
    }

    /// Clients' names are unique in a scenario. The others need their cluster's.
    fn actor(&self) -> String {
        let is_local = !matches!(self.me, Address::Client(..) | Address::Script);
        qualified(self.setup.name.as_ref().filter(|_| is_local), &self.me)
    }

    /// Adds to the trace something that no application sees.
    pub fn tell(&mut self, action: impl Into<String>) {
        if self.is_muted() {
            return;
        }
        self.journal.write(self.now(), self.actor(), action.into(), None);
    }

    pub fn tell_as_client(
        &mut self,
        client: &Name,
        action: impl Into<String>,
        caller: Option<&str>,
    ) {
        self.journal.write(
            self.now(),
            client.to_string(),
            action.into(),
            caller.map(str::to_owned),
        );
    }

    pub fn tell_as(&mut self, actor: impl std::fmt::Display, action: impl Into<String>) {
        self.journal.write(
            self.now(),
            qualified(self.setup.name.as_ref(), actor),
            action.into(),
            None,
        );
    }

    /// Adds to the trace what a client did and what its application can tell from that.
    pub fn tell_caller(&mut self, action: impl Into<String>, caller: impl Into<String>) {
        if self.is_muted() {
            return;
        }
        self.journal.write(self.now(), self.actor(), action.into(), Some(caller.into()));
    }
}
