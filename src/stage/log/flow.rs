//! The log under steady traffic, whose records are too many for cells: a bar for each partition on
//! one scale, with what a group has yet to commit.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use super::band::Band;
use super::columns::Columns;
use super::leader;
use super::plan::{GAP, Plan, Slot};
use super::sheet::{LEFT, Sheet, Status};
use crate::kafka::{Field, Name, Offset, PartitionId, Subject, words};
use crate::stage::callout::{Bubble, Callout};
use crate::stage::drawing::{Canvas, Drawing, Glyph, Rect, text_width};
use crate::stage::{Room, Scene};
use crate::trace::Snapshot;

const HEADING: i32 = 24;
const TALL: i32 = 40;
const LOW: i32 = 16;

/// What a run shows in one room.
#[derive(Debug)]
pub struct Rows {
    rows: Vec<Row>,
    omitted: usize,
    /// The most offsets that any of them comes to span.
    longest: i64,
    plan: Plan,
}

/// A partition, as one group sees it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Row {
    cluster: usize,
    id: PartitionId,
    group: Option<Name>,
}

impl Row {
    fn committed(&self, now: &Snapshot) -> Option<Offset> {
        let group = self.group.as_ref()?;
        now.committed(group, &self.id).or_else(|| Some(now.share(group, &self.id)?.window.start))
    }

    fn lag(&self, now: &Snapshot) -> Option<i64> {
        Some(now.online(&self.id)?.hw - self.committed(now)?)
    }

