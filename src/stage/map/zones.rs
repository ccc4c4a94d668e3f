//! The racks of a cluster, and its count of partitions in trouble.

use super::actor::Actor;
use super::layout::{Layout, Zone};
use super::pen::{Align, Font, Pen, Sign};
use super::roles;
use crate::kafka::{Aspect, BrokerId, Field, Name, Subject};
use crate::stage::Scene;
use crate::stage::drawing::{Glyph, Rect};

/// The height of a zone's name, and of the line of counts.
pub const HEADING: i32 = 19;

/// The rack of a box, if it has just one.
pub fn rack_of(actors: &[Actor]) -> Option<&'static Name> {
    actors[0].rack().filter(|rack| actors.iter().all(|actor| actor.rack() == Some(rack)))
}

/// Whether these boxes stand in zones. A stack of a whole rack bears the name itself.
pub fn are_zoned(boxes: &[Vec<Actor>]) -> bool {
    boxes.iter().all(|actors| actors.len() == 1 && actors[0].rack().is_some())
}

/// Whether every server of a rack that has ever run is down or cut off.
pub fn is_lost(scene: Scene, rack: &Name) -> bool {
    let own = |id: &BrokerId| id.rack() == Some(rack) && !scene.after.brokers[id].is_new;
    let brokers = scene.setup.brokers().filter(own);
    let brokers =
        brokers.map(|id| roles::is_down(scene.after, id) || scene.after.brokers[&id].isolated);
    let controllers = controllers(scene, rack).map(|(_, sign)| sign.glyph == Some(Glyph::Cross));
    brokers.chain(controllers).reduce(|all, next| all && next).unwrap_or(false)
}

fn controllers<'a>(scene: Scene<'a>, rack: &'a Name) -> impl Iterator<Item = (u32, Sign)> + 'a {
    let racks = scene.setup.controllers().zip(&scene.setup.cluster.controller_racks);
    let own = racks.filter(move |(_, own)| *own == rack);
    own.map(move |(id, _)| (id.0, roles::voter(&scene.after.quorum, id)))
}

pub fn draw(pen: &mut Pen, scene: Scene, layout: &Layout) {
    for zone in &layout.zones {
        draw_zone(pen, scene.in_cluster(zone.cluster), zone);
    }
    for (cluster, area) in &layout.healths {
        draw_health(pen, scene.in_cluster(*cluster), *area);
    }
    for (cluster, plate) in layout.plates.iter().enumerate() {
        pen.spare_spot(cluster, Subject::Cluster, Aspect::Whole, *plate);
    }
}

fn draw_zone(pen: &mut Pen, scene: Scene, Zone { cluster, rack, area, heading }: &Zone) {
    pen.group(if is_lost(scene, rack) { "zone loss" } else { "zone" }, |pen| {
        pen.canvas.rounded("body", *area, 5);
        let (y, name) = (heading.bottom() - 3, scene.short(rack, 12, heading.width));
        let name = pen.text(Font::Name, (heading.x, y), Align::Start, &name);
        let own = Vec::from_iter(controllers(scene, rack));
        let room = (heading.right() - name.right()) / own.len().max(1) as i32 - 4;
        let mut x = heading.right();
        for (number, sign) in own.into_iter().rev() {
            let forms = [format!("controller-{number}"), format!("c{number}"), String::new()];
            let mut signs = forms.into_iter().map(|words| Sign { words, ..sign });
            if let Some(sign) = signs.find(|sign| sign.width() <= room) {
                x = pen.sign(&sign, (x, y), Align::End).x - 4;
            }
        }
    });
    pen.spot(*cluster, Subject::Rack(rack.clone()), Aspect::Whole, *area);
}

fn draw_health(pen: &mut Pen, scene: Scene, area: Rect) {
    let (health, mut x, y) = (scene.after.health(), area.x, area.bottom() - 3);
    let fields = [Field::Offline, Field::UnderMinIsr, Field::UnderReplicated];
    let mut graver = 0;
    for ((count, words), field) in health.troubles().into_iter().zip(fields) {
        let (glyph, tone) = if field == Field::UnderReplicated {
            (Glyph::OutOfSync, "open")
        } else {
            (Glyph::Cross, "loss")
        };
        let sign = Sign::new(glyph, tone, format!("{count} {words}"));
        // Each count includes the graver ones, and is no news if it has no more.
        if count > graver && x + sign.width() <= area.right() {
            let place = pen.sign(&sign, (x, y), Align::Start);
            pen.spot(scene.cluster, Subject::Cluster, Aspect::Field(field), place);
            (x, graver) = (place.right() + 10, count);
        }
    }
    if x == area.x {
        let words = format!(
            "all {} in sync",
            crate::kafka::words::count(scene.after.partitions.len(), "partition")
        );
        x = pen
            .sign(&Sign::new(Glyph::Tick, "done", words).within(area.width), (x, y), Align::Start)
            .right()
            + 10;
    }
    pen.spot(
        scene.cluster,
        Subject::Cluster,
        Aspect::Whole,
        Rect { y: y - 10, width: x - 10 - area.x, height: 13, ..area },
    );
}
