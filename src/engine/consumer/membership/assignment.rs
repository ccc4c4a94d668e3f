//! How a member gives up partitions and takes up new ones, with its listener's calls.

use super::MembershipManager;
use crate::engine::consumer::Consumer;
use crate::engine::runtime::{Context, HeartbeatPurpose, Partitions};
use crate::kafka::settings::Scope;
use crate::trace::event::{Insight, MemberEvent, Revocation};

impl Consumer {
    /// A cooperative Java member needs no round to give up a topic that its pattern has lost.
    pub(super) fn revoke_for_rejoin(&mut self, cx: &mut Context) {
        if !self.is_cooperative() {
            self.give_up(cx, &self.held(), Revocation::Eager);
        } else if !self.is_librdkafka() {
            let topics = self.subscribed_topics();
            let lost = self.held().into_iter().filter(|id| !topics.contains(&id.topic)).collect();
            self.give_up(cx, &lost, Revocation::Incremental);
        }
    }

    /// What it has stopped reading, but keeps until its last commit has an answer.
    pub(in crate::engine::consumer) fn pending_revocation(&self) -> Partitions {
        let is_committing = self.process.awaits_last_commit || self.process.insists.is_some();
        match &self.process.membership.offered {
            Some(offered) if is_committing => self.held().difference(offered).cloned().collect(),
            None if is_committing && !self.is_cooperative() => self.held(),
            _ => Partitions::new(),
        }
    }

    pub(super) fn give_up(&mut self, cx: &mut Context, partitions: &Partitions, how: Revocation) {
        if partitions.is_empty() {
            return;
        }
        cx.tell_caller(
            MemberEvent::GivesUp(how, partitions.iter().cloned().collect()),
            Insight::ListenerCalled,
        );
        self.inbox.view.revoked.extend(partitions.iter().cloned());
        for partition in partitions {
            self.process.cursors.remove(partition);
            self.process.stored.remove(partition);
            self.process.poll.iter_mut().for_each(|poll| _ = poll.fetches.remove(partition));
        }
    }

    /// Whether it begins to take up an assignment outside `poll()`, and must finish that first.
    fn reconciles_early(&self) -> bool {
        self.is_librdkafka() || !self.app.settings.auto_commits()
    }

    /// One that has begun nothing needs no poll to acknowledge what it has already.
    pub(super) fn note_offer(&mut self, cx: &mut Context, partitions: Partitions) {
        let is_ready = !self.reconciles_early() && partitions == self.held();
        let MembershipManager { offered, overtaken, .. } = &mut self.process.membership;
        overtaken.extend(&offered.take().unwrap_or_default() - &partitions);
        let acknowledges = is_ready && !(&std::mem::take(overtaken) - &partitions).is_empty();
        *offered = Some(partitions);
        if acknowledges {
            self.announce(cx, HeartbeatPurpose::Staying);
        }
    }

    pub(super) fn assign_overtaken(&mut self, cx: &mut Context, partitions: Partitions) {
        if self.reconciles_early() && !partitions.is_empty() {
            self.assign(cx, &Vec::from_iter(partitions));
        }
    }

    /// Moves to a new assignment, and tells whether that took anything away.
    pub(super) fn take_up(&mut self, cx: &mut Context, partitions: &Partitions) -> bool {
        let (surplus, new) = (&self.held() - partitions, partitions - &self.held());
        if !surplus.is_empty() && self.app.settings.scope == Scope::RdkafkaConsumer {
            self.auto_commit(cx);
        }
        self.give_up(cx, &surplus, Revocation::Incremental);
        self.process.membership.last_held = partitions.clone();
        self.assign(cx, &Vec::from_iter(new));
        !surplus.is_empty()
    }
}
