//! Which topics a consumer reads just now, and what it makes of one that is missing or forbidden.

use super::Consumer;
use crate::engine::runtime::Alarm;
use crate::engine::runtime::{Context, unmodelled};
use crate::engine::{Cause, Lean};
use crate::kafka::Duration;
use crate::kafka::settings::Setting;
use crate::kafka::{ErrorCode, Exception, Name, PartitionId, Permission, Resource};
use crate::scenario::Selection;
use crate::trace::event::{ConsumerEvent, Insight};

impl Consumer {
    /// The group that it joins. One that assigns itself only commits to its group.
    pub fn joined_group(&self) -> Option<Name> {
        self.group().filter(|_| !matches!(self.selection, Selection::Assigned(_)))
    }

    /// Whether it matches a pattern itself. Under KIP-848, librdkafka leaves that to the broker.
    pub(super) fn matches_pattern(&self) -> bool {
        matches!(self.selection, Selection::Pattern(_))
            && !(self.is_librdkafka() && self.app.settings.uses_consumer_protocol())
    }

    pub(super) fn leaves_pattern_to_broker(&self) -> bool {
        matches!(self.selection, Selection::Pattern(_)) && !self.matches_pattern()
    }

    /// What it tells its group that it subscribes to.
    pub(super) fn subscribed_topics(&self) -> Vec<Name> {
        let is_listed = |topic: &&Name| {
            !self.matches_pattern() || self.process.metadata.image.topic_id(topic) > 0
        };
        self.inbox.topics.iter().filter(is_listed).cloned().collect()
    }

    /// The topics that its questions name. A pattern's ask for all that there are.
    pub(super) fn named_topics(&self) -> &[Name] {
        if matches!(self.selection, Selection::Pattern(_)) { &[] } else { &self.inbox.topics }
    }

    /// Outside a group it takes a topic's partitions once, when it first sees that topic.
    pub(super) fn assign_itself(&mut self, cx: &mut Context) {
        let is_new = |topic: &&Name| self.process.cursors.keys().all(|id| id.topic != **topic);
        let topics: Vec<_> = self.inbox.topics.iter().filter(is_new).cloned().collect();
        let partitions = match &self.selection {
            _ if topics.is_empty() => return,
            Selection::Assigned(partitions) => partitions.clone(),
            _ => self.process.metadata.image.partitions_of(&topics),
        };
        self.assign(cx, &partitions);
    }

    /// Whether a stock client would be fetching a partition that is gone, and so ask about it.
    fn fetches_deleted(&self, cx: &Context, topic: &Name) -> bool {
        let is_gone = |id: &PartitionId| id.topic == *topic && cx.metadata().topic_id(topic) == 0;
        self.is_looping() && !self.lacks_offset() && self.process.cursors.keys().any(is_gone)
    }

    pub(super) fn unanswered_topics(&self, cx: &Context) -> Vec<Name> {
        let asks = |topic: &&Name| {
            let is_known = self.process.metadata.image.topic_id(topic) > 0;
            let has_use = self.joined_group().is_some()
                || self.process.cursors.keys().any(|id| id.topic == **topic);
            cx.metadata().topic_id(topic) == 0
                && has_use
                && (!is_known || self.fetches_deleted(cx, topic))
        };
        self.named_topics().iter().filter(asks).cloned().collect()
    }

    /// Where a question can bring a topic back, it asks at once and not in the next scripted poll.
    pub(super) fn brings_topic_back(&self, cx: &Context) -> bool {
        cx.setup.cluster.creates_topics()
            && !self.is_librdkafka()
            && self.inbox.topics.iter().any(|topic| self.fetches_deleted(cx, topic))
    }

    pub(super) fn report_unknown_topic(&mut self, cx: &mut Context) {
        self.app.caller.response = Some(ErrorCode::UnknownTopicOrPartition);
        self.app.throw(
            cx,
            ConsumerEvent::SubscribesToUnknownTopic,
            Exception::UnknownTopicOrPartition,
        );
    }

