//! The boxes of clients and mirrors, and the frames of groups.

use super::actor::{Actor, Part};
use super::board::union;
use super::label;
use super::layout::Frame;
use super::pen::{Align, Font, Pen, Sign};
use super::status::{self, Status};
use crate::kafka::{Aspect, Field, Name, PartitionId, Subject, words};
use crate::stage::Scene;
use crate::stage::drawing::{Glyph, Rect, fit};

/// The fields that a client's last line tells of.
const NEWS: [Field; 10] = [
    Field::Error,
    Field::ErrorKind,
    Field::Response,
    Field::Acked,
    Field::Failed,
    Field::Pending,
    Field::Outcome,
    Field::Polled,
    Field::Received,
    Field::State,
];

pub fn draw(pen: &mut Pen, scene: Scene, actor: &Actor, area: Rect) {
    let pad = if area.width < 90 { 5 } else { 8 };
    let (x, room) = (area.x + pad, area.width - pad - 3);
    let status = status::of(scene, actor, room);
    let mut spots = Vec::new();
    pen.group(status.life.class(), |pen| {
        pen.canvas.rounded("body", area, 10);
        let (first, pitch) = if area.height < 56 { (15, 14) } else { (18, 15) };
        let (y, name) = (area.y + first, scene.short(actor.name(), 12, room - 3));
        pen.text(Font::Name, (x, y), Align::Start, &name);
        let count = (area.height - first - 3) / pitch;
        let news = news_lines(&status, room, count as usize);
        let mut y = y + pitch;
        if count > news.len() as i32 && !status.about.is_empty() {
            let font = if status.is_code { Font::Mono } else { Font::Aside };
            let about = Some(status.about.clone()).filter(|about| font.width(about) <= room + 4);
            let about = about.or_else(|| fit(&status.about, 11, room - 8)).unwrap_or_default();
            spots.push((Field::Assignment, pen.text(font, (x, y), Align::Start, &about)));
            y += pitch + i32::from(area.height >= 56);
        }
        let lines =
            news.iter().zip(0..).map(|(sign, nth)| pen.sign(sign, (x, y + 13 * nth), Align::Start));
        if let Some(all) = lines.reduce(union) {
            spots.extend(NEWS.map(|field| (field, all)));
        }
    });
    for (field, place) in spots {
        actor
            .subject()
            .into_iter()
            .for_each(|own| pen.spot(actor.cluster, own, Aspect::Field(field), place));
    }
    whole_spots(pen, scene, actor, area);
}

/// An exception's name takes a second line where there is one.
fn news_lines(status: &Status, room: i32, most: usize) -> Vec<Sign> {
    let Some(news) = status.news.as_ref().filter(|_| most > 0) else { return Vec::new() };
    if news.width() <= room || most == 1 {
        return vec![news.within(room)];
    }
    let lines = label::broken(&news.words, room - 15);
    let first = Sign { words: lines[0].clone(), ..*news };
    let rest = Sign { words: lines[1..].concat(), glyph: None, ..*news };
    vec![first.within(room), rest.within(room)]
}

/// Its box stands for it in each of its partitions, and for its group if nothing else does.
pub fn whole_spots(pen: &mut Pen, scene: Scene, actor: &Actor, area: Rect) {
    let (cluster, state) = (actor.cluster, scene.in_cluster(actor.cluster).after);
    actor.subject().into_iter().for_each(|own| pen.spot(cluster, own, Aspect::Whole, area));
    match &actor.part {
        Part::Consumer(name) => {
            let view = &state.consumers[name];
            let in_group =
                if view.share { Subject::SharePartition } else { Subject::GroupPartition };
            for id in view.subscription.iter() {
                pen.spot(cluster, Subject::Reader(name.clone(), id.clone()), Aspect::Whole, area);
                let Some(group) = &view.group else { continue };
                let subject = in_group(group.clone(), id.clone());
                match view.assignment.contains(id) {
                    true => pen.spot(cluster, subject, Aspect::Whole, area),
                    false => pen.spare_spot(cluster, subject, Aspect::Whole, area),
                }
            }
            let group = view.group.clone().map(Subject::Group);
            group.into_iter().for_each(|group| pen.spare_spot(cluster, group, Aspect::Whole, area));
        }
        Part::Mirror(name) => {
            for id in state.mirrors[name].partitions.keys() {
                pen.spot(
                    cluster,
                    Subject::MirrorPartition(name.clone(), id.clone()),
                    Aspect::Whole,
                    area,
                );
                for group in &scene.run.setups[cluster].groups {
                    let subject = Subject::Checkpoint(name.clone(), group.name.clone(), id.clone());
                    pen.spare_spot(cluster, subject, Aspect::Whole, area);
                }
            }
        }
        _ => {}
    }
}

