//! The timers that a producer has running. Of many batches, the one whose time ends first stands for all.

use super::Producer;
use crate::engine::runtime::{Chance, Countdown, Party};
use crate::kafka::settings::Setting;
use crate::kafka::{Duration, Time};
use crate::trace::TimerKind;

impl Producer {
    fn countdown(&self, started: Time, kind: TimerKind, setting: Setting) -> Countdown {
        Countdown::since(started, kind, setting, self.app.settings.duration(setting))
    }

    pub(super) fn running_timers(&self, me: &Party) -> Vec<Countdown> {
        let process = &self.process;
        let request = |server, sent| {
            let kind = TimerKind::Request { client: me.clone(), server };
            Countdown::since(sent, kind, self.patience_setting(), self.patience(Chance::default()))
        };
        let mut timers = Vec::from_iter(process.metadata.timer(me, &self.app.settings));
        timers.extend(process.lingers.map(|(created, _)| {
            self.countdown(created, TimerKind::Linger(me.clone()), Setting::LingerMs)
        }));
        timers.extend(self.app.blocked.filter(|_| self.is_java()).map(|(method, since)| {
            self.countdown(since, TimerKind::BlockedCall(me.clone(), method), Setting::MaxBlockMs)
        }));
        let pending_request = process.transaction.pending_request.as_ref();
        timers.extend(
            pending_request
                .map(|pending_request| request(pending_request.server(), pending_request.sent)),
        );
        for (broker, requests) in &process.in_flight {
            let Some(oldest) = requests.front() else { continue };
            let timer = request(Party::Broker(*broker), oldest.sent);
            // The sender notices it only when it wakes.
            let due = process.wakes.map(|wakes| wakes.max(timer.deadline));
            timers.push(timer.checked_at(due));
        }
        let in_flight = process.in_flight.values().flatten().flat_map(|request| &request.batches);
        let batches = process.buffer.heads().chain(in_flight.filter(|outgoing| !outgoing.expired));
        timers.extend(batches.map(|outgoing| outgoing.created).min().map(|created| {
            let (kind, limit) =
                (TimerKind::Delivery(me.clone()), self.delivery_timeout(Chance::default()));
            let timer = Countdown::since(created, kind, Setting::DeliveryTimeoutMs, limit);
            if self.is_preoccupied() { timer.checked_at(None) } else { timer }
        }));
        timers.retain(|timer| timer.limit < Duration(u64::MAX));
        timers
    }
}
