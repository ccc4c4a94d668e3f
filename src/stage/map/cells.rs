//! The last records of one replica, as small cells or as pips.

use super::board::{rect, union};
use super::pen::{Align, Font, Pen};
use crate::kafka::words;
use crate::kafka::{Aspect, BrokerId, Field, Offset, PartitionId, Subject, Target};
use crate::stage::Scene;
use crate::stage::drawing::{Canvas, Piece, Place, Rect, fit};
use crate::stage::tape::cells::{self, Absence, Cell};
use crate::trace::{Log, Record};

/// No box has room for more.
const MOST_CELLS: i64 = 16;

#[derive(Clone, Copy)]
pub struct Replica<'a> {
    pub scene: Scene<'a>,
    pub id: &'a PartitionId,
    pub broker: BrokerId,
}

/// What stands at one offset.
pub enum Slot {
    Record(Cell),
    Gone(Absence),
    Empty,
}

impl<'a> Replica<'a> {
    pub fn log(self) -> Option<&'a Log> {
        self.scene.after.partition(self.id).replica(self.broker)?.log.as_ref()
    }

    pub fn subject(self) -> Subject {
        Subject::Replica(self.id.clone(), self.broker)
    }

    /// The first two of the records that it dropped in this step, and has not got again.
    fn lost(self) -> Vec<&'a Record> {
        let Some(log) = self.log() else { return Vec::new() };
        let before = self.scene.before.partition(self.id);
        let is_same_topic = before.topic_id == self.scene.after.partition(self.id).topic_id;
        let old = before.replica(self.broker).and_then(|replica| replica.log.as_ref());
        let known = old.filter(|_| is_same_topic).map_or(0, |old| old.discarded.len());
        let last = (log.end + -MOST_CELLS).max(log.start).until(log.end);
        let kept = Vec::from_iter(last.filter_map(|at| Some(log.at(at)?.payload.serial)));
        let dropped = (known..log.discarded.len()).map(|nth| &*log.discarded[nth]);
        dropped.filter(|record| !kept.contains(&record.payload.serial)).take(2).collect()
    }

    /// The last `count` offsets of the longest replica, so that those of all replicas line up. What
    /// it has just lost follows its end. They begin earlier for a record that is pointed at.
    pub fn slots(self, count: usize, target: Option<&Target>) -> Vec<(Offset, Slot)> {
        let (view, count) = (self.scene.after.partition(self.id), count as i64);
        let Some(log) = self.log().filter(|log| log.steady_from.is_none()) else {
            return Vec::new();
        };
        let mut lost = self.lost();
        lost.truncate((count as usize - 1).max(1));
        let own_end = log.end + lost.len() as i64;
        let end = view.replicas.iter().map(|replica| replica.end()).fold(own_end, Offset::max);
        let pointed = target.filter(|target| target.subject.partition() == Some(self.id));
        let pointed = pointed.and_then(|target| match (&target.subject, target.aspect) {
            (Subject::Record(_, offset) | Subject::ShareRecord(_, _, offset), _) => Some(*offset),
            (_, Aspect::Record(offset)) => Some(offset),
            _ => None,
        });
        let first = (end + -count).min(pointed.unwrap_or(end)).max(Offset(0));
        // The leader keeps a share group's states.
        let mut shares =
            self.scene.after.shares.iter().filter(|_| view.leader == Some(self.broker));
        let window = shares.find(|((_, id), _)| id == self.id).map(|(_, share)| &share.window);
        let slot = |offset: Offset| match log.at(offset) {
            _ if offset < log.local_start => Slot::Gone(Absence::Deleted),
            Some(record) => {
                // The leader's high watermark says nothing of a record that the leader lacks.
                let leaders = view.log.at(offset).filter(|_| view.is_online);
                let differs = leaders.is_some_and(|other| other.payload.id != record.payload.id);
                let unreplicated = offset >= view.hw || differs;
                let cell = Cell { unreplicated, ..Cell::in_log(record, log) };
                Slot::Record(match window.filter(|window| offset < window.end && !cell.is_marker) {
                    Some(window) => cell.in_share_state(window.slot(offset).state),
                    None => cell,
                })
            }
            None if offset < log.end => Slot::Gone(Absence::Compacted),
            None => match lost.get((offset - log.end) as usize) {
                Some(record) => Slot::Record(Cell::of(record, log.fate(record)).lost()),
                None => Slot::Empty,
            },
        };
        first.until(first + count).map(|offset| (offset, slot(offset))).collect()
    }

    /// One cell in each of these places, which are in reading order.
    pub fn draw_cells(self, pen: &mut Pen, places: &[Rect], target: Option<&Target>) {
        let Some((log, first)) = self.log().zip(places.first()) else { return };
        if log.steady_from.is_some() {
            let row = places.iter().filter(|place| place.y == first.y).copied().fold(*first, union);
            return self.draw_length(pen, log, row);
        }
        let slots = self.slots(places.len(), target);
        let mut filled = *first;
        for ((offset, slot), area) in slots.iter().zip(places) {
            match slot {
                Slot::Record(cell) => draw(&mut pen.canvas, cell, *area),
                Slot::Gone(why) => {
                    cells::absent(&mut pen.canvas, *area, &(*offset..*offset + 1), *why)
                }
                Slot::Empty => {}
            }
            if !matches!(slot, Slot::Empty) {
                pen.ink.push(*area);
                filled = union(filled, *area);
            }
            let own = if let Slot::Record(cell) = slot { cell.offset } else { *offset };
            self.record_spots(pen, own, *area);
        }
        if matches!(slots[0].1, Slot::Empty) {
            let words = if log.end.0 == 0 {
                "empty".to_owned()
            } else {
                format!("ends at {}", words::offset_within(log.end, 6))
            };
            let at = (first.x + 4, first.centre().1 + 4);
            filled = pen.text(Font::Aside, at, Align::Start, &words);
        }
        self.log_spots(pen, filled);
        let view = self.scene.after.partition(self.id);
        for (field, boundary) in [(Field::Hw, view.hw), (Field::Lso, view.lso)] {
            let before = slots.iter().zip(places).find(|((offset, _), _)| *offset + 1 == boundary);
            if let Some((_, area)) = before.filter(|_| self.speaks_for_partition()) {
                let target =
                    self.scene.target(Subject::Partition(self.id.clone()), Aspect::Field(field));
                let place = match places.get(1).is_some_and(|second| second.x == first.x) {
                    true => (area.right(), area.bottom() + 1),
                    false => (area.right() + 2, area.bottom()),
                };
                pen.canvas.spot(target, Place::On(place));
            }
        }
    }

    /// Steady records are one bar, with their number.
    fn draw_length(self, pen: &mut Pen, log: &Log, area: Rect) {
        let count = log.count_all(log.start);
        let forms = [
            words::count(count, "record"),
            format!("{} rec.", words::number(count as i64)),
            format!("{} rec.", words::rough(count as i64)),
            words::rough(count as i64),
        ];
        let fitting = forms.into_iter().find(|form| Font::Small.width(form) <= area.width - 4);
        pen.group("cell", |pen| {
            pen.canvas.rect("body", area);
            let (x, y) = area.centre();
            pen.text(Font::Small, (x, y + 4), Align::Middle, &fitting.unwrap_or_default());
        });
        pen.ink.push(area);
        self.log_spots(pen, area);
    }

    /// Beneath the cells in these places.
    pub fn draw_offsets(self, pen: &mut Pen, places: &[Rect], target: Option<&Target>) {
        for ((offset, slot), area) in self.slots(places.len(), target).into_iter().zip(places) {
            let offset = match slot {
                Slot::Record(cell) => cell.offset,
                Slot::Gone(_) => offset,
                Slot::Empty => continue,
            };
            let words = words::offset_within(offset, 6);
            if Font::Mono.width(&words) <= area.width + 2 {
                pen.text(Font::Mono, (area.centre().0, area.bottom() + 15), Align::Middle, &words);
            }
        }
    }

    /// A pip for each of its last records, and how many there are.
    pub fn draw_pips(self, pen: &mut Pen, (x, y): (i32, i32), width: i32) {
        let Some(log) = self.log() else { return };
        let all = log.count_all(log.start);
        let count = (all.min(8) as i32).min(width / 7);
        let mut area = rect(x, y - 9, 7 * count - 2, 10);
        if count > 0 {
            pen.canvas.path("pips", format!("M{x} {}h{}", y - 4, area.width));
            pen.ink.push(area);
        }
        let words = match all {
            0 => "empty".to_owned(),
            // A bare number would be taken for its last offset.
            all if log.start.0 > 0 && all > count as usize => {
                format!("×{}", words::rough(all as i64))
            }
            10_000.. => words::rough(all as i64),
            all if all > count as usize => all.to_string(),
            _ => String::new(),
        };
        if let Some(words) = fit(&words, 11, 40).filter(|words| !words.is_empty()) {
            let gap = if count > 0 { 7 * count + 2 } else { 0 };
            let text = pen.text(Font::Aside, (x + gap, y), Align::Start, &words);
            area = if count > 0 { union(area, text) } else { text };
        }
        self.log_spots(pen, area);
    }

    /// The leader does or, while there is none, the first replica.
    pub fn speaks_for_partition(self) -> bool {
        let view = self.scene.after.partition(self.id);
        view.leader.or(view.replicas.first().map(|first| first.broker)) == Some(self.broker)
    }

    fn record_spots(self, pen: &mut Pen, offset: Offset, area: Rect) {
        let (cluster, id) = (self.scene.cluster, self.id);
        pen.spot(cluster, self.subject(), Aspect::Record(offset), area);
        if self.speaks_for_partition() {
            pen.spot(cluster, Subject::Record(id.clone(), offset), Aspect::Whole, area);
            for (group, _) in self.scene.after.shares.keys().filter(|(_, own)| own == id) {
                let subject = Subject::ShareRecord(group.clone(), id.clone(), offset);
                pen.spot(cluster, subject, Aspect::Whole, area);
            }
        }
    }

    fn log_spots(self, pen: &mut Pen, area: Rect) {
        for field in
            [Field::Leo, Field::Values, Field::Offsets, Field::LogStart, Field::Hw, Field::Lso]
        {
            let (cluster, aspect) = (self.scene.cluster, Aspect::Field(field));
            pen.spare_spot(cluster, self.subject(), aspect, area);
            if self.speaks_for_partition() {
                pen.spare_spot(cluster, Subject::Partition(self.id.clone()), aspect, area);
            }
        }
    }

    /// `area` is all that shows it, and `role` is its role's sign.
    pub fn spots(self, pen: &mut Pen, area: Rect, role: Rect) {
        let (cluster, id) = (self.scene.cluster, self.id);
        pen.spot(cluster, self.subject(), Aspect::Whole, area);
        if self.speaks_for_partition() {
            pen.spot(cluster, Subject::Partition(id.clone()), Aspect::Whole, area);
            pen.spot(cluster, Subject::Topic(id.topic.clone()), Aspect::Whole, area);
            for field in [Field::Leader, Field::LeaderEpoch] {
                pen.spot(cluster, Subject::Partition(id.clone()), Aspect::Field(field), role);
            }
        }
        let view = self.scene.after.partition(id);
        if view.elr.contains(&self.broker) {
            pen.spot(cluster, Subject::Partition(id.clone()), Aspect::Field(Field::Elr), role);
        }
        // The news of an ISR is who has left it or come back.
        let was_in = self.scene.before.partition(id).isr.contains(&self.broker);
        if was_in != view.isr.contains(&self.broker) {
            pen.spot(cluster, Subject::Partition(id.clone()), Aspect::Field(Field::Isr), role);
        }
    }
}

