//! One replica's row: its records, what has gone from it, and its role as a glyph and a word.

use std::ops::Range;

use super::cells::{self, Absence, Cell};
use super::grid::{Grid, within};
use crate::kafka::{BrokerId, BrokerState, Offset, PartitionId, Traffic, words};
use crate::scenario::{Action, BrokerAction, Line};
use crate::small::SmallMap;
use crate::stage::Scene;
use crate::stage::drawing::{Canvas, Glyph, Rect, fit};
use crate::trace::{Fate, Log, PartitionView, Record, Snapshot};

pub struct Role {
    pub glyph: Glyph,
    pub tone: &'static str,
    pub long: &'static str,
    pub short: &'static str,
}

pub fn role(scene: Scene, id: &PartitionId, broker: BrokerId) -> Role {
    let (view, state) = (scene.after.partition(id), scene.after.brokers[&broker]);
    let fetches = Traffic::Replication { follower: Some(broker), partition: Some(id.clone()) };
    let (is_leader, in_isr, in_elr) =
        (view.leader == Some(broker), view.isr.contains(&broker), view.elr.contains(&broker));
    let is_down = state.state == BrokerState::Down;
    let (glyph, tone, long, short) = match view.replica(broker) {
        None => (Glyph::Ring, "muted", "no replica", "none"),
        _ if is_down && is_leader => (Glyph::Cross, "loss", "down, still leader", "down"),
        _ if is_down && in_isr => (Glyph::Cross, "loss", "down, still in ISR", "down"),
        _ if is_down && in_elr => (Glyph::Cross, "loss", "down, eligible", "down"),
        _ if is_down => (Glyph::Cross, "loss", "down", "down"),
        Some(replica) if replica.leads && !is_leader => {
            (Glyph::Deposed, "loss", "thinks it leads", "stale")
        }
        _ if is_leader && state.isolated => (Glyph::Leader, "open", "leader, cut off", "cut off"),
        _ if is_leader && view.removing.contains(&broker) => {
            (Glyph::Leader, "leader", "leader, leaving", "leader")
        }
        _ if is_leader => (Glyph::Leader, "leader", "leader", "leader"),
        _ if state.isolated => (Glyph::Paused, "open", "cut off", "cut off"),
        _ if in_elr => (Glyph::OutOfSync, "open", "eligible", "eligible"),
        _ if !in_isr && view.adding.contains(&broker) => {
            (Glyph::OutOfSync, "open", "being added", "new")
        }
        _ if !in_isr => (Glyph::OutOfSync, "open", "out of sync", "out"),
        _ if scene.after.holds.iter().any(|hold| hold.covers(&fetches)) => {
            (Glyph::Paused, "open", "held, still in ISR", "held")
        }
        _ if view.removing.contains(&broker) => (Glyph::InSync, "", "in sync, leaving", "leaving"),
        _ => (Glyph::InSync, "", "in sync", "in sync"),
    };
    Role { glyph, tone, long, short }
}

pub struct Row<'a> {
    pub scene: Scene<'a>,
    pub id: &'a PartitionId,
    pub broker: BrokerId,
    pub grid: &'a Grid,
}

/// A replica's log before and after the step. Before, it counts only if it is of the same topic.
fn logs<'a>(scene: Scene<'a>, id: &PartitionId, broker: BrokerId) -> [Option<&'a Log>; 2] {
    let topic_id = scene.after.partition(id).topic_id;
    [scene.before, scene.after].map(|state| {
        let view = Some(state.partition(id)).filter(|view| view.topic_id == topic_id);
        view?.replica(broker)?.log.as_ref()
    })
}

/// What a replica lost from its end in this step.
pub fn lost<'a>(scene: Scene<'a>, id: &PartitionId, broker: BrokerId) -> Vec<&'a Record> {
    let [before, Some(log)] = logs(scene, id, broker) else { return Vec::new() };
    let known = before.map_or(0, |log| log.discarded.len());
    (known..log.discarded.len()).map(|nth| &*log.discarded[nth]).collect()
}

/// A record as one replica has it.
pub fn held(view: &PartitionView, log: &Log, record: &Record) -> Cell {
    // The leader's high watermark says nothing of a record that the leader does not have.
    let leaders = view.log.at(record.offset).filter(|_| view.is_online);
    let is_shared = leaders.is_none_or(|leaders| leaders.payload.id == record.payload.id);
    Cell { unreplicated: record.offset >= view.hw || !is_shared, ..Cell::in_log(record, log) }
}

