//! What a reader has made of each record, in the columns of its log.

use std::ops::Range;

use super::band::Reader;
use super::chip::Chip;
use super::sheet::Status;
use super::{Along, clients};
use crate::kafka::settings::{Setting, Settings};
use crate::kafka::{Isolation, Name, Offset, ShareState};
use crate::stage::drawing::Glyph;
use crate::stage::facts;
use crate::stage::tape::effects::Progress;
use crate::trace::{ClientState, ConsumerView, Fate, Record, Sent, Status as Answer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Receipt {
    Received(usize),
    /// It has been handed over, and may yet be processed.
    Waiting,
    Locked,
    Processed(usize),
    /// A share consumer has accepted it by hand.
    Accepted,
    /// It was handed over, and its group has moved on without processing it.
    Dropped,
    /// All that was made of it has been aborted, and its group has moved on.
    Undone,
    /// The reader has moved past it, and never got it.
    Skipped,
    /// It cannot be deserialized, and a poll has thrown at it.
    Blocking,
}

impl Receipt {
    /// `plain` is the record as it was delivered.
    pub fn chip(self, plain: Chip) -> Chip {
        let value = plain.words().to_owned();
        let fault = |glyph, forms: &[&str]| {
            let signed = forms.iter().map(|form| (Some(glyph), (*form).to_owned()));
            let bare = forms.iter().map(|form| (None, (*form).to_owned()));
            let forms = signed.take(1).chain(bare).chain([(Some(glyph), String::new())]).collect();
            Chip { tone: "loss", forms, is_dashed: true, ..Chip::default() }
        };
        let repeated = |tone, times: usize, word: &str| {
            let forms = [format!("{value} ×{times}"), word.to_owned(), format!("×{times}")];
            Chip {
                tone,
                forms: forms.map(|form| (None, form)).into(),
                is_double: true,
                ..plain.clone()
            }
        };
        match self {
            Receipt::Received(..=1) => plain,
            Receipt::Received(times) => repeated(plain.tone, times, &format!("×{times}")),
            Receipt::Waiting => Chip { is_dashed: true, ..plain },
            Receipt::Locked => {
                Chip { id: plain.id, ..Chip::new("open locked", Some(Glyph::Padlock), value) }
            }
            Receipt::Processed(..=1) | Receipt::Accepted => {
                Chip { id: plain.id, ..Chip::new("done", Some(Glyph::Tick), value) }
            }
            Receipt::Processed(2) => repeated("loss", 2, "twice"),
            Receipt::Processed(times) => repeated("loss", times, &format!("×{times}")),
            Receipt::Dropped => fault(Glyph::Cross, &["not processed", "not done"]),
            Receipt::Undone => fault(Glyph::Cross, &["no output", "lost"]),
            Receipt::Skipped => fault(Glyph::Cross, &["skipped"]),
            Receipt::Blocking => Chip { is_dashed: false, ..fault(Glyph::Poison, &["stuck"]) },
        }
    }

    pub fn words(self) -> String {
        match self {
            Receipt::Received(..=1) => "received".to_owned(),
            Receipt::Received(times) => format!("received {times} times"),
            Receipt::Waiting => "received but not processed".to_owned(),
            Receipt::Locked => "locked".to_owned(),
            Receipt::Accepted => "accepted".to_owned(),
            Receipt::Processed(..=1) => "processed".to_owned(),
            Receipt::Processed(times) => format!("processed {times} times"),
            Receipt::Dropped => "passed without being processed".to_owned(),
            Receipt::Undone => "passed with its output aborted".to_owned(),
            Receipt::Skipped => "skipped".to_owned(),
            Receipt::Blocking => "cannot be deserialized".to_owned(),
        }
    }
}

/// One reader in one step.
pub struct Reading<'a> {
    along: &'a Along<'a>,
    pub reader: &'a Reader,
    members: Vec<&'a ConsumerView>,
    progress: Progress<'a>,
    /// Those of a share consumer.
    settings: Option<&'a Settings>,
    /// The member that reads this partition now, or the only one.
    pub owner: Option<&'a Name>,
}

