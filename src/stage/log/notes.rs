//! Lines of words about a partition: who leads it, why it was cut, and what limits it.

use super::lines::{Line, Phrase};
use super::{Along, course};
use crate::kafka::settings::Setting;
use crate::kafka::{Api, Aspect, Field, Subject, words};
use crate::stage::drawing::Glyph;
use crate::stage::tape::partition::broker_set;
use crate::trace::message::{Body, RequestContent, ResponseContent};
use crate::trace::{PartitionView, Party, Timer, TimerKind};

impl Along<'_> {
    pub(super) fn heading(&self) -> Line {
        let (view, old) = (self.partition, self.scene.before.partition(self.id));
        let subject = Subject::Partition(self.id.clone());
        let phrase = |has_changed: bool, words: String, field| {
            Phrase::new(if has_changed { "now" } else { "" }, None, words)
                .about([self.scene.field_of(subject.clone(), field)])
        };
        let least =
            if view.min_isr > 1 { format!(", min {}", view.min_isr) } else { String::new() };
        let mut isr = phrase(
            old.isr != view.isr,
            format!("ISR {}{least}", broker_set(&view.isr)),
            Field::Isr,
        );
        isr.tone = if view.isr.len() < view.min_isr { "loss" } else { isr.tone };
        let leader = match view.leader {
            None => Some(Phrase {
                glyph: Some(Glyph::Cross),
                tone: "loss",
                ..phrase(false, "no leader".to_owned(), Field::Leader)
            }),
            Some(leader) if !self.has_row_of(leader) && !self.view.slots.is_empty() => {
                Some(phrase(old.leader != view.leader, format!("{leader} leads"), Field::Leader))
            }
            Some(_) => None,
        };
        let replicas = |view: &PartitionView| {
            Vec::from_iter(view.replicas.iter().map(|replica| replica.broker))
        };
        let phrases = [
            leader,
            // A wide picture has room to say so in that replica's row.
            view.replicas
                .first()
                .filter(|_| self.course.prefers_leader && !self.view.columns.is_wide())
                .map(|first| Phrase::new("held", None, format!("prefers {}", first.broker))),
            Some(isr),
            (!view.elr.is_empty()).then(|| {
                phrase(old.elr != view.elr, format!("ELR {}", broker_set(&view.elr)), Field::Elr)
            }),
            Some(phrase(
                old.leader_epoch != view.leader_epoch,
                format!("leader epoch {}", view.leader_epoch),
                Field::LeaderEpoch,
            )),
            self.course.pointed.contains(&Field::Replicas).then(|| {
                phrase(
                    replicas(old) != replicas(view),
                    format!("replicas {}", broker_set(&replicas(view))),
                    Field::Replicas,
                )
            }),
        ];
        let phrases = match view.exists() {
            true => phrases.into_iter().flatten().collect(),
            false => vec![Phrase::new("aside", None, "does not exist")],
        };
        Line {
            name: Some(self.id.to_string()),
            meter: None,
            targets: vec![self.scene.whole_of(subject)],
            phrases,
        }
    }

    /// The step's first fetch that was answered with the end of an epoch.
    pub(super) fn exchange(&self) -> Option<Line> {
        let (scene, messages) =
            (self.scene, &self.scene.trace.histories[self.scene.cluster].messages);
        messages.between(scene.step.start, scene.step.end()).find_map(|answer| {
            let Body::Response {
                content: ResponseContent::Diverged { partition, epoch, end },
                request,
            } = &answer.body
            else {
                return None;
            };
            let Body::Request { content: RequestContent::ReplicaFetch { last_epoch, .. }, .. } =
                &messages.get(*request).body
            else {
                return None;
            };
            let (Party::Broker(follower), true) = (&answer.to, partition == self.id) else {
                return None;
            };
            answer.fate_at(scene.step.end())?;
            let subjects =
                [Subject::Replica(self.id.clone(), *follower), Subject::Broker(*follower)];
            let phrases = vec![
                Phrase::new(
                    "",
                    None,
                    format!("Fetch: “my last epoch is {}”", last_epoch.unwrap_or(*epoch)),
                ),
                Phrase::new("now", None, format!("{}: “epoch {epoch} ends at {end}”", answer.from))
                    .about(
                        subjects.map(|subject| scene.target(subject, Aspect::Message(Api::Fetch))),
                    ),
            ];
            Some(Line { name: Some(follower.to_string()), phrases, ..Line::default() })
        })
    }

    /// How near the log is to a retention setting.
    pub(super) fn limit(&self, setting: Setting) -> Option<Line> {
        let (scene, log) = (self.scene, &self.partition.log);
        let subjects = [Subject::Partition(self.id.clone()), Subject::Topic(self.id.topic.clone())];
        let targets = subjects.map(|subject| scene.target(subject, Aspect::Timer(setting)));
        let (hundredths, limit, state) = if setting == Setting::RetentionBytes {
            let limit = self.partition.retention_bytes?;
            (
                log.bytes() as u64 * 100 / limit.max(1) as u64,
                words::bytes(limit),
                format!("holds {}", words::bytes(log.bytes())),
            )
        } else {
            let mut timers =
                scene.trace.histories[scene.cluster].timers.running_at(scene.step.end());
            let is_it = |timer: &&Timer| {
                timer.setting == setting && course::is_retention_of(timer, self.id)
            };
            let Some(timer) = timers.find(is_it) else {
                let phrases = vec![
                    Phrase::new("aside", None, setting).about(targets),
                    Phrase::new("aside", None, "nothing to expire").minor(),
                ];
                return Some(Line { meter: Some(0), phrases, ..Line::default() });
            };
            let what = match timer.kind {
                _ if !self.view.columns.is_wide() => "",
                TimerKind::TombstoneRetention(..) => "the tombstone: ",
                TimerKind::RemoteRetention(..) => "oldest copy: ",
                _ => "oldest segment: ",
            };
            let (now, limit) = (scene.after.time, timer.limit.0.max(1));
            match timer.deadline > now {
                true => {
                    let left = timer.deadline - now;
                    (
                        100 - (left.0.saturating_mul(100) / limit).min(100),
                        timer.limit.rounded(),
                        format!("{what}{} left", left.rounded()),
                    )
                }
                false => (
                    100 + (now - timer.deadline).0 * 100 / limit,
                    timer.limit.rounded(),
                    format!("{what}expired"),
                ),
            }
        };
        let phrases = vec![
            Phrase::new("", None, format!("{setting} {limit}")).about(targets),
            Phrase::new("aside", None, state).minor(),
        ];
        Some(Line { meter: Some(hundredths), phrases, ..Line::default() })
    }
}
