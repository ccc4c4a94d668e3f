//! The narrow layout: producers above, consumers and mirrors below, and between them the brokers of
//! every cluster side by side.

use super::actor::{Actor, Kind, Part};
use super::board::rect;
use super::cast::{Cast, ClusterCast};
use super::fold::{Fold, Logs, Quorum};
use super::layout::Zone;
use super::layout::{self, Frame, Head, Layout, Node};
use super::pen::Font;
use super::zones;
use crate::kafka::Name;
use crate::stage::Scene;
use crate::stage::drawing::Rect;

const WIDTH: i32 = 296;
const COLUMNS: usize = 4;
const GAP: i32 = 8;
const PAD: i32 = 5;
const TEAR: i32 = 24;

struct Builder<'a> {
    scene: Scene<'a>,
    cast: &'a Cast,
    fold: Fold,
    layout: Layout,
}

pub fn layout(scene: Scene, cast: &Cast, fold: Fold) -> Layout {
    let mut builder = Builder { scene, cast, fold, layout: Layout::new(WIDTH, false, fold) };
    let count = |kind| cast.actors.iter().filter(|actor| actor.kind() == kind).count();
    let shares_row = cast.clusters.len() > 1
        || (fold.squeeze > 0 && count(Kind::Writer) + count(Kind::Reader) <= 3)
        || fold.is_lean
        || fold.logs > Logs::Cells;
    let is_above = |actor: &Actor| {
        actor.kind() == Kind::Writer || (shares_row && actor.kind() == Kind::Reader)
    };
    let is_below =
        |actor: &Actor| matches!(actor.kind(), Kind::Reader | Kind::Mirror) && !is_above(actor);
    let most = fold.clients.min(COLUMNS);
    let (above, below) = (cast.boxes(&is_above, most), cast.boxes(&is_below, most));
    let gutter = fold.pick([46, 44, 24, 8]);
    // A stack's second card shows above its first.
    let mut y = if above.iter().any(|actors| actors.len() > 1) { 3 } else { 0 };
    if !above.is_empty() {
        y = builder.clients(above, y, true) + gutter;
    }
    y = builder.clusters(y);
    if !below.is_empty() {
        let has_rail = cast.clusters.len() == 1 && count(Kind::Broker) > 1;
        y = builder.clients(below, y + if has_rail { gutter / 2 } else { gutter }, false);
    }
    Layout { height: y, ..builder.layout }
}