impl<'a> Reading<'a> {
    pub fn of(along: &'a Along<'a>, reader: &'a Reader) -> Reading<'a> {
        let (scene, names) = (along.scene, Vec::from_iter(&reader.members));
        let owns = |name: &&Name| {
            let view = &scene.after.consumers[*name];
            names.len() == 1 || (view.running && view.assignment.contains(along.id))
        };
        // An evicted member goes on believing that it has the partition.
        let is_evicted = |name: &&Name| {
            let group = reader.group.as_ref().and_then(|group| scene.after.groups.get(group));
            group.is_some_and(|group| group.members.iter().all(|member| member.name != **name))
        };
        Reading {
            along,
            reader,
            members: names.iter().map(|name| &scene.after.consumers[*name]).collect(),
            progress: Progress::of(scene, reader.group.as_ref(), &names, along.id),
            settings: scene
                .setup
                .client(names[0])
                .filter(|_| reader.is_share)
                .map(|client| scene.settings_of(client)),
            owner: reader.members.iter().filter(owns).min_by_key(is_evicted),
        }
    }

    /// Its owner, unless that would blame one member for a repeat that took two.
    pub fn name(&self) -> &'a Name {
        let is_named = |_: &&Name| self.status().glyph.is_some() || !self.has_shared_repeat();
        let group = self.reader.group.as_ref();
        self.owner.filter(is_named).or(group).unwrap_or(&self.reader.members[0])
    }

    fn has_shared_repeat(&self) -> bool {
        let Along { scene, id, grid, partition, .. } = self.along;
        let is_shared = |record: &Record| {
            let takers = self.members.iter().filter(|member| member.times_received(record) > 0);
            takers.count() > 1
                && matches!(
                    self.receipt(record),
                    Some(Receipt::Received(2..) | Receipt::Processed(2..))
                )
        };
        let columns = grid.columns_until(partition.log.end);
        self.members.len() > 1
            && columns.filter_map(|column| scene.record_ever_at(id, column.start)).any(is_shared)
    }

    pub fn position(&self) -> Option<Offset> {
        self.along.scene.after.consumers[self.owner?].positions.get(self.along.id).copied()
    }

    fn receipt(&self, record: &Record) -> Option<Receipt> {
        let (scene, id) = (self.along.scene, self.along.id);
        let received: usize = self.members.iter().map(|member| member.times_received(record)).sum();
        let processed: usize =
            self.members.iter().map(|member| member.times_processed(record)).sum();
        if self.reader.is_share {
            let group = self.reader.group.as_ref()?;
            let slot = scene.after.share(group, id)?.window.slot(record.offset);
            let is_done = || {
                scene.after.consumers.values().any(|view| {
                    view.group.as_ref() == Some(group) && view.times_processed(record) > 0
                })
            };
            return match slot.lock {
                _ if processed > 0 => Some(Receipt::Processed(processed)),
                Some((owner, _)) if self.reader.members.contains(&owner) => Some(Receipt::Locked),
                _ if received == 0 => None,
                _ if self.reader.processes
                    && slot.state == ShareState::Acknowledged
                    && !is_done() =>
                {
                    Some(match self.settings.is_some_and(Settings::acknowledges_explicitly) {
                        false => Receipt::Dropped,
                        true if slot.deliveries as usize == received => Receipt::Accepted,
                        // Another member has had it too, and may be the one that accepted it.
                        true => Receipt::Received(received),
                    })
                }
                _ if slot.state.is_finished() && !self.reader.processes => {
                    Some(Receipt::Received(received))
                }
                _ => Some(Receipt::Waiting),
            };
        }
        let has_read = self.members.iter().any(|member| member.polls > 0);
        let has_thrown = self.members.iter().any(|member| member.caller.error.is_some());
        let is_passed = has_read && self.progress.has_passed(record);
        let log = &self.along.partition.log;
        let is_compacted = record.offset >= log.start && log.has_cleaned(record.offset);
        let is_in_hand = |member: &&ConsumerView| {
            member.running
                && member
                    .polled
                    .iter()
                    .rev()
                    .take(500)
                    .any(|own| own.payload.id == record.payload.id)
        };
        match (received, processed) {
            (_, 1..) => Some(Receipt::Processed(processed + self.processed_at_source(record))),
            (1.., _) if is_passed && self.is_undone(record) => Some(Receipt::Undone),
            (1.., _) if !self.reader.processes => Some(Receipt::Received(received)),
            (1.., _) if is_passed && !self.members.iter().any(is_in_hand) => Some(Receipt::Dropped),
            (1.., _) => Some(Receipt::Waiting),
            _ if record.is_marker() || log.fate(record) == Fate::Aborted => None,
            // A value that a later one has replaced is no loss.
            _ if is_compacted && record.payload.value.is_some() => None,
            _ if is_passed => Some(Receipt::Skipped),
            _ => (record.payload.poison && self.position() == Some(record.offset) && has_thrown)
                .then_some(Receipt::Blocking),
        }
    }

