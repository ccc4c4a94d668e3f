//! The map without names: each broker's role and last records, between a producer and a consumer.

use super::actor::{Actor, Kind};
use super::board::rect;
use super::cells::{Replica, Slot};
use super::pen::Sign;
use super::roles::{self, Role};
use super::{arrows, services, status, tears};
use crate::kafka::{BrokerId, PartitionId};
use crate::stage::Scene;
use crate::stage::drawing::{Canvas, Drawing, Glyph, Rect};
use crate::stage::tape::cells::{self, Cell};

const WIDTH: i32 = 192;
const HEIGHT: i32 = 52;
const MIDDLE: i32 = HEIGHT / 2;

pub fn draw(scene: Scene) -> Drawing {
    let mut canvas = Canvas::default();
    let mirror =
        scene.every_cluster().find_map(|scene| Some((scene, scene.setup.mirrors().next()?)));
    if let Some((source, (client, route))) = mirror {
        let id = source.focus();
        let copy = id.map(|id| PartitionId {
            topic: source.setup.remote_name(client, &id.topic),
            index: id.index,
        });
        cluster(&mut canvas, source, id, rect(0, 2, 72, 48));
        cluster(&mut canvas, scene.in_cluster(route.target), copy.as_ref(), rect(120, 2, 72, 48));
        let has_skipped = source.after.mirrors[&client.name]
            .partitions
            .values()
            .any(|own| !own.skipped.is_empty());
        if let Some(actor) = Actor::client(scene, &client.name) {
            arrow(&mut canvas, 72, 119, false);
            self::client(
                &mut canvas,
                scene,
                &actor,
                80,
                has_skipped.then(|| Sign::new(Glyph::Cross, "loss", "")),
            );
        }
    } else if scene.setup.cluster.controllers > 1
        && scene.lines().any(|line| line.action.moves_quorum())
    {
        quorum(&mut canvas, scene);
    } else {
        clients(&mut canvas, scene);
    }
    canvas.finish(WIDTH, HEIGHT, "")
}

fn arrow(canvas: &mut Canvas, from: i32, to: i32, is_answer: bool) {
    canvas.group("hop trip", |canvas| {
        arrows::line(canvas, &[(from, MIDDLE), (to, MIDDLE)], is_answer, None)
    });
}

fn clients(canvas: &mut Canvas, scene: Scene) {
    let all = scene.setup.clients.iter().filter_map(|client| Actor::client(scene, &client.name));
    let with_most_news = |kind| {
        let weight =
            |actor: &Actor| status::of(scene, actor, 80).news.map(|news| news.tone == "loss");
        all.clone().filter(|actor| actor.kind() == kind).max_by_key(weight)
    };
    let reader = with_most_news(Kind::Reader);
    let width = if reader.is_some() { 112 } else { 148 };
    cluster(canvas, scene, scene.focus(), rect(40, 2, width, 48));
    if let Some(writer) = with_most_news(Kind::Writer) {
        arrow(canvas, 26, 43, false);
        client(canvas, scene, &writer, 0, None);
    }
    if let Some(reader) = reader {
        arrow(canvas, 148, 165, true);
        let received = scene.after.consumers[&*reader.name()].received.len();
        client(
            canvas,
            scene,
            &reader,
            166,
            (1..100).contains(&received).then(|| Sign::plain(received)),
        );
    }
}

/// With the glyph of its state or else with `otherwise`, which may be a number.
fn client(canvas: &mut Canvas, scene: Scene, actor: &Actor, x: i32, otherwise: Option<Sign>) {
    let status = status::of(scene, actor, 80);
    let news = status.news.filter(|news| news.glyph.is_some_and(|glyph| glyph != Glyph::InSync));
    canvas.rounded("backing", rect(x, MIDDLE - 10, 26, 21), 8);
    canvas.group(status.life.class(), |canvas| {
        canvas.rounded("body", rect(x, MIDDLE - 10, 26, 21), 8);
        match news.or(otherwise) {
            Some(Sign { glyph: Some(glyph), tone, .. }) => {
                canvas.toned_glyph(tone, glyph, (x + 7, MIDDLE - 6))
            }
            Some(sign) => canvas.text("small middle", (x + 13, MIDDLE + 4), sign.words),
            None => {}
        }
    });
}

