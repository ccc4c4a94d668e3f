//! How often a group has processed each record: once, twice, or never although it has moved on.

use super::cells::{self, Cell};
use super::grid::Frame;
use crate::kafka::{Name, Offset, PartitionId, words};
use crate::scenario::{Action, Call};
use crate::stage::Scene;
use crate::stage::drawing::{Canvas, Drawing, Glyph};
use crate::stage::panel::{Panel, PanelId};
use crate::trace::{ConsumerView, Fate, Record, Snapshot};

const HEIGHT: i32 = 44;

/// One for each group whose script processes records of these partitions.
pub fn panels(scene: Scene, partitions: &[&PartitionId]) -> Vec<Panel> {
    let panel = |group: &Name| {
        let members = scene.consumers_of(group);
        scene.lines().find(|line| {
            matches!(
                &line.action,
                Action::Call(name, Call::Process(_)) if members.contains(&name)
            )
        })?;
        let is_read = |id: &&&PartitionId| {
            scene.last().partition(id).log.end.0 > 0
                && members.iter().any(|name| scene.after.consumers[*name].subscription.contains(id))
        };
        let read: Vec<_> = partitions.iter().filter(is_read).copied().collect();
        let effects = |state: &Snapshot| {
            members.iter().map(|name| state.consumers[*name].processed.len()).sum::<usize>()
        };
        let panel = Panel::new(PanelId::Effects(group.clone()), "Processed by")
            .name(group)
            .note(format!("{} outside Kafka", words::count(effects(scene.after), "effect")));
        let changed = effects(scene.before) != effects(scene.after);
        (!read.is_empty()).then(|| {
            panel.changed(changed).tape(|frame| draw(scene, group, &members, &read, frame))
        })
    };
    scene.setup.groups.iter().filter_map(|group| panel(&group.name)).collect()
}

/// How far a group, or a consumer without one, has come in a partition.
pub struct Progress<'a> {
    /// What lay before its first position was never its business, unless the partition came later.
    pub began: Offset,
    committed: Offset,
    position: Offset,
    members: Vec<&'a ConsumerView>,
}

impl<'a> Progress<'a> {
    pub fn of(scene: Scene<'a>, group: Option<&Name>, members: &[&Name], id: &PartitionId) -> Self {
        let share_start = |state: &Snapshot| Some(state.share(group?, id)?.window.start);
        let position = |state: &Snapshot| {
            members
                .iter()
                .filter_map(|name| state.consumers[*name].positions.get(id).copied())
                .min()
        };
        let topic_id = scene.after.partition(id).topic_id;
        let is_original =
            scene.states().next().is_some_and(|first| first.partition(id).topic_id == topic_id);
        let began = scene.states().find_map(|state| position(state).or(share_start(state)));
        let committed = group.and_then(|group| scene.after.committed(group, id));
        Progress {
            began: began.filter(|_| is_original).unwrap_or_default(),
            committed: committed.or(share_start(scene.after)).unwrap_or_default(),
            position: position(scene.after).unwrap_or_default(),
            members: members.iter().map(|name| &scene.after.consumers[*name]).collect(),
        }
    }

    pub fn has_skipped(&self, record: &Record) -> bool {
        (self.began..self.position).contains(&record.offset)
            && !self.members.iter().any(|member| member.has_received(record))
    }

    pub fn has_passed(&self, record: &Record) -> bool {
        (self.began..self.committed).contains(&record.offset) || self.has_skipped(record)
    }
}

fn draw(
    scene: Scene,
    group: &Name,
    members: &[&Name],
    partitions: &[&PartitionId],
    frame: Frame,
) -> Drawing {
    let mut canvas = Canvas::default();
    let mut description = String::new();
    for (id, y) in partitions.iter().zip((0..).step_by(HEIGHT as usize + 6)) {
        let (grid, log) = (scene.grid(id, frame), &scene.after.partition(id).log);
        let progress = Progress::of(scene, Some(group), members, id);
        match frame.is_wide() {
            true => canvas.text("name", (0, y + 26), scene.short(id, 13, frame.gutter - 8)),
            false => canvas.text("name end", (frame.width, y + 26), scene.short(id, 13, 66)),
        }
        grid.draw_break(&mut canvas, Offset(0), y, HEIGHT);
        for column in grid.columns_until(log.end) {
            let area = grid.area(&column, y, HEIGHT);
            if column.end - column.start > 1 {
                cells::elided(&mut canvas, area, &column);
                description += &format!(
                    "{} of {id}: not shown. ",
                    words::capitalise(&words::offset_range(column.clone()))
                );
                continue;
            }
            let Some(record) =
                scene.record_ever_at(id, column.start).filter(|record| !record.is_marker())
            else {
                continue;
            };
            let cell = Cell { offset: record.offset, ..Cell::default() };
            let cell = match progress
                .members
                .iter()
                .map(|member| member.times_processed(record))
                .sum()
            {
                1_usize => {
                    Cell { tone: "done", glyph: Some(Glyph::Tick), value: "once".into(), ..cell }
                }
                count @ 2.. => Cell {
                    tone: "loss",
                    value: if count == 2 { "twice".into() } else { format!("×{count}") },
                    ..cell
                }
                .duplicate(),
                0 if log.fate(record) == Fate::Aborted => continue,
                0 if record.offset < progress.began
                    && record.offset < progress.committed.max(progress.position) =>
                {
                    continue;
                }
                0 if progress.has_passed(record) => Cell { value: "never".into(), ..cell }.lost(),
                0 => Cell { tone: "muted", unreplicated: true, value: "not yet".into(), ..cell },
            };
            description += &format!("Offset {} of {id}: {}. ", record.offset, cell.value);
            cell.draw(&mut canvas, area);
        }
    }
    if description.is_empty() {
        description += "There is no record to process yet.";
    }
    canvas.finish(frame.width, partitions.len() as i32 * (HEIGHT + 6) - 4, description.trim_end())
}
