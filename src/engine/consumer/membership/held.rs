//! A Java member whose heartbeats are held up, by themselves or behind another request.

use crate::engine::consumer::Consumer;
use crate::engine::runtime::{Alarm, Context, Exchange, Party};
use crate::kafka::{Api, Time, Traffic};

/// Tries of a request that one hold has kept: when the first left, and when the last times out.
#[derive(Clone, Copy)]
pub(super) struct HeldTries {
    api: Api,
    since: Time,
    until: Time,
}

fn hold_on(cx: &Context, traffic: &Traffic) -> Option<Time> {
    let holds = cx.network.holds().iter().filter(|(hold, _)| hold.covers(traffic));
    holds.map(|(_, since)| *since).min()
}

fn requests(me: &Party, api: Api) -> Traffic {
    Traffic::Requests { client: me.client().cloned(), api: Some(api) }
}

impl Consumer {
    /// When a held heartbeat next times out, if the metadata that it then asks for has news.
    fn next_hang_up(&self, cx: &Context, me: &Party) -> Option<Time> {
        let is_stale = self.process.metadata.image.version != cx.metadata().version;
        if self.is_librdkafka() || !self.is_member() || !is_stale {
            return None;
        }
        let answers = Traffic::Responses { client: me.client().cloned(), api: None };
        let since = hold_on(cx, &answers).or(hold_on(cx, &requests(me, Api::Heartbeat)))?;
        Some(cx.now().next_tick(since, self.request_timeout()))
    }

    /// Whether a hold has begun or ended since it last looked.
    pub fn misjudges_hold(&self, cx: &Context, me: &Party) -> bool {
        self.next_hang_up(cx, me).is_some() != self.process.membership.hangs_up_at.is_some()
    }

    /// A client asks for metadata whenever it loses a connection.
    pub fn time_heartbeats(&mut self, cx: &mut Context) {
        let planned = self.process.membership.hangs_up_at;
        if planned == Some(cx.now()) {
            self.process.metadata.refresh(cx);
        }
        let due = self.next_hang_up(cx, &cx.me);
        if let Some(due) = due.filter(|_| due != planned) {
            cx.after(due - cx.now(), Alarm::Backoff);
        }
        self.process.membership.hangs_up_at = due;
    }

    pub(in crate::engine::consumer) fn note_held_try(&mut self, cx: &Context, held: &Exchange) {
        let api = held.request.api();
        let is_repeated = matches!(api, Api::OffsetCommit | Api::OffsetFetch);
        let Some(hold) = hold_on(cx, &requests(&cx.me, api)).filter(|_| is_repeated) else {
            return;
        };
        let earlier = self.process.membership.held_tries.filter(|it| it.since >= hold);
        let since = earlier.map_or(held.sent, |it| it.since);
        let until = held.sent + self.request_timeout();
        self.process.membership.held_tries = Some(HeldTries { api, since, until });
    }

    /// From when until when tries of a request that is still held have stood before its heartbeats.
    pub fn held_tries(&self, cx: &Context, me: &Party) -> Option<[Time; 2]> {
        // Each poll that lacks an offset asks for one, which the model spares it.
        let asks = self.lacks_offset() && self.is_looping();
        if let Some(since) = hold_on(cx, &requests(me, Api::OffsetFetch)).filter(|_| asks) {
            return Some([since, cx.now()]);
        }
        let HeldTries { api, since, until } = self.process.membership.held_tries?;
        (hold_on(cx, &requests(me, api))? <= since).then_some([since, until.min(cx.now())])
    }
}