fn quorum(canvas: &mut Canvas, scene: Scene) {
    let size = scene.after.quorum.size as i32;
    let width = if scene.setup.cluster.broker_count() == 1 { 44 } else { 84 };
    let is_alone = size * 21 > WIDTH - width - 4;
    let left = if is_alone { 0 } else { width + 4 };
    if !is_alone {
        cluster(canvas, scene, scene.focus(), rect(0, 2, width, 48));
    }
    let pitch = ((WIDTH - left) / size).min(34);
    for (id, nth) in scene.setup.controllers().zip(0..) {
        let centre = (left + pitch * nth + pitch / 2, MIDDLE);
        services::seat(
            canvas,
            centre,
            (pitch / 2 - 2).clamp(9, 14),
            id.0,
            &roles::voter(&scene.after.quorum, id),
        );
    }
}

fn cluster(canvas: &mut Canvas, scene: Scene, id: Option<&PartitionId>, plate: Rect) {
    let state = scene.after;
    let mut brokers: Vec<BrokerId> = scene.setup.brokers().collect();
    let role = |broker| id.and_then(|id| Role::of(state, id, broker));
    brokers
        .sort_by_key(|broker| (roles::trouble(state, *broker).is_none(), role(*broker).is_none()));
    brokers.truncate((plate.width as usize / 26).clamp(1, 4));
    brokers.sort();
    let is_torn = |pair: &[BrokerId]| pair.iter().any(|broker| state.brokers[broker].isolated);
    let gaps: Vec<i32> =
        brokers.windows(2).map(|pair| if is_torn(pair) { 16 } else { 4 }).collect();
    let width = (plate.width - 8 - gaps.iter().sum::<i32>()) / brokers.len() as i32;
    canvas.rounded("plate", plate, 5);
    let mut x = plate.x + 4;
    for (nth, &broker) in brokers.iter().enumerate() {
        let area = rect(x, plate.y + 4, width, plate.height - 8);
        canvas.group(if roles::is_down(state, broker) { "node down" } else { "node" }, |canvas| {
            canvas.rect("body", area);
            let sign = role(broker).map(|role| role.sign(0)).or(roles::trouble(state, broker));
            if let Some(Sign { glyph: Some(glyph), tone, .. }) = sign {
                canvas.toned_glyph(tone, glyph, (area.centre().0 - 6, area.y + 3));
            }
            id.into_iter().for_each(|id| records(canvas, Replica { scene, id, broker }, area));
        });
        x = area.right() + gaps.get(nth).unwrap_or(&0);
        if gaps.get(nth) == Some(&16) {
            let edge = |x| [(x, 0), (x, HEIGHT)];
            canvas.group("cut loss", |canvas| tears::gap(canvas, &edge(x - 11), &edge(x - 5)));
        }
    }
}

/// Where there is room, each has the initial of its value, which shows repeats and their order.
fn records(canvas: &mut Canvas, replica: Replica, area: Rect) {
    let is_row = area.width > 50;
    let count = if is_row { (area.width - 3) / 14 } else { 3 };
    let left = area.x + (area.width - count * 14 + 2) / 2;
    for ((offset, slot), nth) in replica.slots(count as usize, None).into_iter().zip(0..) {
        let place = match is_row {
            true => rect(left + 14 * nth, area.y + 19, 12, 16),
            false => rect(area.x + 4, area.y + 17 + 7 * nth, area.width - 8, 6),
        };
        match slot {
            Slot::Record(cell) => {
                let initial =
                    cell.value.chars().next().filter(|own| own.is_ascii() && !cell.is_marker);
                let tone = if cell.is_duplicate { "open" } else { cell.tone };
                // A thin bar has no room for a slash.
                Cell { id: None, tone, is_lost: cell.is_lost && is_row, ..cell }
                    .draw(canvas, place);
                if let Some(initial) = initial.filter(|_| is_row) {
                    canvas.text("small middle", (place.centre().0, place.y + 12), initial);
                }
            }
            Slot::Gone(why) => cells::absent(canvas, place, &(offset..offset + 1), why),
            Slot::Empty => {}
        }
    }
}
