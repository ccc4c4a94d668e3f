//! What a reader has made of each record, in the columns of its log.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::band::Reader;
use super::chip::Chip;
use super::plan::Slot;
use super::sheet::{Sheet, Status, hull};
use super::{Along, clients};
use crate::kafka::{Field, Name, Offset, ShareState, Subject, words};
use crate::stage::drawing::{Glyph, Rect};
use crate::stage::tape::effects::Progress;
use crate::stage::tape::{cells, readers};
use crate::trace::{ClientState, ConsumerView, Fate, Record};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Receipt {
    Received(usize),
    /// It has been handed over, and may yet be processed.
    Waiting,
    Locked,
    Processed(usize),
    /// It was handed over, and its group has moved on without processing it.
    Dropped,
    /// The reader has moved past it, and never got it.
    Skipped,
    /// It cannot be deserialized, and the reader stands before it.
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
            let forms = [
                format!("{value} {word}"),
                format!("{value} ×{times}"),
                word.to_owned(),
                format!("×{times}"),
            ];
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
            Receipt::Processed(..=1) => {
                Chip { id: plain.id, ..Chip::new("done", Some(Glyph::Tick), value) }
            }
            Receipt::Processed(2) => repeated("loss", 2, "twice"),
            Receipt::Processed(times) => repeated("loss", times, &format!("×{times}")),
            Receipt::Dropped => fault(Glyph::Cross, &["not processed", "not done"]),
            Receipt::Skipped => fault(Glyph::Cross, &["skipped"]),
            Receipt::Blocking => Chip { is_dashed: false, ..fault(Glyph::Poison, &["stuck"]) },
        }
    }

    fn words(self) -> String {
        match self {
            Receipt::Received(..=1) => "received".to_owned(),
            Receipt::Received(times) => format!("received {times} times"),
            Receipt::Waiting => "received but not processed".to_owned(),
            Receipt::Locked => "locked".to_owned(),
            Receipt::Processed(..=1) => "processed".to_owned(),
            Receipt::Processed(times) => format!("processed {times} times"),
            Receipt::Dropped => "passed without being processed".to_owned(),
            Receipt::Skipped => "skipped".to_owned(),
            Receipt::Blocking => "cannot be deserialized".to_owned(),
        }
    }
}

/// One reader in one step.
pub struct Reading<'a> {
    along: &'a Along<'a>,
    reader: &'a Reader,
    members: Vec<&'a ConsumerView>,
    progress: Progress<'a>,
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
        Reading {
            along,
            reader,
            members: names.iter().map(|name| &scene.after.consumers[*name]).collect(),
            progress: Progress::of(scene, reader.group.as_ref(), &names, along.id),
            owner: reader.members.iter().find(owns),
        }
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
                    Some(Receipt::Dropped)
                }
                _ if slot.state.is_finished() && !self.reader.processes => {
                    Some(Receipt::Received(received))
                }
                _ => Some(Receipt::Waiting),
            };
        }
        let has_read = self.members.iter().any(|member| member.polls > 0);
        let is_passed = has_read && self.progress.has_passed(record);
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
            (_, 1..) => Some(Receipt::Processed(processed)),
            (1.., _) if !self.reader.processes => Some(Receipt::Received(received)),
            (1.., _) if is_passed && !self.members.iter().any(is_in_hand) => Some(Receipt::Dropped),
            (1.., _) => Some(Receipt::Waiting),
            _ if record.is_marker() || self.along.partition.log.fate(record) == Fate::Aborted => {
                None
            }
            _ if is_passed => Some(Receipt::Skipped),
            _ => (record.payload.poison && self.position() == Some(record.offset))
                .then_some(Receipt::Blocking),
        }
    }

    /// For each column that it has had to do with. That of a run of records is its last one's.
    pub fn receipts(&self) -> Vec<(Range<Offset>, Receipt, Chip)> {
        let Along { scene, id, grid, partition, .. } = self.along;
        let before = || self.reader.members.iter().map(|name| &scene.before.consumers[name]);
        let receipt = |column: Range<Offset>| {
            let record = scene.record_ever_at(id, column.end + -1)?;
            let count = |views: &mut dyn Iterator<Item = &ConsumerView>| {
                views.map(|view| view.times_received(record)).sum::<usize>()
            };
            let is_new = count(&mut self.members.iter().copied()) > count(&mut before());
            let receipt = self.receipt(record)?;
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
        [next..readable, next.max(readable)..partition.hw]
    }

    fn status(&self) -> Status {
        let scene = self.along.scene;
        let Some(name) = self.owner else {
            return Status::new(Some(Glyph::Ring), "open", &["nobody reads", "unread"]);
        };
        let view = &scene.after.consumers[name];
        let history = scene.trace.histories[scene.cluster].clients.get(name);
        match history.and_then(|history| history.state.at(scene.step.end())) {
            Some(ClientState::Crashed) => Status::new(Some(Glyph::Cross), "loss", &["crashed"]),
            _ if !view.running => Status::new(None, "aside", &["not running", "off"]),
            _ if view.stalled => Status::new(Some(Glyph::Paused), "open", &["busy"]),
            _ if self.along.course.story.has_transactions && !view.share => {
                Status::new(None, "", &[&view.isolation.to_string()])
            }
            _ if self.reader.processes && !view.share => {
                Status::new(None, "", &["has processed", "work"])
            }
            _ if view.share => Status::default(),
            _ => Status::new(None, "", &["has received", "got"]),
        }
    }
}