    /// How often the group of the same name has processed the original of a mirror's copy.
    fn processed_at_source(&self, copy: &Record) -> usize {
        let Along { scene, view, course, .. } = self.along;
        let (Some((mirror, source)), Some(group)) = (&course.copy_of, &self.reader.group) else {
            return 0;
        };
        let track = &view.cast.courses[*source].track;
        let now = scene.in_cluster(track.cluster).after;
        let Some(lane) = now.mirrors[mirror].partitions.get(&track.id) else { return 0 };
        let Ok(nth) = lane.copies.binary_search_by_key(&copy.offset, |(_, offset)| *offset) else {
            return 0;
        };
        let members = now.consumers.values().filter(|view| view.group.as_ref() == Some(group));
        members.map(|member| member.times_processed(&lane.copies[nth].0)).sum()
    }

    /// Whether its owner's latest poll returned a record of this column.
    pub fn has_polled(&self, column: &Range<Offset>) -> bool {
        let Some(owner) = self.owner else { return false };
        let polled = self.along.scene.after.consumers[owner].polled.iter().rev();
        polled
            .take(clients::LOOK_BACK)
            .any(|record| record.partition == *self.along.id && column.contains(&record.offset))
    }

    fn is_undone(&self, record: &Record) -> bool {
        let now = self.along.scene.after;
        let sent = now
            .producers
            .values()
            .flat_map(|producer| producer.sent.iter().rev().take(clients::LOOK_BACK));
        let is_output = |sent: &&Sent| {
            sent.input.as_ref().is_some_and(|(name, input)| {
                input.payload.id == record.payload.id && self.reader.members.contains(name)
            })
        };
        let is_aborted = |sent: &Sent| match sent.status {
            Answer::Acked(Some(offset)) => now
                .partition(&sent.partition)
                .log
                .at(offset)
                .is_some_and(|output| now.fate(output) == Fate::Aborted),
            _ => false,
        };
        let mut outputs = sent.filter(is_output).peekable();
        outputs.peek().is_some() && outputs.all(is_aborted)
    }

    /// Whether it took up this partition during the run, and beyond records that nobody handed it.
    pub fn began_late(&self) -> bool {
        let Along { scene, id, partition, .. } = self.along;
        let first = &scene.trace.clusters[scene.cluster][0];
        !self.reader.is_share
            && self.position().is_some()
            && self.progress.began > partition.log.start
            && self
                .reader
                .members
                .iter()
                .all(|name| !first.consumers[name].positions.contains_key(*id))
            && self.members.iter().all(|view| {
                view.first_received(id, partition.topic_id)
                    .is_none_or(|first| first >= self.progress.began)
            })
            && self.reader.group.as_ref().is_none_or(|group| {
                self.along.course.copy_of.is_none() && first.committed(group, id).is_none()
            })
    }