pub fn frame(pen: &mut Pen, Frame { cluster, group, area, .. }: &Frame) {
    pen.canvas.rounded("plate", *area, 12);
    pen.spot(*cluster, Subject::Group(group.clone()), Aspect::Whole, *area);
}

pub fn mirror(pen: &mut Pen, scene: Scene, (actor, name): (&Actor, &Name), area: Rect) {
    let (scene, status) = (scene.in_cluster(actor.cluster), status::of(scene, actor, area.width));
    let (mut x, end) = (area.x + 10, area.right() - 10);
    let y = area.y + if area.height < 42 { 15 } else { 18 };
    pen.group(status.life.class(), |pen| {
        pen.canvas.rounded("body", area, 10);
        let own =
            pen.text(Font::Name, (x, y), Align::Start, &scene.short(name, 12, area.width / 2 - 14));
        let mut free = end;
        if let Some(news) = &status.news {
            let sign = pen.sign(&news.within(end - own.right() - 6), (end, y), Align::End);
            for field in [Field::State, Field::Error] {
                pen.spot(actor.cluster, Subject::Mirror(name.clone()), Aspect::Field(field), sign);
            }
            free = sign.x;
        }
        if own.right() + 12 + Font::Aside.width(&status.about) <= free {
            pen.text(Font::Aside, (own.right() + 6, y), Align::Start, &status.about);
        }
        for (sign, subject, aspect) in facts(scene, name).into_iter().filter(|_| area.height >= 34)
        {
            if x + sign.width() <= end + 4 {
                let place = pen.sign(&sign, (x, y + 16), Align::Start);
                pen.spot(actor.cluster, subject, aspect, place);
                x = place.right() + 10;
            }
        }
    });
    whole_spots(pen, scene, actor, area);
}

/// What a mirror's second line says, the weightiest first, each with what it tells of.
pub fn facts(scene: Scene, name: &Name) -> Vec<(Sign, Subject, Aspect)> {
    let (view, mut facts) = (&scene.after.mirrors[name], Vec::new());
    let is_alone = view.partitions.len() == 1;
    let own = |id: &PartitionId| Subject::MirrorPartition(name.clone(), id.clone());
    let skips = view.partitions.iter().filter(|(_, partition)| !partition.skipped.is_empty());
    if let Some((id, first)) = skips.clone().next() {
        let count: usize = skips.map(|(_, partition)| partition.skipped.len()).sum();
        let what = match first.skipped.get_min().zip(first.skipped.get_max()) {
            Some((low, high)) if is_alone && *high - *low + 1 == count as i64 => {
                format!("offset{} {}", if count > 1 { "s" } else { "" }, words::run(*low, *high))
            }
            _ => words::count(count, "record"),
        };
        let sign = Sign::new(Glyph::Cross, "loss", format!("skipped {what}"));
        facts.push((sign, own(id), Aspect::Field(Field::Skipped)));
    }
    if !view.resets.is_empty() {
        let sign = Sign::plain(format!("reset {}", words::count(view.resets.len(), "partition")));
        facts.push((sign, Subject::Mirror(name.clone()), Aspect::Field(Field::Resets)));
    }
    for (id, partition) in view.partitions.iter().take(2) {
        for (group, offset) in partition.checkpoints.iter().take(1).filter(|_| is_alone) {
            let sign = Sign::plain(format!("{} checkpoint {offset}", scene.short(group, 11, 60)));
            facts.push((
                sign,
                Subject::Checkpoint(name.clone(), group.clone(), id.clone()),
                Aspect::Whole,
            ));
        }
        let place = if is_alone {
            "position".to_owned()
        } else {
            format!("{} at", scene.short(id, 11, 80))
        };
        let offsets = [
            (&*place, partition.position, Field::Position),
            ("stored", partition.stored, Field::Stored),
        ];
        for (word, offset, field) in offsets.into_iter().take(if is_alone { 2 } else { 1 }) {
            let sign = offset.map(|offset| Sign::plain(format!("{word} {offset}")));
            facts.extend(sign.map(|sign| (sign, own(id), Aspect::Field(field))));
        }
    }
    facts
}