impl Along<'_> {
    pub(super) fn draw_receipts(&self, sheet: &mut Sheet, reader: &Reader, slot: &Slot) {
        let (scene, grid, reading) = (self.scene, &self.grid, Reading::of(self, reader));
        let name = reading.owner.or(reader.group.as_ref()).unwrap_or(&reader.members[0]);
        let label = sheet.label(scene, name, &reading.status(), (slot.y, slot.height));
        let receipts = reading.receipts();
        let area_of = |offsets: &Range<Offset>| grid.area(offsets, slot.y, slot.height);
        let (mut right, mut alike) =
            (sheet.columns.gutter + 8, BTreeMap::<Receipt, BTreeSet<Offset>>::new());
        for (column, receipt, chip) in &receipts {
            let area = sheet.take(area_of(column));
            right = area.right();
            if column.end - column.start > 1 {
                sheet.canvas.group(chip.tone, |canvas| cells::elided(canvas, area, column));
                continue;
            }
            chip.draw(&mut sheet.canvas, area);
            alike.entry(*receipt).or_default().insert(column.start);
            if let Some(group) = reader.group.clone().filter(|_| *receipt == Receipt::Locked) {
                sheet.spot(
                    scene.field_of(
                        Subject::ShareRecord(group, self.id.clone(), column.start),
                        Field::Owner,
                    ),
                    area,
                );
            }
        }
        let mut parts: Vec<_> = alike
            .into_iter()
            .map(|(receipt, offsets)| format!("{} {}", words::offsets(offsets), receipt.words()))
            .collect();
        // Records that it will be handed again keep their chips.
        let [unread, held] =
            reading.ahead(receipts.last().map_or(Offset(0), |(column, ..)| column.end));
        let mut ahead = None;
        for (offsets, draw, word) in [
            (unread, readers::unread as fn(&mut _, _), "unread"),
            (held, readers::held_back, "held back"),
        ] {
            if offsets.start < offsets.end && area_of(&offsets).width > 8 {
                let area = sheet.take(area_of(&offsets));
                draw(&mut sheet.canvas, area);
                (right, ahead) = (area.right(), Some(area));
                parts.push(format!("{} {word}", words::offset_range(offsets)));
            }
        }
        let behind = receipts.first().map(|(column, ..)| column.start).or(reading.position());
        if let Some(end) =
            behind.map(|offset| grid.x(offset) - 6).filter(|end| *end > sheet.columns.gutter + 12)
        {
            sheet.canvas.path(
                "passed",
                format!("M{} {}.5H{end}", sheet.columns.gutter + 4, slot.y + slot.height / 2),
            );
            right = right.max(end + 6);
        }
        let polls = reading.owner.and_then(|name| scene.polls(name));
        let is_empty =
            polls.is_some_and(|polls| polls.records.is_empty() && polls.thrown.is_none());
        let nothing = is_empty
            .then(|| {
                sheet.aside(
                    "now",
                    right + 10,
                    slot,
                    &["poll returns nothing", "gets nothing", "nothing"],
                )
            })
            .flatten();
        parts.extend(is_empty.then(|| "its poll returns nothing".to_owned()));
        sheet.say(format!(
            "{name} in {}: {}.",
            self.id,
            if parts.is_empty() { "nothing received".to_owned() } else { parts.join("; ") }
        ));
        let those = |is_meant: &dyn Fn(Receipt, &Chip) -> bool| {
            hull(
                receipts
                    .iter()
                    .filter(|(_, receipt, chip)| is_meant(*receipt, chip))
                    .map(|(column, ..)| area_of(column)),
            )
        };
        let is_got = |receipt, _: &Chip| !matches!(receipt, Receipt::Skipped | Receipt::Blocking);
        let places = [
            (
                Field::Polled,
                those(&|_, chip| chip.id.is_some()).or(nothing).or(ahead.filter(|_| is_empty)),
            ),
            (Field::Received, those(&is_got).or(nothing)),
            (
                Field::Processed,
                those(&|receipt, _| {
                    matches!(receipt, Receipt::Processed(2..) | Receipt::Dropped | Receipt::Skipped)
                })
                .or(those(&is_got)),
            ),
        ];
        self.spot_reader(sheet, &reading, label, places);
    }

    fn spot_reader(
        &self,
        sheet: &mut Sheet,
        reading: &Reading,
        label: Rect,
        places: [(Field, Option<Rect>); 3],
    ) {
        let scene = self.scene;
        if let Some(name) = reading.owner {
            for (field, area) in places {
                area.into_iter().for_each(|area| {
                    sheet.fallback(scene.field_of(Subject::Consumer(name.clone()), field), area)
                });
            }
            sheet.fallback(scene.whole_of(Subject::Consumer(name.clone())), label);
        }
        reading
            .reader
            .group
            .iter()
            .for_each(|group| sheet.fallback(scene.whole_of(Subject::Group(group.clone())), label));
    }
}