    /// The stretches of its bar, each with its class.
    fn parts(&self, scene: Scene) -> [(&'static str, Range<Offset>); 5] {
        let view = scene.after.partition(&self.id);
        let (origin, start, end) = (scene.origin(&self.id), view.log.start, view.log.end);
        let hw = if view.is_online { view.hw.max(start) } else { end };
        let committed =
            self.committed(scene.after).map_or(hw, |at| at.clamp(origin, hw.max(origin)));
        [
            ("cell absent", origin..start.min(committed)),
            ("cell loss", committed..start),
            ("cell", start..committed),
            ("cell open", committed.max(start)..hw),
            ("cell unreplicated", hw..end),
        ]
    }

    /// Returns where an offset stands.
    fn draw_bar(
        &self,
        canvas: &mut Canvas,
        scene: Scene,
        area: Rect,
        longest: i64,
    ) -> impl Fn(Offset) -> i32 + use<> {
        let origin = scene.origin(&self.id);
        let x = move |offset: Offset| {
            let part = ((offset - origin) as f64 / longest as f64).clamp(0.0, 1.0);
            area.x + (part * f64::from(area.width)) as i32
        };
        canvas.path("passed", format!("M{} {}.5h{}", area.x, area.centre().1, area.width));
        for (class, offsets) in self.parts(scene).into_iter().filter(|(_, own)| !own.is_empty()) {
            let (x, width) = (x(offsets.start), (x(offsets.end) - x(offsets.start)).max(2));
            canvas.group(class, |canvas| {
                canvas.rounded("body", Rect { x, width, ..area }, 2.min(width / 3))
            });
        }
        x
    }
}

/// Every row that the run could have, the most needed first.
fn ranked(scene: Scene) -> Vec<Row> {
    let mut rows = Vec::new();
    for scene in scene.every_cluster() {
        for id in scene.partitions() {
            let row = |group| Row { cluster: scene.cluster, id: id.clone(), group };
            let groups = scene.last().groups.keys().map(|group| row(Some(group.clone())));
            let read = Vec::from_iter(
                groups.filter(|row| scene.states().any(|now| row.committed(now).is_some())),
            );
            rows.extend(read.is_empty().then(|| row(None)));
            rows.extend(read);
        }
    }
    let pointers = scene.run.steps.iter().filter_map(|step| step.pointer.as_ref());
    let pointed = Vec::from_iter(pointers.filter_map(|it| it.target.subject.partition()));
    rows.sort_by_cached_key(|row| {
        let lags = scene.in_cluster(row.cluster).states().filter_map(|now| row.lag(now));
        Reverse((pointed.contains(&&row.id), lags.max()))
    });
    rows
}

fn longest(scene: Scene, rows: &[Row]) -> i64 {
    let span = |row: &Row| {
        let steps = scene.in_cluster(row.cluster).every_step();
        steps.map(|step| step.after.partition(&row.id).log.end - step.origin(&row.id)).max()
    };
    rows.iter().filter_map(span).fold(1, i64::max)
}

impl Rows {
    fn new(scene: Scene, room: Room) -> Rows {
        let bubbles =
            scene.every_step().map(|step| Bubble::new(&step.callout(), room.width).height);
        let below = 8 + bubbles.max().unwrap_or(0);
        let (mut rows, space) = (ranked(scene), room.height - below - HEADING);
        let all = rows.len();
        let height = if all as i32 * (TALL + GAP) <= space { TALL } else { LOW };
        let fitting = (space / (height + GAP)).max(2) as usize;
        rows.truncate(if all > fitting { fitting - 1 } else { all });
        rows.sort();
        let slot = |nth| Slot {
            band: Band::Overview,
            y: HEADING + nth * (height + GAP),
            height,
            depth: 1,
        };
        let count = (rows.len() + usize::from(all > rows.len())) as i32;
        let bottom = slot(count).y;
        let (columns, slots) = (Columns::new(room, &[], None), (0..count).map(slot).collect());
        let plan = Plan { columns, slots, height: bottom + below, foot: bottom + 8 };
        Rows { omitted: all - rows.len(), longest: longest(scene, &rows), rows, plan }
    }
}

pub fn draw(scene: Scene, room: Room, callout: &Callout) -> Drawing {
    let (scene, about) = (scene.in_cluster(0), (scene.has_authors_words, room));
    let all = scene.recall(|memory| &memory.log.flows, about, || Arc::new(Rows::new(scene, room)));
    let mut sheet = Sheet::new(all.plan.columns);
    heading(&mut sheet, scene);
    for (row, slot) in all.rows.iter().zip(&all.plan.slots) {
        draw_row(&mut sheet, scene.in_cluster(row.cluster), row, slot, all.longest);
    }
    if let Some(slot) = all.plan.slots.get(all.rows.len()) {
        let rest = format!("{} more are not drawn.", all.omitted);
        sheet.aside("aside", LEFT, slot, &[&rest]);
        sheet.say(rest);
    }
    leader::finish(sheet, &all.plan, room, callout)
}

/// Each group's whole lag, for as many as there is room.
fn heading(sheet: &mut Sheet, scene: Scene) {
    let mut x = LEFT;
    for scene in scene.every_cluster() {
        for name in scene.last().groups.keys() {
            let lag = scene.after.total_lag(name).map(words::number);
            let lag = lag.map_or("no lag to report".to_owned(), |lag| format!("lag {lag}"));
            let words = format!("group {}: {lag}", scene.short(name, 11, 110));
            if x + text_width(&words, 11) <= sheet.columns.width {
                let area = sheet.write("", (x, 14), &words);
                sheet.spot(scene.whole_of(Subject::Group(name.clone())), area);
                x = area.right() + 18;
            }
            sheet.say(format!("Group {name} has {lag}."));
        }
    }
}

fn draw_row(sheet: &mut Sheet, scene: Scene, row: &Row, slot: &Slot, longest: i64) {
    let (id, view, is_wide) = (&row.id, scene.after.partition(&row.id), sheet.columns.is_wide());
    let consumers = scene.after.consumers.iter();
    let readers = consumers
        .filter(|(_, it)| it.running && it.group == row.group && it.assignment.contains(id));
    let readers = Vec::from_iter(readers.map(|(name, _)| name));
    let status = match (view.is_online, &readers[..], view.leader) {
        (false, ..) => Status::new(Some(Glyph::Cross), "loss", &["offline"]),
        (_, [], Some(leader)) if row.group.is_none() => {
            Status::new(None, "", &[&format!("led by {leader}"), &leader.to_string()])
        }
        (_, [], _) => Status::new(None, "open", &["nobody reads", "nobody"]),
        (_, [only], _) => Status::new(None, "", &[&format!("read by {only}"), only]),
        (_, all, _) => Status::new(None, "", &[&words::count(all.len(), "reader")]),
    };
    let label = sheet.label(scene, &id.to_string(), &status, (slot.y, slot.height));
    let (left, end) =
        (sheet.columns.gutter + 4, sheet.columns.width - if is_wide { 92 } else { 54 });
    let top = if slot.height == TALL { slot.y + 16 } else { slot.y };
    let bar =
        sheet.take(Rect { x: left, y: top, width: end - left, height: slot.y + slot.height - top });
    let x = row.draw_bar(&mut sheet.canvas, scene, bar, longest);
    let amount = |number| if is_wide { words::number(number) } else { words::rough(number) };
    let (lag, length) = (row.lag(scene.after), view.log.end - view.log.start);
    let figure = lag.map_or_else(|| amount(length), |lag| format!("lag {}", amount(lag)));
    let figure = sheet.write(
        if lag > Some(0) { "open" } else { "" },
        (end + 6, bar.centre().1 + 4),
        &figure,
    );

    let (partition, committed) = (Subject::Partition(id.clone()), row.committed(scene.after));
    let of_group = row.group.iter().flat_map(|group| {
        [Subject::GroupPartition, Subject::SharePartition]
            .map(|kind| kind(group.clone(), id.clone()))
    });
    let of_group = Vec::from_iter(of_group);
    let mut boundaries = vec![(partition.clone(), Field::Leo, "end", view.log.end)];
    let commit = of_group.first().cloned().zip(committed);
    boundaries.extend(commit.map(|(subject, at)| (subject, Field::Committed, "committed", at)));
    if view.log.start > scene.origin(id) {
        boundaries.push((partition.clone(), Field::LogStart, "start", view.log.start));
    }
    for (subject, field, word, offset) in boundaries {
        let pole = Rect { x: x(offset) - 1, width: 2, ..bar };
        let flag =
            (slot.height == TALL).then(|| flag(sheet, bar, x(offset), (word, offset))).flatten();
        sheet.spot(scene.field_of(subject, field), flag.unwrap_or(pole));
    }
    for subject in of_group {
        sheet.spot(scene.field_of(subject.clone(), Field::Lag), figure);
        sheet.spot(scene.whole_of(subject), bar);
    }
    sheet.fallback(scene.whole_of(partition), bar);
    sheet.fallback(scene.whole_of(Subject::Topic(id.topic.clone())), label);
    for name in readers {
        sheet.spot(scene.whole_of(Subject::Reader(name.clone(), id.clone())), bar);
        sheet.fallback(scene.whole_of(Subject::Consumer(name.clone())), label);
    }
    let lag = row
        .group
        .as_ref()
        .zip(lag)
        .map(|(group, lag)| format!(", and {group} is {} behind", words::number(lag)));
    sheet.say(format!(
        "{id} has {}{}.",
        words::count(length as usize, "record"),
        lag.unwrap_or_default()
    ));
}

/// Names a boundary above its bar, on whichever side of its pole has room.
fn flag(sheet: &mut Sheet, bar: Rect, x: i32, (word, offset): (&str, Offset)) -> Option<Rect> {
    let forms = [format!("{word} {}", words::offset_within(offset, 13)), word.to_owned()];
    let (words, left) = forms.iter().find_map(|words| {
        let width = text_width(words, 11);
        let is_free = |left: &i32| {
            let area = Rect { x: left - 3, y: bar.y - 14, width: width + 6, height: 12 };
            *left >= bar.x
                && left + width <= sheet.columns.width
                && !sheet.taken.iter().any(|it| it.overlaps(area))
        };
        let sides = if word == "end" { [x + 5, x - width - 3] } else { [x - width - 3, x + 5] };
        Some((words, sides.into_iter().find(is_free)?))
    })?;
    sheet.canvas.path("pole thin", format!("M{x} {}V{}", bar.y - 13, bar.bottom()));
    Some(sheet.write("", (left, bar.y - 4), words))
}

pub fn thumbnail(scene: Scene, width: i32, height: i32) -> Drawing {
    let (mut rows, mut canvas) = (ranked(scene), Canvas::default());
    rows.truncate(3);
    rows.sort();
    let (longest, top) = (longest(scene, &rows), (height + 5 - 17 * rows.len() as i32) / 2);
    for (row, nth) in rows.iter().zip(0..) {
        let area = Rect { x: 2, y: top + 17 * nth, width: width - 4, height: 12 };
        _ = row.draw_bar(&mut canvas, scene.in_cluster(row.cluster), area, longest);
    }
    canvas.finish(width, height, "")
}