/// As on the tape, but with its value where the tape has its offset.
pub fn draw(canvas: &mut Canvas, cell: &Cell, area: Rect) {
    let Rect { x, y, width, height } = area;
    let marker = if cell.is_marker { " marker" } else { "" };
    let dashed = if cell.unreplicated { " unreplicated" } else { "" };
    canvas.group(&format!("cell {}{marker}{dashed}", cell.tone), |canvas| {
        match cell.is_marker {
            true => canvas
                .path("body", format!("M{x}.5 {y}.5h{}v{}l-5 5H{x}.5z", width - 1, height - 6)),
            false => canvas.rect("body", area),
        }
        if cell.is_lost {
            canvas.path(
                "slash",
                format!("M{} {}l{} {}", x + 2, y + height - 2, width - 4, 4 - height),
            );
        }
        if cell.is_duplicate {
            canvas.rounded("inner", area.grown(-2), 2);
        }
        let glyph = cell.glyph.filter(|_| !cell.is_duplicate || !cell.tone.is_empty());
        // A marker's cut corner and its word say enough.
        let is_crowded = (width - 15..width - 2).contains(&Font::Small.width(&cell.value));
        let glyph = glyph.filter(|_| !(cell.is_marker && is_crowded));
        let indent = if glyph.is_some() { 13 } else { 0 };
        let value = fit(&cell.value, 11, width - 3 - indent);
        let value = value.filter(|value| !cell.is_marker || *value == cell.value);
        let (middle, baseline) = (x + (width + indent) / 2, y + height / 2 + 4);
        if let Some(glyph) = glyph.filter(|_| height >= 14 && width >= 14) {
            let left = value
                .as_ref()
                .map_or(x + width / 2 - 6, |value| middle - Font::Small.width(value) / 2 - 13);
            canvas.glyph(glyph, (left, baseline - 10));
        }
        let initial = || cell.value.chars().next().filter(|_| glyph.is_none() && width >= 24);
        let value = value.or_else(|| initial().map(|letter| format!("{letter}…")));
        value.into_iter().for_each(|value| canvas.text("small middle", (middle, baseline), value));
    });
    cell.id.into_iter().for_each(|id| canvas.identify(Piece::Record(id)));
}
