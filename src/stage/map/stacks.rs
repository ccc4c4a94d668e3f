//! Actors that have no box of their own: a stack with a count, and a sign for those in trouble.

use super::actor::{Actor, Kind, Part};
use super::layout::Node;
use super::pen::{Align, Font, Pen, Sign};
use super::status::{self, Life};
use super::zones;
use super::{clients, roles};
use crate::kafka::{Aspect, Subject};
use crate::stage::Scene;
use crate::stage::drawing::Glyph;
use crate::stage::drawing::{Canvas, Rect, fit};

/// The card that shows from behind the front one.
pub fn back(canvas: &mut Canvas, area: Rect, radius: i32) {
    canvas.group("node", |canvas| {
        canvas.rounded(
            "body",
            Rect { x: area.x + 3, y: area.y - 3, width: area.width - 4, ..area },
            radius,
        );
    });
}

pub fn radius(actor: &Actor) -> i32 {
    if actor.kind() == Kind::Broker { 3 } else { 10 }
}

/// `has_others` if some of its kind have their own boxes.
pub fn draw(pen: &mut Pen, scene: Scene, Node { actors, area }: &Node, has_others: bool) {
    let kind = actors[0].kind();
    let noun = match kind {
        Kind::Broker => "brokers",
        Kind::Mirror if actors.iter().all(|actor| actor.kind() == kind) => "mirrors",
        _ => "clients",
    };
    let (x, end, count) = (area.x + 7, area.right() - 4, actors.len());
    let names = match has_others {
        true => [format!("{count} more {noun}"), format!("{count} more")],
        false => [format!("{count} {noun}"), format!("all {count}")],
    };
    let rack = zones::rack_of(actors);
    let names = rack
        .map_or(names, |rack| [format!("{rack}, {count} brokers"), scene.short(rack, 12, end - x)]);
    let name = names.iter().find(|name| Font::Name.width(name) <= end - x).unwrap_or(&names[1]);
    let troubles: Vec<Sign> = actors.iter().filter_map(|actor| trouble(scene, actor)).collect();
    let home = scene.in_cluster(actors[0].cluster);
    let is_lost = rack.is_some_and(|rack| zones::is_lost(home, rack));
    pen.group(if is_lost { "node down" } else { "node" }, |pen| {
        if is_lost {
            pen.canvas.rounded("backing", *area, 3);
        }
        pen.canvas.rounded("body", *area, radius(&actors[0]));
        let y = area.y + 16;
        let name =
            pen.text(Font::Name, (x, y), Align::Start, &fit(name, 12, end - x).unwrap_or_default());
        let sign = match troubles.first() {
            Some(first) => {
                let alike = troubles.iter().filter(|other| *other == first).count();
                Sign { words: format!("{alike} {}", first.words), ..first.clone() }
            }
            None if rack.is_some() => {
                let leaders = home.after.partitions.values().filter_map(|view| view.leader?.rack());
                let led = leaders.filter(|own| Some(*own) == rack).count();
                Sign::new(Glyph::Leader, "leader", format!("leads {led}"))
            }
            None => return,
        };
        match area.height < 34 {
            true if end - name.right() < 24 => {}
            true => _ = pen.sign(&sign.within(end - name.right() - 10), (end - 4, y), Align::End),
            false => _ = pen.sign(&sign.within(end - x), (x, y + 15), Align::Start),
        }
    });
}

/// A stack stands for all that is in it.
pub fn spots(pen: &mut Pen, scene: Scene, Node { actors, area }: &Node) {
    for actor in actors {
        clients::whole_spots(pen, scene, actor, *area);
        let Part::Broker(broker) = actor.part else { continue };
        let rack = broker.rack().cloned().map(Subject::Rack);
        rack.into_iter().for_each(|rack| pen.spare_spot(actor.cluster, rack, Aspect::Whole, *area));
        let partitions = scene.in_cluster(actor.cluster).after.partitions.iter();
        for (id, _) in partitions.filter(|(_, view)| view.leader == Some(broker)) {
            pen.spare_spot(actor.cluster, Subject::Partition(id.clone()), Aspect::Whole, *area);
        }
    }
}

fn trouble(scene: Scene, actor: &Actor) -> Option<Sign> {
    if let Some(broker) = actor.broker() {
        return roles::trouble(scene.in_cluster(actor.cluster).after, broker);
    }
    let status = status::of(scene, actor, 80);
    status.news.filter(|news| status.life == Life::Crashed || news.tone == "loss")
}
