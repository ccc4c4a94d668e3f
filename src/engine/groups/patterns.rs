//! The patterns that a coordinator resolves for its members, after `maybeUpdateRegularExpressions`.
//!
//! A deleted topic leaves the assignment at once. It stays among a pattern's matches until they are
//! resolved again, which raises the group's epoch a second time.

use super::consumer::ConsumerGroup;
use crate::engine::runtime::{Alarm, Cause, Context, Lean};
use crate::kafka::{Duration, Name, Time};
use crate::trace::event::RebalanceReason;

/// The internal `group.consumer.regex.refresh.interval.ms`.
const REFRESH_INTERVAL: Duration = Duration::seconds(600);

fn next_refresh(cx: &Context) -> Time {
    let usual = cx.now().next_tick(Time(0), REFRESH_INTERVAL);
    match cx.chance.of(Cause::PatternRefresh) {
        Some(Lean::Early) => usual.min(cx.now() + Duration(REFRESH_INTERVAL.0 / 2)),
        None => usual,
        Some(Lean::Late) => cx.now() + REFRESH_INTERVAL,
    }
}

impl ConsumerGroup {
    fn has_pattern_for(&self, topic: &Name) -> bool {
        let mut requests = self.members.values().map(|member| &member.join_request);
        requests.any(|it| it.has_pattern && it.subscription.topics.contains(topic))
    }

    /// Any new topic has the patterns resolved at the next heartbeat.
    pub(super) fn note_topics(&mut self, cx: &mut Context, deleted: &[&Name], has_new: bool) {
        for topic in deleted {
            if self.has_pattern_for(topic) {
                let (topics, _) = self.stale_matches.get_or_insert_with(|| {
                    let due = next_refresh(cx);
                    cx.after(due - cx.now(), Alarm::PatternRefresh(self.name.clone()));
                    (Vec::new(), due)
                });
                topics.push(Name::clone(topic));
            }
        }
        if let Some((_, due)) = self.stale_matches.as_mut().filter(|_| has_new) {
            *due = cx.now();
        }
    }

    pub(super) fn must_resolve_patterns(&self, cx: &Context) -> bool {
        self.stale_matches.as_ref().is_some_and(|(_, due)| *due <= cx.now())
    }

    pub(super) fn resolve_patterns(&mut self, cx: &mut Context) {
        let Some((topics, _)) = self.stale_matches.take_if(|(_, due)| *due <= cx.now()) else {
            return;
        };
        if topics.iter().any(|it| cx.metadata().topic_id(it) == 0 && self.has_pattern_for(it)) {
            self.raise_epoch(cx, RebalanceReason::MatchesChanged);
        }
    }
}
