//! A mirrored partition: the source's log above, the target's below, and a line for each copy.

use std::ops::Range;
use std::sync::LazyLock;

use super::flags::{self, Flag, Flags};
use super::grid::{Frame, Grid};
use super::readers;
use super::replicas::Row;
use crate::kafka::{MirrorState, Name, Offset, PartitionId, words};
use crate::stage::Scene;
use crate::stage::drawing::{Boundary, Canvas, Drawing, Rect, text_width};
use crate::stage::panel::phrase::{Phrase, Tone, plain, strong, toned};
use crate::stage::panel::{Panel, PanelId};
use crate::trace::{MirrorPartitionView, Snapshot};

const MOST_PANELS: usize = 3;
const TAPE: i32 = 44;
/// The room between the tapes.
const BETWEEN: i32 = 58;

#[derive(Clone)]
pub struct Link<'a> {
    pub mirror: &'a Name,
    pub source: Scene<'a>,
    pub id: &'a PartitionId,
    pub target: Scene<'a>,
    pub remote: PartitionId,
}

/// The mirrored partitions that are drawn: those that ever hold a record, up to a few.
fn links(scene: Scene<'_>) -> Vec<Link<'_>> {
    let mut links = Vec::new();
    for source in scene.every_cluster() {
        for (mirror, route) in source.setup.mirrors() {
            let used = source.after.mirrors[&mirror.name]
                .partitions
                .keys()
                .filter(|id| source.length(id).0 > 0)
                .take(MOST_PANELS);
            links.extend(used.map(|id| Link {
                mirror: &mirror.name,
                source,
                id,
                target: scene.in_cluster(route.target),
                remote: PartitionId {
                    topic: source.setup.remote_name(mirror, &id.topic),
                    index: id.index,
                },
            }));
        }
    }
    links.truncate(MOST_PANELS);
    links
}

/// This cluster's partitions for whose own panels a mirror's stands.
pub fn drawn(scene: Scene) -> Vec<PartitionId> {
    let ends = links(scene).into_iter().flat_map(|link| {
        [(link.source.cluster, link.id.clone()), (link.target.cluster, link.remote)]
    });
    ends.filter(|(cluster, _)| *cluster == scene.cluster).map(|(_, id)| id).collect()
}

pub fn panels(scene: Scene) -> Vec<Panel> {
    let panel = |link: &Link| {
        let [before, after] =
            [link.source.before, link.source.after].map(|state| &state.mirrors[link.mirror]);
        let state = match (after.state, after.error) {
            (MirrorState::Running, _) => strong(after.state),
            (_, Some(error)) => toned(Tone::Loss, format!("failed: {error}")),
            _ => toned(Tone::Open, after.state),
        };
        let lag = link
            .lane(link.source.after)
            .position
            .zip(link.source.after.online(link.id))
            .map(|(position, view)| plain("lag ") + strong(view.hw - position));
        let is_guarded = link
            .source
            .setup
            .mirrors()
            .any(|(mirror, route)| mirror.name == *link.mirror && route.guard);
        let guard = is_guarded.then(|| plain("with a guard that is not part of Kafka"));
        let changed = before.state != after.state
            || link.source.activity(link.id) + link.target.activity(&link.remote) > 0;
        Panel::new(PanelId::Mirror(link.mirror.clone(), link.id.clone()), "Mirror")
            .name(link.mirror)
            .styled_note(Phrase::join([guard, Some(state), lag].into_iter().flatten(), " · "))
            .changed(changed)
            .tape(|frame| link.draw(frame))
    };
    links(scene).iter().map(panel).collect()
}

pub fn summary(scene: Scene, frame: Frame) -> Option<Drawing> {
    let link = links(scene).into_iter().next()?;
    // A card shows a result, not a move.
    let [source, target] =
        [link.source, link.target].map(|scene| Scene { before: scene.after, ..scene });
    Some(Link { source, target, ..link }.draw(frame))
}

impl Link<'_> {
    pub fn lane<'s>(&self, state: &'s Snapshot) -> &'s MirrorPartitionView {
        static NOT_FOUND: LazyLock<MirrorPartitionView> = LazyLock::new(Default::default);
        state.mirrors[self.mirror].partitions.get(self.id).unwrap_or(&NOT_FOUND)
    }

    /// What it has passed over. While it does not run, its position passes nothing new.
    pub fn skipped(&self) -> Vec<Offset> {
        let Scene { trace, cluster, step, after, .. } = self.source;
        let states = trace.histories[cluster].mirrors.get(self.mirror);
        let ran = states.and_then(|states| {
            states.up_to(step.end()).iter().rfind(|span| span.state == MirrorState::Running)
        });
        let Some(ran) = ran else { return Vec::new() };
        let last = ran.until.map_or(step.end(), |until| until.snapshot.saturating_sub(1));
        let then = &trace.clusters[cluster][last.min(step.end())].mirrors[self.mirror];
        let was_skipped = |offset: &Offset| {
            then.partitions.get(self.id).is_some_and(|lane| lane.skipped.contains(offset))
        };
        self.lane(after).skipped.iter().copied().filter(was_skipped).collect()
    }

    fn source_flags(&self) -> Vec<Flag> {
        let (old, lane) = (self.lane(self.source.before), self.lane(self.source.after));
        let (before, after) =
            (self.source.before.partition(self.id), self.source.after.partition(self.id));
        let start = (after.log.start.0 > 0)
            .then(|| Flag::new(Boundary::LogStart, Some(before.log.start), after.log.start));
        let stored = lane
            .stored
            .filter(|stored| Some(*stored) != lane.position)
            .map(|stored| Flag::new(Boundary::Stored(self.mirror.clone()), old.stored, stored));
        let position = lane.position.map(|position| {
            Flag::new(Boundary::Position(self.mirror.clone()), old.position, position)
        });
        let groups = self.source.after.groups.keys().filter_map(|group| {
            let [old, offset] = [self.source.before, self.source.after]
                .map(|state| state.committed(group, self.id));
            Some(
                Flag::new(Boundary::Committed(group.clone()), old, offset?)
                    .named(self.source.short_mono(group, 12, 88)),
            )
        });
        let end =
            after.is_online.then(|| Flag::new(Boundary::Leo, Some(before.log.end), after.log.end));
        flags::merge(
            start.into_iter().chain(groups).chain(stored).chain(position).chain(end).collect(),
            "·",
        )
    }

    fn target_flags(&self) -> Vec<Flag> {
        let (old, lane) = (self.lane(self.source.before), self.lane(self.source.after));
        let checkpoints = lane.checkpoints.iter().map(|(group, offset)| Flag {
            committed: true,
            ..Flag::new(
                Boundary::Checkpoint(group.clone()),
                old.checkpoints.get(group).copied().or(Some(Offset(-1))),
                *offset,
            )
        });
        checkpoints.chain(readers::named_flags(self.target, &self.remote)).collect()
    }

    fn draw(&self, frame: Frame) -> Drawing {
        let mut grids =
            [self.source.grid(self.id, frame), self.target.grid_from_start(&self.remote, frame)];
        let pitch = grids[0].pitch.min(grids[1].pitch);
        grids.iter_mut().for_each(|grid| grid.set_pitch(pitch));
        let [above, below] = &grids;
        let flags = Flags::place(self.source_flags(), above);
        let top = flags.height() + 4;
        let lower = top + TAPE + BETWEEN;
        let mut canvas = Canvas::default();
        self.draw_copies(&mut canvas, [above, below], top + TAPE, BETWEEN);
        tape(&mut canvas, self.source, self.id, above, top);
        tape(&mut canvas, self.target, &self.remote, below, lower);
        flags.fly(&mut canvas, above, top, top + TAPE + 3);
        self.draw_skipped(&mut canvas, above, top + TAPE + 6);
        let hanging = Flags::place(self.target_flags(), below);
        hanging.hang(&mut canvas, lower + TAPE + 3, lower + TAPE + 14);
        let height = lower + TAPE + if hanging.height() > 0 { hanging.height() + 12 } else { 2 };
        canvas.finish(frame.width, height, &self.describe())
    }

    /// Joins each copy to its original, where both have a cell of their own.
    pub fn draw_copies(
        &self,
        canvas: &mut Canvas,
        [above, below]: [&Grid; 2],
        y: i32,
        height: i32,
    ) {
        let (copies, known) =
            (&self.lane(self.source.after).copies, self.lane(self.source.before).copies.len());
        let middle = |grid: &Grid, offset: Offset| {
            grid.columns.contains(&(offset..offset + 1)).then(|| grid.x(offset) + grid.pitch / 2)
        };
        for column in &below.columns {
            let Ok(nth) = copies.binary_search_by_key(&column.start, |(_, copy)| *copy) else {
                continue;
            };
            let (record, copy) = &copies[nth];
            let is_of_this_topic = record.topic_id == self.source.after.partition(self.id).topic_id;
            let Some((from, to)) =
                middle(above, record.offset).zip(middle(below, *copy)).filter(|_| is_of_this_topic)
            else {
                continue;
            };
            let (drop, bend, end) = (height * 2 / 7, y + height * 2 / 3, y + height - 2);
            canvas.group(if nth < known { "hop copy" } else { "hop copy now" }, |canvas| {
                canvas.path(
                    "line",
                    format!(
                        "M{from}.5 {y}v{drop}C{from}.5 {bend} {to}.5 {} {to}.5 {}",
                        bend - 6,
                        end - 5
                    ),
                );
                canvas.path("head", format!("M{to}.5 {end}l-3.5 -6h7z"));
            });
        }
    }

    /// Returns what the brackets and their words cover.
    pub fn draw_skipped(&self, canvas: &mut Canvas, grid: &Grid, y: i32) -> Vec<Rect> {
        let mut drawn: Vec<Rect> = Vec::new();
        for (first, last) in words::runs(self.skipped().iter().map(|offset| offset.0)) {
            let offsets: Range<Offset> = Offset(first)..Offset(last + 1);
            let area = grid.area(&offsets, y, 22);
            // Runs inside one elided column have no room of their own.
            if drawn.last().is_some_and(|last| last.right() > area.x) {
                continue;
            }
            drawn.push(area);
            let labels = [
                format!("skipped {}", words::offset_runs(offsets.start.until(offsets.end))),
                "skipped".to_owned(),
            ];
            canvas.group("bracket locked loss", |canvas| {
                canvas.path("line", format!("M{}.5 {y}v5.5h{}v-5.5", area.x, area.width - 1));
                let label =
                    labels.into_iter().find(|label| text_width(label, 11) <= area.width + 12);
                label.into_iter().for_each(|label| {
                    canvas.text("small middle", (area.x + area.width / 2, y + 19), label)
                });
            });
        }
        drawn
    }

    fn describe(&self) -> String {
        let lane = self.lane(self.source.after);
        let (log, copy) = (
            &self.source.after.partition(self.id).log,
            &self.target.after.partition(&self.remote).log,
        );
        let position = lane
            .position
            .map_or("has no position".to_owned(), |position| format!("is at offset {position}"));
        let skipped = match self.skipped() {
            none if none.is_empty() => String::new(),
            offsets => format!(" It has skipped {}.", words::offsets(offsets)),
        };
        format!(
            "{} starts at {} and ends at {}. {} {position}.{skipped} Its copy {} ends at {}.",
            self.id, log.start, log.end, self.mirror, self.remote, copy.end
        )
    }
}

