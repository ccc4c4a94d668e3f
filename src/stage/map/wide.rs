//! The wide layout: producers on the left, consumers on the right, and between them the clusters,
//! one above the other with their mirrors in the gap.

use super::actor::{Actor, Kind, Part};
use super::board::rect;
use super::cast::Cast;
use super::fold::{Fold, Logs, Quorum};
use super::label::Label;
use super::layout::Zone;
use super::layout::{self, Frame, Head, Layout, Node};
use super::pen::{Align, Font};
use super::zones;
use crate::kafka::Name;
use crate::stage::Scene;
use crate::stage::drawing::Rect;

const WIDTH: i32 = 672;
const CLIENT: i32 = 100;
const PLATE_X: i32 = 198;
const SERVER_X: i32 = PLATE_X + 8;
const SERVER: i32 = 232;
/// A lone broker has no rail beside it, and takes some of that room.
const LONE_SERVER: i32 = 256;
const RAIL: i32 = 68;

struct Builder<'a> {
    scene: Scene<'a>,
    cast: &'a Cast,
    fold: Fold,
    layout: Layout,
}

pub fn layout(scene: Scene, cast: &Cast, fold: Fold) -> Layout {
    let mut builder = Builder { scene, cast, fold, layout: Layout::new(WIDTH, true, fold) };
    let is_named = scene.setup.name.is_some();
    let has_heads = fold.squeeze == 0 || (is_named && fold.squeeze < Fold::BARE);
    let mut y = if fold.squeeze == 0 {
        22
    } else if has_heads {
        16
    } else {
        2
    };
    for cluster in 0..cast.clusters.len() {
        if has_heads {
            let head = match &scene.run.setups[cluster].name {
                Some(name) => Head::new(scene.short(name, 12, 76), Font::Name, (PLATE_X, y - 5)),
                None if scene.is_first_look() => Head::new("KAFKA", Font::Caps, (PLATE_X, 11)),
                None => Head::new("KAFKA CLUSTER", Font::Caps, (PLATE_X, 11)),
            };
            builder.layout.heads.push(head);
        }
        y = builder.cluster(cluster, y);
        y = builder.mirrors(cluster, y);
    }
    builder.clients(Kind::Writer);
    builder.clients(Kind::Reader);
    let mut layout = builder.layout;
    let areas = layout.nodes.iter().map(|node| node.area).chain(layout.plates.iter().copied());
    let areas = areas.chain(layout.frames.iter().map(|frame| frame.area));
    layout.height = areas.map(|area| area.bottom()).max().unwrap_or(0) + 2;
    layout
}