impl Builder<'_> {
    /// Returns where the row ends.
    fn clients(&mut self, boxes: Vec<Vec<Actor>>, top: i32, is_above: bool) -> i32 {
        let (scene, count) = (self.scene, boxes.len() as i32);
        let is_mirrors = boxes[0][0].kind() == Kind::Mirror;
        let widest = if is_mirrors {
            WIDTH
        } else if is_above {
            124
        } else {
            96
        };
        let width = ((WIDTH - 2 * PAD + GAP) / count - GAP).min(widest);
        let height = self.fold.pick([40, 38, 36, 22]);
        let runs = layout::by_group(scene, boxes);
        let is_framed = self.fold.squeeze < 2 && runs.iter().any(|(group, _)| group.is_some());
        // A group's name stands on the side that its arrows do not use.
        let y = top + if is_framed && is_above { 19 } else { 0 };
        let (mut x, mut left) = (PAD, count);
        for (group, members) in runs {
            let cluster = members[0][0].cluster;
            let over_own = cluster as i32 * (WIDTH + GAP) / self.cast.clusters.len() as i32 + PAD;
            x = x.max(over_own.min(WIDTH - PAD + GAP - left * (width + GAP)));
            let start = x;
            for actors in members {
                self.layout.nodes.push(Node { actors, area: rect(x, y, width, height) });
                (x, left) = (x + width + GAP, left - 1);
            }
            if let Some(group) = group.filter(|_| is_framed) {
                let name = format!("group {}", scene.short(&group, 11, x - start - 54));
                let (frame_y, name_y) =
                    if is_above { (top, top + 13) } else { (y - 3, y + height + 14) };
                let area = rect(start - 3, frame_y, x - start - GAP + 6, height + 22);
                let head = Head::new(name, Font::Small, (start + 6, name_y));
                self.layout.frames.push(Frame { cluster, group, area, head });
            }
        }
        top + height + if is_framed { 20 } else { 0 }
    }

    /// Returns where the plates end.
    fn clusters(&mut self, top: i32) -> i32 {
        let count = self.cast.clusters.len();
        let pitch = (WIDTH + GAP) / count as i32;
        let ends = (0..count).map(|nth| self.cluster(nth, (nth as i32 * pitch, top), pitch - GAP));
        let bottom = ends.max().unwrap_or(top);
        self.layout.plates.iter_mut().for_each(|plate| plate.height = bottom - top);
        bottom
    }

    fn cluster(&mut self, cluster: usize, (left, top): (i32, i32), width: i32) -> i32 {
        let (cast, fold, own) = (self.cast, self.fold, &self.cast.clusters[cluster]);
        let columns = cast.broker_boxes(cluster, fold.brokers.min(COLUMNS / cast.clusters.len()));
        let is_zoned = zones::are_zoned(&columns) && fold.squeeze < Fold::BARE;
        // They would stand between a broker and its mirror.
        let services = cast
            .services(cluster, Fold { is_lean: fold.is_lean || cast.clusters.len() > 1, ..fold });
        let mut y = top + PAD;
        if let Some(name) = &self.scene.run.setups[cluster].name {
            let name = self.scene.short(name, 12, (width - 2 * PAD).min(64));
            self.layout.heads.push(Head::new(name, Font::Name, (left + PAD + 1, top + 13)));
            y = top + 18;
        }
        y += if is_zoned { zones::HEADING - 2 } else { 0 };
        let is_cut = |column: &Vec<Actor>| column.len() == 1 && own.isolated.contains(&column[0]);
        let has_room = columns.len() < COLUMNS && cast.clusters.len() == 1;
        let gap =
            |pair: &[Vec<Actor>]| if has_room && pair.iter().any(is_cut) { TEAR } else { GAP };
        let gaps: Vec<i32> = columns.windows(2).map(gap).collect();
        let (inner, is_lone) = (width - 2 * PAD, columns.len() == 1);
        // Arrows to the services pass beside a lone broker.
        let passage = if is_lone && !services.is_empty() { inner / 4 } else { 0 };
        let each = (inner - passage - gaps.iter().sum::<i32>()) / columns.len() as i32;
        let height = self.broker_height(own, each);
        let (mut x, is_torn) = (left + PAD, columns.iter().any(is_cut));
        for (nth, actors) in columns.into_iter().enumerate() {
            if let Some(rack) = zones::rack_of(&actors).filter(|_| is_zoned) {
                self.widen_zone(cluster, rack, rect(x, y, each, height));
            }
            self.layout.nodes.push(Node { actors, area: rect(x, y, each, height) });
            x += each + gaps.get(nth).unwrap_or(&0);
        }
        y += height;
        y += match (is_lone && !is_torn, services.is_empty()) {
            (true, true) => 0,
            (true, false) => fold.pick([30, 26, 6, 6]),
            (false, true) => fold.pick([34, 32, 24, 24]),
            (false, false) => fold.pick([40, 36, 28, 28]),
        };
        // Arrows from below pass to their left.
        let after_first = if is_lone { inner / 3 } else { (each + gaps[0]).min(inner - 176) };
        let indent = if cast.clusters.len() == 1 { after_first } else { 0 };
        for (actors, nth) in services.into_iter().zip(0..) {
            let has_seats = actors[0].part == Part::Controllers
                && own.is_quorum_at_stake
                && fold.quorum != Quorum::Pill
                && cast.clusters.len() == 1;
            let (height, indent) = if has_seats { (54, indent.min(56)) } else { (22, indent) };
            y += if nth > 0 { 4 } else { 0 };
            let area = rect(left + PAD + indent, y, inner - indent, height);
            self.layout.nodes.push(Node { actors, area });
            y += height;
        }
        if own.shows_health && fold.squeeze < Fold::BARE {
            self.layout.healths.push((cluster, rect(left + PAD + 2, y + 2, inner - 4, 16)));
            y += 17;
        }
        self.layout.plates.push(rect(left, top, width, 0));
        y + PAD
    }

    /// Takes a broker's box into its rack's zone, which begins with it if need be.
    fn widen_zone(&mut self, cluster: usize, rack: &Name, broker: Rect) {
        let old = self.layout.zones.pop_if(|last| (last.cluster, &last.rack) == (cluster, rack));
        let (x, y) = (old.map_or(broker.x - 3, |old| old.area.x), broker.y - zones::HEADING);
        let area = rect(x, y, broker.right() + 3 - x, broker.bottom() + 3 - y);
        let heading = rect(x + 5, y + 2, area.width - 10, 15);
        self.layout.zones.push(Zone { cluster, rack: rack.clone(), area, heading });
    }

    fn broker_height(&self, own: &ClusterCast, width: i32) -> i32 {
        let (fold, count) = (self.fold, own.partitions.len().max(1) as i32);
        let rows = match width {
            ..100 => fold.pick([3, 2, 1, 1]),
            100..200 => fold.pick([2, 2, 1, 1]),
            _ => 1,
        };
        match fold.logs_of(own) {
            // The role moves up beside the name.
            _ if count == 1 && width >= 110 && fold.squeeze >= 2 => 41,
            Logs::Pips | Logs::Counts if count == 1 && width >= 76 => 41,
            _ if count == 1 => 36 + 19 * rows,
            Logs::Cells => 22 + 35 * count,
            Logs::Pips => 24 + 14 * count,
            Logs::Counts => 38,
        }
    }
}
