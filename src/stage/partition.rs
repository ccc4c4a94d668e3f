//! A partition: each replica's log, under the leader's flags.

use super::Scene;
use super::cells::{self, Cell};
use super::flags::{self, Flag, Flags};
use super::grid::{Frame, Grid};
use super::markup::escape;
use super::panel::Panel;
use super::readers;
use super::svg::{Glyph, Svg, text_width};
use crate::kafka::{Offset, PartitionId, Traffic, words};
use crate::trace::{Fate, PartitionView, ReplicaView, Snapshot};

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    /// Tall followers. Readers have a panel of their own.
    Full,
    /// Slim followers, with the readers' flags beneath them.
    Compact,
    /// The leader alone.
    Summary,
}

impl Scene<'_> {
    /// Every offset that a flag of this partition stands on, the most important first.
    fn marks(snapshot: &Snapshot, id: &PartitionId) -> Vec<Offset> {
        let view = &snapshot.partitions[id];
        let mut marks = vec![view.leo(), view.hw(), view.lso];
        let shares = snapshot.shares.iter().filter(|((_, partition), _)| partition == id);
        marks.extend(shares.flat_map(|(_, share)| [share.window.start, share.window.end]));
        marks.extend(snapshot.consumers.values().filter_map(|consumer| consumer.positions.get(id)));
        marks.extend(snapshot.groups.values().filter_map(|group| group.committed.get(id)));
        marks.extend(view.followers.iter().map(|follower| follower.log.end()));
        marks
    }

    /// How much the step did to a partition and its readers.
    pub(super) fn activity(self, id: &PartitionId) -> usize {
        let (before, after) = (Scene::marks(self.before, id), Scene::marks(self.after, id));
        let moved = before.iter().zip(&after).filter(|(before, after)| before != after).count();
        let shares = self.after.shares.iter().filter(|((_, partition), _)| partition == id);
        let settled = shares.filter(|(key, share)| {
            self.before.shares.get(key).is_none_or(|old| old.window != share.window)
        });
        let resynced = self.before.partitions[id].isr != self.after.partitions[id].isr;
        moved + before.len().abs_diff(after.len()) + settled.count() + usize::from(resynced)
    }

    /// The columns that a partition and its readers share.
    pub(super) fn grid(self, id: &PartitionId, frame: Frame) -> Grid {
        let states = self.every_step().map(|scene| scene.after).chain(self.trace.snapshots.first());
        let first =
            states.flat_map(|snapshot| Scene::marks(snapshot, id)).min().unwrap_or_default();
        let marks = [Scene::marks(self.after, id), Scene::marks(self.before, id)].concat();
        Grid::new(
            frame,
            first..self.last().partitions[id].leo(),
            self.after.partitions[id].leo(),
            &marks,
        )
    }

    /// Whether a transaction ever writes here. If none does, the LSO is just the HW again.
    pub(super) fn is_transactional(self, id: &PartitionId) -> bool {
        let view = &self.last().partitions[id];
        !view.log().endings.is_empty()
            || view.log().records.iter().any(|record| record.transaction.is_some())
    }

    fn cluster_flags(self, id: &PartitionId, with_lso: bool, merged: bool) -> Vec<Flag> {
        let (before, after) = (&self.before.partitions[id], &self.after.partitions[id]);
        let lso = Flag {
            pinned: after.lso < after.hw(),
            ..Flag::new("LSO", Some(before.lso), after.lso)
        };
        let others = [
            Flag {
                pinned: after.isr.len() < after.min_isr,
                ..Flag::new("HW", Some(before.hw()), after.hw())
            },
            Flag::new("LEO", Some(before.leo()), after.leo()),
        ];
        let flags = with_lso.then_some(lso).into_iter().chain(others).collect();
        if merged { flags::merge(flags, "·") } else { flags }
    }
}

pub fn panel(scene: Scene, id: &PartitionId, detail: Detail) -> Panel {
    let view = &scene.after.partitions[id];
    let unstable = view
        .log()
        .at(view.lso)
        .filter(|record| record.transaction.is_some() && !record.is_marker());
    let note = unstable.map(|record| {
        let sender = escape(words::clip(record.payload.sender.as_deref().unwrap_or_default(), 24));
        match view.log().fate(record) {
            Fate::Open => format!("{} open transaction of {sender}", Glyph::Open.inline("open")),
            _ => format!("the marker of {sender} is not replicated"),
        }
    });
    let panel = Panel::new("Partition").name(id);
    let fits_gutter = text_width(&id.to_string(), 13) < Frame::WIDE.gutter - 8;
    let panel = if detail == Detail::Compact && fits_gutter {
        panel.slim()
    } else {
        panel.note_html(note.unwrap_or_default())
    };
    panel.changed(scene.activity(id) > 0).tape(|frame| draw(scene, id, frame, detail))
}

