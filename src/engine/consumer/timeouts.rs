//! When a consumer gives up on a request, a commit or a close.

use std::rc::Rc;

use super::Consumer;
use crate::engine::client::Phase;
use crate::engine::runtime::{Actor, Alarm, Context, Countdown, Exchange, Party};
use crate::kafka::settings::Setting;
use crate::kafka::{Api, Duration, Exception, Method};
use crate::trace::TimerKind;
use crate::trace::event::{ClientEvent, Insight};

/// How long `close()` goes on trying at most.
pub const CLOSE_TIMEOUT: Duration = Duration::seconds(30);

/// How much longer than a rebalance a join may take.
const JOIN_LAPSE: Duration = Duration::seconds(5);

impl Consumer {
    pub fn request_timeout(&self) -> Duration {
        let is_java = !self.is_librdkafka();
        self.app.settings.duration(if is_java {
            Setting::RequestTimeoutMs
        } else {
            Setting::SocketTimeoutMs
        })
    }

    fn timeout_of(&self, api: Api) -> Duration {
        let usual = self.request_timeout();
        let rebalance = self.app.settings.duration(Setting::MaxPollIntervalMs);
        if api == Api::JoinGroup { usual.max(Duration(rebalance.0 + JOIN_LAPSE.0)) } else { usual }
    }

    pub(super) fn watch_request(&mut self, cx: &mut Context, exchange: Rc<Exchange>) {
        self.note_held_try(cx, &exchange);
        if !cx.is_muted() {
            let limit = self.timeout_of(exchange.request.api()).max(Duration(1));
            cx.after(
                (exchange.sent + limit).max(cx.now()) - cx.now(),
                Alarm::RequestTimeout(exchange),
            );
        }
    }

    pub(super) fn on_request_timeout(&mut self, cx: &mut Context, exchange: &Exchange) {
        if cx.network.is_open(exchange) && cx.network.keeps(exchange) {
            let api = exchange.request.api();
            cx.tell(ClientEvent::RequestTimesOut(api, self.timeout_of(api)));
            cx.hang_up(exchange.to.clone());
            self.on_disconnect(cx, &exchange.to);
        }
    }

    /// How long it stays inside the call that it has just begun.
    pub(super) fn watch_call(&self, cx: &mut Context) {
        if let Some(timer) = self.call_timer(&cx.me) {
            cx.after(timer.limit, Alarm::CallTimeout);
        }
    }

    pub(super) fn call_timer(&self, me: &Party) -> Option<Countdown> {
        let (method, since, setting) = match (self.app.blocked, self.process.closes_since) {
            (Some((method, since)), _) if self.is_librdkafka() => {
                (method, since, Setting::SessionTimeoutMs)
            }
            (None, since) if self.is_librdkafka() => {
                (Method::Close, since?, Setting::SessionTimeoutMs)
            }
            (Some((method, since)), _) => (method, since, Setting::DefaultApiTimeoutMs),
            (None, since) => (Method::Close, since?, Setting::RequestTimeoutMs),
        };
        let limit = self.app.settings.duration(setting);
        let limit = if method == Method::Close && !self.is_librdkafka() {
            limit.min(CLOSE_TIMEOUT)
        } else {
            limit
        };
        Some(Countdown::since(since, TimerKind::BlockedCall(me.clone(), method), setting, limit))
    }

    pub(super) fn on_call_timeout(&mut self, cx: &mut Context) {
        let Some(timer) = self.call_timer(&cx.me).filter(|timer| timer.deadline <= cx.now()) else {
            return;
        };
        cx.fire(timer.kind);
        let Some((method, _)) = self.app.blocked.take() else {
            cx.tell(ClientEvent::GivesUp(Method::Close, timer.limit));
            self.leave_in_haste(cx);
            self.app.phase = Phase::Stopped;
            return;
        };
        self.process.committing = None;
        if self.is_librdkafka() {
            return self.app.throw(
                cx,
                ClientEvent::GivesUp(method, timer.limit),
                Exception::WaitCoord,
            );
        }
        cx.network.gave_up.insert(cx.me.clone(), cx.now());
        self.app.caller.error = Some(Exception::Timeout);
        cx.tell_caller(ClientEvent::GivesUp(method, timer.limit), Insight::ThrowsTimeout);
    }
}