    /// librdkafka tells its application of a topic that its periodic refresh no longer finds.
    pub(super) fn on_metadata_timer(&mut self, cx: &mut Context) {
        let known = |own: &Consumer| {
            own.named_topics()
                .iter()
                .filter(|topic| own.process.metadata.image.topic_id(topic) > 0)
                .count()
        };
        let before = known(self);
        self.process.metadata.on_alarm(cx);
        if self.subscribes_by_metadata() && self.is_looping() && known(self) < before {
            self.report_unknown_topic(cx);
        }
    }

    /// Why it may not use its group.
    pub(super) fn group_denial(&self, cx: &Context) -> Option<ErrorCode> {
        let (group, rights) = (self.group()?, cx.rights(&cx.me));
        match self.joined_group() {
            Some(_) => rights.check_group(&group).err(),
            None if self.process.cursors.values().all(|it| it.ready().is_some())
                && !self.process.cursors.is_empty() =>
            {
                None
            }
            None => rights.check(Permission::Describe, Resource::Group, &group).err(),
        }
    }

    /// Whether a denial has ended its application's loop, which may try again.
    pub fn is_denied(&self) -> bool {
        self.process.membership.fatal.is_some_and(Exception::is_denial)
    }

    /// A classic Java member passes over refused heartbeats. Each time that its session is over it looks
    /// for its coordinator again, and throws only if that is refused too.
    fn learns_of_denial(&mut self, cx: &mut Context) -> bool {
        let duration = |setting| self.app.settings.duration(setting);
        let session = duration(Setting::SessionTimeoutMs);
        // It counts from the last heartbeat that got through.
        let is_early = cx.chance.of(Cause::Timer(Setting::SessionTimeoutMs)) == Some(Lean::Early);
        let first = if is_early {
            Duration(session.0.saturating_sub(duration(Setting::HeartbeatIntervalMs).0))
        } else {
            session
        };
        let rights = cx.rights(&cx.me);
        let may_look = self
            .group()
            .is_some_and(|it| rights.check(Permission::Describe, Resource::Group, &it).is_ok());
        let wait = match self.process.looks_again {
            Some(then) if then > cx.now() => return false,
            Some(_) if !may_look => return true,
            Some(_) => session,
            None => first,
        };
        self.process.looks_again = Some(cx.now() + wait);
        cx.after(wait, Alarm::OwnSession);
        false
    }

    /// Java's loop ends with an exception. librdkafka reports each denial once, and keeps trying.
    pub(super) fn heed_denials(&mut self, cx: &mut Context) {
        if !cx.rights(&cx.me).are_limited() {
            return;
        }
        let mut of_group = self.group_denial(cx);
        if of_group.is_none() || !self.is_member() {
            self.process.looks_again = None;
        } else if self.is_librdkafka() || self.app.settings.uses_consumer_protocol() {
            return cx.halt(
                unmodelled("taking a group's ACL from a librdkafka or KIP-848 member")
                    .hint(format!("`stop` or `crash` `{}` first", cx.me)),
            );
        } else if !self.learns_of_denial(cx) {
            of_group = None;
        }
        let refusal = |topic| self.process.metadata.refusal(cx, &self.app.settings, topic);
        let of_topic = self.named_topics().iter().filter_map(refusal).find(|code| code.is_denial());
        let denial =
            if self.is_librdkafka() { of_group.or(of_topic) } else { of_topic.or(of_group) };
        let is_news = std::mem::replace(&mut self.process.denial, denial) != denial;
        let Some(code) = denial.filter(|_| self.is_looping() && (is_news || !self.is_librdkafka()))
        else {
            return;
        };
        (self.app.caller.error, self.app.caller.response) = (Some(code.exception()), Some(code));
        if self.is_librdkafka() {
            return cx.tell_caller(
                ConsumerEvent::IsDenied(code),
                Insight::PollReports(code.exception()),
            );
        }
        cx.tell_caller(ConsumerEvent::IsDenied(code), Insight::PollThrows(code.exception()));
        self.end_loop(cx, code.exception());
    }
}