impl Builder<'_> {
    fn server_width(&self) -> i32 {
        let is_lone = self.scene.run.setups.iter().all(|setup| setup.cluster.broker_count() == 1);
        if is_lone { LONE_SERVER } else { SERVER }
    }

    /// Returns where its plate ends.
    fn cluster(&mut self, cluster: usize, top: i32) -> i32 {
        let (cast, fold, own) = (self.cast, self.fold, &self.cast.clusters[cluster]);
        let mut rows = cast.broker_boxes(cluster, fold.brokers);
        let is_zoned = zones::are_zoned(&rows) && fold.squeeze < Fold::BARE;
        let is_listed = rows.len() > 4 || fold.logs == Logs::Counts;
        // Nothing may stand between the brokers and a mirror below them.
        let at = if cluster + 1 < cast.clusters.len() { 0 } else { rows.len() };
        rows.splice(at..at, cast.services(cluster, fold));
        let count = own.partitions.len() as i32;
        let broker_height = match fold.logs_of(own) {
            _ if is_listed => 23,
            // A lone log has its offsets beneath its cells.
            Logs::Cells if own.brokers == 1 && count == 1 && fold.squeeze == 0 => 74,
            Logs::Cells => fold.pick([32, 32, 26, 26]) + 26 * count.max(1),
            Logs::Pips => 28 + 16 * count.max(1),
            Logs::Counts => 46,
        };
        let (width, pad) = (self.server_width(), fold.pick([8, 8, 6, 4]));
        let is_cut = |row: &Vec<Actor>| row.len() == 1 && own.isolated.contains(&row[0]);
        let mut y = top + pad;
        for (nth, row) in rows.iter().enumerate() {
            let rack = zones::rack_of(row).filter(|_| is_zoned);
            if let Some(rack) = rack.filter(|_| nth == 0 || zones::rack_of(&rows[nth - 1]) != rack)
            {
                y = self.open_zone(cluster, rack, y - 4);
            }
            let natural = match (&row[0].part, fold.quorum) {
                (Part::Broker(_), _) if row.len() > 1 => 23,
                (Part::Broker(_), _) => broker_height,
                (Part::Controllers, Quorum::Tall) if own.is_quorum_at_stake => 140,
                (Part::Controllers, Quorum::Slim) if own.is_quorum_at_stake => 58,
                _ => fold.pick([28, 28, 24, 24]),
            };
            let is_fixed = natural < 40 && cast.troubled_coordinator(&row[0]).is_none();
            let height = if is_fixed { natural } else { self.stretched(row, natural) };
            self.layout
                .nodes
                .push(Node { actors: row.clone(), area: rect(SERVER_X, y, width, height) });
            y += height;
            let ends_zone =
                rack.is_some() && rows.get(nth + 1).and_then(|next| zones::rack_of(next)) != rack;
            if let Some(zone) = self.layout.zones.last_mut().filter(|_| ends_zone) {
                zone.area.height = y + 4 - zone.area.y;
                y += 4;
                if rows.get(nth + 1).is_none_or(|next| next[0].kind() != Kind::Broker) {
                    y = self.brokerless_zones(cluster, y);
                }
            }
            y += match rows.get(nth + 1) {
                None => pad,
                Some(next) if is_cut(row) || is_cut(next) => fold.pick([42, 38, 32, 32]),
                Some(_) if ends_zone => 8,
                Some(_) if is_listed && is_zoned => 3,
                Some(_) if is_listed => fold.pick([8, 6, 4, 4]),
                Some(_) => fold.pick([16, 12, 8, 8]),
            };
        }
        if own.shows_health && fold.squeeze < Fold::BARE {
            self.layout.healths.push((cluster, rect(SERVER_X + 2, y - 5, width + RAIL - 12, 16)));
            y += 16;
        }
        let beside = if width == SERVER { RAIL } else { 8 };
        self.layout.plates.push(rect(PLATE_X, top, 8 + width + beside, y - top));
        y
    }

    /// Returns where its first broker stands.
    fn open_zone(&mut self, cluster: usize, rack: &Name, top: i32) -> i32 {
        let width = self.server_width();
        let area = rect(SERVER_X - 4, top, width + 8, zones::HEADING + 2);
        let heading = rect(SERVER_X + 3, top + 2, width - 6, 15);
        self.layout.zones.push(Zone { cluster, rack: rack.clone(), area, heading });
        top + zones::HEADING
    }

    /// The racks that have only controllers. Returns where the last ends.
    fn brokerless_zones(&mut self, cluster: usize, mut y: i32) -> i32 {
        for rack in &self.cast.clusters[cluster].racks {
            if self.layout.zones.iter().all(|zone| (zone.cluster, &zone.rack) != (cluster, rack)) {
                y = self.open_zone(cluster, rack, y + 4) + 2;
            }
        }
        y
    }

    /// Those that belong beneath a cluster. Returns where the next plate starts.
    fn mirrors(&mut self, cluster: usize, top: i32) -> i32 {
        let (scene, fold) = (self.scene, self.fold);
        let is_here = |actor: &Actor| {
            let Part::Mirror(name) = &actor.part else { return false };
            let route =
                scene.run.setups[actor.cluster].client(name).and_then(|own| own.route.as_ref());
            route.is_some_and(|route| route.target.min(actor.cluster) == cluster)
        };
        let boxes = self.cast.boxes(&is_here, fold.clients.min(2));
        if boxes.is_empty() {
            return top + fold.pick([30, 24, 22, 6]);
        }
        let (gap, height) = (fold.pick([46, 38, 26, 4]), fold.pick([44, 44, 40, 22]));
        let pitch = (self.server_width() + 8) / boxes.len() as i32;
        for (actors, nth) in boxes.into_iter().zip(0..) {
            let area = rect(SERVER_X + nth * pitch, top + gap, pitch - 8, height);
            self.layout.nodes.push(Node { actors, area });
        }
        top + height + 2 * gap
    }

    fn clients(&mut self, kind: Kind) {
        let (scene, fold) = (self.scene, self.fold);
        let boxes = self.cast.boxes(&|actor| actor.kind() == kind, fold.clients);
        let x = if kind == Kind::Writer { 0 } else { WIDTH - CLIENT };
        if fold.squeeze == 0 && !boxes.is_empty() {
            self.layout.heads.push(column_head(kind, &boxes));
        }
        let (natural, gap) = (fold.pick([58, 58, 52, 24]), fold.pick([16, 12, 8, 8]));
        let (mut y, mut places) = (0, vec![0; self.cast.clusters.len()]);
        for (group, members) in layout::by_group(scene, boxes) {
            let cluster = members[0][0].cluster;
            let is_server = |node: &&Node| {
                node.actors[0].cluster == cluster && node.actors[0].kind() == Kind::Broker
            };
            // Each stands level with a broker, so that the first arrows are straight.
            let row = self.layout.nodes.iter().filter(is_server).nth(places[cluster]);
            y = y.max(row.map_or(0, |node| node.area.y));
            if members[0][0].part == Part::Admin {
                let controllers = self.layout.area(&Actor { cluster, part: Part::Controllers });
                let level = |area: Rect| area.y.min(area.centre().1 - natural / 2);
                y = match controllers.map(level) {
                    Some(level) if cluster == 0 && places[cluster] == 0 => {
                        level.max(self.layout.plates[cluster].y)
                    }
                    level => y.max(level.unwrap_or(0)),
                };
            }
            places[cluster] += members.len();
            let top = y - 4;
            let inset = if group.is_some() { 4 } else { 0 };
            for actors in members {
                // It reaches down to a coordinator that it retries with, so that those arrows are straight.
                let coordinator =
                    self.cast.troubled_coordinator(&actors[0]).filter(|_| fold.stretch > 0);
                let reach = coordinator
                    .and_then(|own| self.layout.area(own))
                    .map_or(0, |area| area.bottom() - y);
                let height = self.stretched(&actors, natural).max(reach);
                self.layout.nodes.push(Node { actors, area: rect(x - inset, y, CLIENT, height) });
                y += height + gap;
            }
            if let Some(group) = group {
                // The name stands below, so that the first member stays level with its broker.
                let name = format!("group {}", scene.short(&group, 11, CLIENT - 42));
                let head = Head::new(name, Font::Small, (x + 2, y - gap + 15));
                y += 22;
                let area = rect(x - 8, top, CLIENT + 8, y - gap - top);
                self.layout.frames.push(Frame { cluster, group, area, head });
            }
        }
    }

    /// As high as the labels of its arrows need in any step, as far as the fold allows.
    fn stretched(&self, actors: &[Actor], natural: i32) -> i32 {
        let mut most = natural;
        for step in self.cast.steps.iter().filter(|_| self.fold.stretch > 0) {
            // For each actor at the other end: the height of the labels, and their number.
            let mut others: Vec<(&Actor, i32, i32)> = Vec::new();
            for transfer in &step.transfers {
                let other = match () {
                    () if actors.contains(&transfer.from) => &transfer.to,
                    () if actors.contains(&transfer.to) => &transfer.from,
                    () => continue,
                };
                // Only a first broker is level with its client, and more height helps no other.
                let (client, server) = transfer.client_and_server();
                let is_level = server.broker().map_or(actors.contains(server), |id| id.place == 1);
                if !matches!(client.kind(), Kind::Writer | Kind::Reader) || !is_level {
                    continue;
                }
                let (above, below) = Label::of(self.scene, transfer, &step.transfers).reach();
                match others.iter_mut().find(|(known, ..)| *known == other) {
                    Some((_, height, count)) => {
                        (*height, *count) = (*height + above + below + 4, *count + 1)
                    }
                    None => others.push((other, above.max(26) + below - 10, 1)),
                }
            }
            for (other, height, count) in &others {
                let is_beside = |one: &Actor| one != *other && one.kind() == other.kind();
                let beside = others.iter().filter(|(one, ..)| is_beside(one));
                let needed = height + 8 * beside.map(|(.., count)| count).sum::<i32>();
                // The last label may hang below the box.
                most = most.max(needed - if *count > 2 { 0 } else { 12 });
            }
        }
        // Among several brokers, one that is much taller than the rest would look like something else.
        let has_peers = self.cast.clusters[actors[0].cluster].brokers > 1;
        most.min(natural + self.fold.stretch.min(if has_peers { 50 } else { i32::MAX }))
    }
}

fn column_head(kind: Kind, boxes: &[Vec<Actor>]) -> Head {
    let all: Vec<&Actor> = boxes.iter().flatten().collect();
    let count = all.iter().filter(|actor| actor.part != Part::Admin).count();
    let text = match (kind == Kind::Writer, count) {
        (true, 0) => "ADMIN",
        (true, _) if count < all.len() => "CLIENTS",
        (true, 1) => "PRODUCER",
        (true, _) => "PRODUCERS",
        (false, 1) => "CONSUMER",
        (false, _) => "CONSUMERS",
    };
    match kind {
        Kind::Writer => Head::new(text, Font::Caps, (0, 11)),
        _ => Head { align: Align::End, ..Head::new(text, Font::Caps, (WIDTH, 11)) },
    }
}