    /// For each column that it has had to do with. A run of records goes by those at its ends.
    pub fn receipts(&self) -> Vec<(Range<Offset>, Receipt, Chip)> {
        let Along { scene, id, grid, partition, .. } = self.along;
        let before = || self.reader.members.iter().map(|name| &scene.before.consumers[name]);
        let receipt = |column: Range<Offset>| {
            let mut ends = [column.end + -1, column.start]
                .into_iter()
                .filter_map(|offset| scene.record_ever_at(id, offset));
            let (record, receipt) =
                ends.find_map(|record| Some((record, self.receipt(record)?)))?;
            let count = |views: &mut dyn Iterator<Item = &ConsumerView>| {
                views.map(|view| view.times_received(record)).sum::<usize>()
            };
            let is_new = count(&mut self.members.iter().copied()) > count(&mut before());

            Some((column, receipt, receipt.chip(clients::delivered(*scene, record, is_new))))
        };
        grid.columns_until(partition.log.end).filter_map(receipt).collect()
    }

    /// What a poll could return from `from` on, and what the LSO keeps from it.
    pub fn ahead(&self, from: Offset) -> [Range<Offset>; 2] {
        let partition = self.along.partition;
        let view = self.owner.map(|name| &self.along.scene.after.consumers[name]);
        let Some((position, view)) = self.position().zip(view).filter(|_| partition.is_online)
        else {
            return [from..from, from..from];
        };
        let (next, readable) =
            (position.max(partition.log.start).max(from), partition.readable_end(view.isolation));
        let is_hidden = |offset: &Offset| {
            partition.log.at(*offset).is_some_and(|record| {
                record.is_marker()
                    || (view.isolation == Isolation::ReadCommitted
                        && partition.log.fate(record) == Fate::Aborted)
            })
        };
        // No poll returns a marker, so none begins or ends what is unread.
        let leading = next.until(readable).take(clients::LOOK_BACK).take_while(is_hidden).count();
        let first = next + leading as i64;
        let trailing = first.until(readable).rev().take(clients::LOOK_BACK).take_while(is_hidden);
        [first..readable + -(trailing.count() as i64), next.max(readable)..partition.hw]
    }

    pub fn status(&self) -> Status {
        let scene = self.along.scene;
        let Some(name) = self.owner else {
            return Status::new(Some(Glyph::Ring), "open", &["nobody reads", "unread"]);
        };
        let view = &scene.after.consumers[name];
        match clients::state_of(scene, name) {
            Some(ClientState::Crashed) => Status::new(Some(Glyph::Cross), "loss", &["crashed"]),
            _ if !view.running => Status::new(None, "aside", &["not running", "off"]),
            _ if view.stalled => Status::new(Some(Glyph::Paused), "open", &["busy"]),
            _ if !view.share
                && view.assignment.contains(self.along.id)
                && view.polls > 0
                && self.position().is_none()
                && self.along.partition.exists() =>
            {
                Status::new(Some(Glyph::Paused), "open", &["has no position", "waits"])
            }
            _ if !self.along.partition.exists() => Status::default(),
            _ if !view.share
                && view.group.is_some()
                && !view.assignment.contains(self.along.id) =>
            {
                Status::new(Some(Glyph::Ring), "open", &["not assigned", "not its"])
            }
            _ if self.along.view.cast.has_transactions()
                && !view.share
                && !self.along.view.scene.run.is_basic =>
            {
                let reach = facts::clients::reach(view.isolation);
                Status::new(None, "", &[&view.isolation.to_string(), reach])
            }
            _ if self.reader.processes && !view.share => {
                Status::new(None, "", &["has processed", "processed", "handled"])
            }
            _ if view.share => {
                let most = self.settings.and_then(|own| own.written(Setting::MaxPollRecords.key()));
                most.map_or_else(Status::default, |most| {
                    let setting = format!("{}={most}", Setting::MaxPollRecords);
                    Status::new(None, "", &[&setting, &format!("asks for {most}")])
                })
            }
            _ => Status::new(None, "", &["has received", "received"]),
        }
    }
}