/// One cluster's log, under the cluster's name.
fn tape(canvas: &mut Canvas, scene: Scene, id: &PartitionId, grid: &Grid, y: i32) {
    let (view, frame) = (scene.after.partition(id), grid.frame);
    let cluster = scene.setup.name.as_deref().unwrap_or_default();
    let (x, room) = if frame.is_wide() { (0, frame.gutter - 8) } else { (frame.width - 62, 62) };
    canvas.text("name", (x, y + 19), scene.short(cluster, 13, room));
    let so_far = &scene.trace.clusters[scene.cluster][..=scene.step.end()];
    let has_existed = || so_far.iter().any(|then| then.partition(id).exists());
    match (view.is_online, view.exists()) {
        (true, _) => canvas.text("small", (x, y + 34), scene.short(id, 11, room)),
        _ if !has_existed() => canvas.text("small", (x, y + 34), "no topic"),
        (_, exists) => canvas.group("role loss", |canvas| {
            canvas.text("small", (x, y + 34), if exists { "down" } else { "deleted" })
        }),
    }
    let Some(replica) = view.replicas.first() else { return };
    grid.draw_break(canvas, Offset(0), y, TAPE);
    for column in grid.columns_until(view.log.end) {
        Row { scene, id, broker: replica.broker, grid }.cell(
            canvas,
            (view, &view.log),
            &column,
            (y, TAPE),
        );
    }
}