impl Row<'_> {
    /// Draws the row from `y` down, and returns where it ends.
    pub fn draw(&self, canvas: &mut Canvas, y: i32, height: i32) -> i32 {
        let view = self.scene.after.partition(self.id);
        if self.grid.frame.has_labels {
            self.label(canvas, y, height);
        }
        let Some(log) = logs(self.scene, self.id, self.broker)[1] else { return y + height };
        self.grid.draw_break(canvas, Offset(0), y, height);
        for column in self.grid.columns_until(log.end) {
            self.cell(canvas, (view, log), &column, (y, height));
        }
        let lost = lost(self.scene, self.id, self.broker);
        if log.end == Offset(0)
            && height >= 44
            && view.leader == Some(self.broker)
            && lost.is_empty()
        {
            let words = if log.discarded.is_empty() { "no records yet" } else { "no records left" };
            canvas.text("aside", (self.grid.frame.gutter + 12, y + 27), words);
        }
        // Lost records whose offsets are in use again get a line of their own.
        let is_overwritten = lost.iter().any(|record| record.offset < log.end);
        let y_lost = if is_overwritten { y + height + 4 } else { y };
        let lost: SmallMap<Offset, &Record> =
            lost.into_iter().map(|record| (record.offset, record)).collect();
        if let Some(first) = lost.keys().next().filter(|_| is_overwritten) {
            self.grid.draw_break(canvas, *first, y_lost, height);
        }
        for column in &self.grid.columns {
            let area = self.grid.area(column, y_lost, height);
            match (within(&lost, column), lost.get(&column.start)) {
                (_, Some(record)) if column.end - column.start == 1 => {
                    Cell::of(record, log.fate(record)).lost().draw(canvas, area)
                }
                (Some(run), _) => {
                    let area = if is_overwritten {
                        area
                    } else {
                        self.grid.area(&(column.start.max(log.end)..column.end), y, height)
                    };
                    canvas.group("loss", |canvas| cells::elided(canvas, area, &run))
                }
                (None, _) => {}
            }
        }
        if is_overwritten && self.grid.frame.is_wide() && height >= 32 {
            canvas.group("role loss", |canvas| {
                canvas.text("small", (16, y_lost + height / 2 + 4), "discarded")
            });
        }
        y_lost + height
    }

    pub fn cell(
        &self,
        canvas: &mut Canvas,
        (view, log): (&PartitionView, &Log),
        column: &Range<Offset>,
        (y, height): (i32, i32),
    ) {
        let area = self.grid.area(column, y, height);
        match log.at(column.start) {
            _ if column.end <= log.local_start => {
                self.absent(canvas, area, column, Absence::Deleted)
            }
            _ if column.end - column.start > 1 => cells::elided(canvas, area, column),
            Some(record) => held(view, log, record).draw(canvas, area),
            None => self.absent(canvas, area, column, Absence::Compacted),
        }
    }

    /// A record that has gone still says which it was.
    fn absent(&self, canvas: &mut Canvas, area: Rect, column: &Range<Offset>, why: Absence) {
        cells::absent(canvas, area, column, why);
        let was = self.scene.record_ever_at(self.id, column.start);
        if let Some(record) =
            was.filter(|_| column.end - column.start == 1 && area.height >= cells::TALL)
        {
            Cell::of(record, Fate::Plain).draw_trace(canvas, area, why);
        }
    }

    fn label(&self, canvas: &mut Canvas, y: i32, height: i32) {
        let frame = self.grid.frame;
        let Role { glyph, tone, long, short } = role(self.scene, self.id, self.broker);
        let (name, word) = (self.broker.to_string(), if frame.is_wide() { long } else { short });
        let x = if frame.is_wide() { 0 } else { frame.width - 62 };
        let middle = y + height / 2;
        if height >= 32 {
            canvas.text("name", (x, middle - 3), &name);
        }
        canvas.group(&format!("role {tone}"), |canvas| {
            if height >= 32 {
                canvas.glyph(glyph, (x, middle + 2));
                canvas.text("small", (x + 16, middle + 12), word);
            } else {
                canvas.glyph(glyph, (x, middle - 6));
                let text = if frame.is_wide() { format!("{name} {word}") } else { name };
                canvas.text("small", (x + if frame.is_wide() { 16 } else { 13 }, middle + 4), text);
            }
        });
        if let Some(news) = self.news().filter(|_| frame.is_wide() && height >= 32) {
            canvas.text(
                "aside end",
                (frame.width, middle + 4),
                fit(&news, 12, 110).unwrap_or_default(),
            );
        }
    }

    fn news(&self) -> Option<String> {
        let [before, after] = logs(self.scene, self.id, self.broker);
        let lost = lost(self.scene, self.id, self.broker).len();
        if lost > 0 {
            let loses = |line: &Line| {
                matches!(
                    line.action,
                    Action::Broker(id, BrokerAction::Crash { lose: 1.. }) if id == self.broker
                )
            };
            return Some(format!(
                "{} {}",
                if self.scene.step.actions.iter().any(loses) { "lost" } else { "dropped" },
                words::count(lost, "record")
            ));
        }
        let leads = |state: &Snapshot| {
            state.partition(self.id).replica(self.broker).is_some_and(|replica| replica.leads)
        };
        let log = after.filter(|_| !self.scene.moments().iter().any(leads))?;
        let was = before.map_or(log.start, |log| log.end);
        match log.end - was {
            ..=0 => None,
            // Across a gap, the offsets do not say how many records came.
            grown if log.between(was, log.end).count() < grown as usize => {
                Some(format!("now ends at {}", log.end))
            }
            grown => Some(format!("fetched {}", words::count(grown as usize, "record"))),
        }
    }
}

pub fn remote_cell(canvas: &mut Canvas, log: &Log, column: &Range<Offset>, area: Rect) {
    match log.at(column.start).filter(|_| column.end - column.start == 1) {
        _ if column.end <= log.start => cells::absent(canvas, area, column, Absence::Deleted),
        Some(record) => Cell::in_log(record, log).draw(canvas, area),
        None => cells::elided(canvas, area, column),
    }
}

/// Draws what remote storage holds from `y` down, and returns where that ends.
pub fn remote(canvas: &mut Canvas, grid: &Grid, view: &PartitionView, y: i32) -> i32 {
    const HEIGHT: i32 = 44;
    let log = &view.log;
    if log.copied_end > Offset(0) {
        grid.draw_break(canvas, Offset(0), y, HEIGHT);
    }
    for column in grid.columns_until(log.copied_end) {
        remote_cell(canvas, log, &column, grid.area(&column, y, HEIGHT));
    }
    let x = if grid.frame.is_wide() { 0 } else { grid.frame.width - 62 };
    canvas.text("name", (x, y + 19), "remote");
    canvas.group("role", |canvas| {
        canvas.glyph(Glyph::Archive, (x, y + 24));
        canvas.text("small", (x + 16, y + 34), "storage");
    });
    y + HEIGHT
}