pub fn draw(scene: Scene, id: &PartitionId, frame: Frame, detail: Detail) -> String {
    let view = &scene.after.partitions[id];
    let mut grid = scene.grid(id, frame);
    grid.has_heading = detail == Detail::Compact;
    let (with_lso, merged) =
        (scene.is_transactional(id), detail == Detail::Compact && frame.is_wide());
    let place = |scene: Scene| Flags::place(scene.cluster_flags(id, with_lso, merged), &grid);
    let is_card = detail == Detail::Summary && frame.width <= Frame::NARROW.width;
    // A card shows a result, not a move.
    let flags = place(if is_card { Scene { before: scene.after, ..scene } } else { scene });
    // The tape keeps its height from step to step, however the flags stack.
    let lanes = match detail {
        Detail::Full if frame.is_wide() => {
            scene.every_step().map(|scene| place(scene).height()).max().unwrap_or(0)
        }
        _ => flags.height(),
    };
    let top = lanes + 4;
    let mut svg = Svg::default();
    let mut y = top;
    let replicas = view.replicas().take(if detail == Detail::Summary { 1 } else { usize::MAX });
    for (nth, replica) in replicas.enumerate() {
        let (height, gap) = match (detail, nth) {
            (Detail::Full, 0) => (48, 8),
            (Detail::Full, _) => (32, 8),
            (_, 0) => (44, 5),
            _ => (11, 5),
        };
        row(&mut svg, &grid, view, replica, y, height);
        if frame.has_labels {
            label(&mut svg, scene, id, replica, frame, (y, height));
        }
        y += height + gap;
    }
    let bottom = y - 2;
    flags.fly(&mut svg, &grid, top, bottom);
    let mut height = bottom;
    if detail != Detail::Full && !is_card {
        let readers = Flags::place(readers::named_flags(scene, id), &grid);
        readers.hang(&mut svg, bottom, bottom + 11);
        height += if readers.height() > 0 { readers.height() + 8 } else { 0 };
    }
    svg.finish(frame.width, height, &describe(id, view))
}

fn row(
    svg: &mut Svg,
    grid: &Grid,
    view: &PartitionView,
    replica: &ReplicaView,
    y: i32,
    height: i32,
) {
    for column in grid.columns_until(replica.log.end()) {
        let area = grid.area(&column, y, height);
        match replica.log.at(column.start).filter(|_| column.end - column.start == 1) {
            Some(record) => Cell {
                unreplicated: record.offset >= view.hw(),
                ..Cell::in_log(record, &replica.log)
            }
            .draw(svg, area),
            None => cells::elided(svg, area, &column),
        }
    }
    if view.leo() == Offset(0) && height >= 44 {
        svg.text("aside", (grid.frame.gutter + 12, y + 27), "no records yet");
    }
}

fn label(
    svg: &mut Svg,
    scene: Scene,
    id: &PartitionId,
    replica: &ReplicaView,
    frame: Frame,
    (y, height): (i32, i32),
) {
    let fetches =
        Traffic::Replication { follower: Some(replica.broker), partition: Some(id.clone()) };
    let is_leader = replica.broker == scene.after.partitions[id].leader.broker;
    let (glyph, role, tone) = match scene.after.holds.iter().any(|hold| hold.covers(&fetches)) {
        _ if is_leader => (Glyph::Leader, "leader", "role leader"),
        _ if !scene.after.partitions[id].isr.contains(&replica.broker) => {
            (Glyph::OutOfSync, if frame.is_wide() { "out of sync" } else { "out" }, "role loss")
        }
        true => (Glyph::Paused, "held", "role open"),
        false => (Glyph::InSync, "in sync", "role"),
    };
    let name = replica.broker.to_string();
    let x = if frame.is_wide() { 0 } else { frame.width - 62 };
    let middle = y + height / 2;
    if height >= 32 {
        svg.text("name", (x, middle - 3), name);
        svg.group(tone, "", |svg| {
            svg.glyph(glyph, (x, middle + 2));
            svg.text("small", (x + 16, middle + 12), role);
        });
    } else {
        svg.group(tone, "", |svg| {
            svg.glyph(glyph, (x, middle - 6));
            let text = if frame.is_wide() { format!("{name} {role}") } else { name };
            svg.text("small", (x + if frame.is_wide() { 16 } else { 13 }, middle + 4), text);
        });
    }
    let old = scene.before.partitions[id].replicas().find(|old| old.broker == replica.broker);
    let copied = replica.log.end() - old.map_or(Offset(0), |old| old.log.end());
    if frame.is_wide() && !is_leader && height >= 32 && copied > 0 {
        let note = format!("fetched {}", words::count(copied as usize, "record"));
        svg.text("aside end", (frame.width, middle + 4), note);
    }
}

fn describe(id: &PartitionId, view: &PartitionView) -> String {
    let followers = view.followers.iter().map(|follower| {
        let sync = if view.isr.contains(&follower.broker) { "in" } else { "out of" };
        format!(" {}, {sync} sync, has copied up to {}.", follower.broker, follower.log.end())
    });
    format!(
        "Partition {id}, led by {}. Last stable offset {}, high watermark {}, log end offset {}.{}",
        view.leader.broker,
        view.lso,
        view.hw(),
        view.leo(),
        followers.collect::<String>()
    )
}
