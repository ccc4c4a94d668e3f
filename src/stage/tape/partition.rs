//! A partition: each replica's log, under the leader's flags.

use super::flags::{self, Flag, Flags};
use super::grid::{Frame, Grid};
use super::replicas::Row;
use super::story::Story;
use super::{readers, replicas, segments};
use crate::kafka::{BrokerId, Offset, PartitionId};
use crate::stage::Scene;
use crate::stage::drawing::{Boundary, Canvas, Drawing, Glyph, text_width};
use crate::stage::panel::phrase::{Phrase, Span, Tone, plain, strong, toned};
use crate::stage::panel::{Panel, PanelId};
use crate::trace::{Fate, PartitionView, Snapshot};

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
    pub(in crate::stage) fn marks(
        snapshot: &Snapshot,
        id: &PartitionId,
        story: &Story,
    ) -> Vec<Offset> {
        let view = snapshot.partition(id);
        let mut marks = vec![view.log.end, view.hw, view.lso];
        if story.moves_start || story.has_segments {
            marks.extend([view.log.start, view.log.local_start]);
        }
        let shares = snapshot.shares.iter().filter(|((_, partition), _)| partition == id);
        marks.extend(shares.flat_map(|(_, share)| [share.window.start, share.window.end]));
        marks.extend(snapshot.consumers.values().filter_map(|consumer| consumer.positions.get(id)));
        marks.extend(snapshot.groups.values().filter_map(|group| group.committed.get(id)));
        marks.extend(view.replicas.iter().map(|replica| replica.end()));
        let lanes = snapshot.mirrors.values().filter_map(|mirror| mirror.partitions.get(id));
        marks.extend(
            lanes
                .flat_map(|lane| {
                    [
                        lane.position,
                        lane.stored,
                        lane.skipped.get_min().copied(),
                        Some(view.log.start),
                    ]
                })
                .flatten(),
        );
        marks
    }

    /// How much the step did to a partition and its readers.
    pub(in crate::stage) fn activity(self, id: &PartitionId) -> usize {
        let [before, after] =
            [self.before, self.after].map(|state| Scene::marks(state, id, &Story::default()));
        let moved = before.iter().zip(&after).filter(|(before, after)| before != after).count();
        let shares = self.after.shares.iter().filter(|((_, partition), _)| partition == id);
        let settled = shares.filter(|(key, share)| {
            self.before.shares.get(key).is_none_or(|old| old.window != share.window)
        });
        let (old, new) = (self.before.partition(id), self.after.partition(id));
        let is_restated =
            |broker: &BrokerId| self.before.brokers[broker] != self.after.brokers[broker];
        let changes = [
            (&old.isr, &old.elr) != (&new.isr, &new.elr),
            old.leader != new.leader,
            old.leader.iter().any(is_restated),
            new.replicas.iter().any(|replica| is_restated(&replica.broker)),
            !old.is_continued_by(new),
            (&old.log.segments, old.log.copied_end) != (&new.log.segments, new.log.copied_end)
                && old.log.end == new.log.end,
        ];
        moved
            + before.len().abs_diff(after.len())
            + settled.count()
            + changes.into_iter().filter(|changed| *changed).count()
    }

    /// The columns that a partition and its readers share.
    pub(in crate::stage) fn grid(self, id: &PartitionId, frame: Frame) -> Grid {
        self.grid_for(id, frame, self.story(id))
    }

    /// The same with the start of the log in sight, also where no flag stands on it.
    pub(in crate::stage) fn grid_from_start(self, id: &PartitionId, frame: Frame) -> Grid {
        self.grid_for(id, frame, Story { moves_start: true, ..self.story(id) })
    }

    fn grid_for(self, id: &PartitionId, frame: Frame, story: Story) -> Grid {
        let marks = |state| Scene::marks(state, id, &story);
        let end = |state: &Snapshot| {
            state
                .partition(id)
                .replicas
                .iter()
                .map(|replica| replica.end())
                .max()
                .unwrap_or_default()
        };
        let about = (id.clone(), story.moves_start || story.has_segments);
        let span = || {
            let first = self.states().flat_map(marks).min().unwrap_or_default();
            (first, self.states().map(end).max().unwrap_or_default())
        };
        let (first, last) = self.recall(|memory| &memory.spans, about, span);
        // A record may be written and lost within one step.
        let lost = self.lost_end(id);
        let last = last.max(lost);
        let mut wanted = [marks(self.after), marks(self.before)].concat();
        wanted.extend(
            self.after
                .partition(id)
                .log
                .segments
                .iter()
                .rev()
                .take(4)
                .map(|segment| segment.base)
                .filter(|_| story.has_segments),
        );
        Grid::new(frame, first..last, end(self.after).max(end(self.before)).max(lost), &wanted)
    }

    /// Where the records end that any replica lost in this step.
    pub(in crate::stage) fn lost_end(self, id: &PartitionId) -> Offset {
        let replicas = self.after.partition(id).replicas.iter();
        let lost = replicas.flat_map(|replica| replicas::lost(self, id, replica.broker));
        lost.map(|record| record.offset + 1).max().unwrap_or_default()
    }

    pub(in crate::stage) fn cluster_flags(
        self,
        id: &PartitionId,
        story: &Story,
        merged: bool,
    ) -> Vec<Flag> {
        let Some(after) = self.after.online(id) else { return Vec::new() };
        let before =
            Some(self.before.partition(id)).filter(|before| before.topic_id == after.topic_id);
        let flag = |boundary, read: fn(&PartitionView) -> Offset| {
            Flag::new(boundary, before.map(read), read(after))
        };
        let flags = [
            (story.moves_start || story.is_tiered, flag(Boundary::LogStart, |view| view.log.start)),
            (
                after.log.local_start > after.log.start,
                flag(Boundary::LocalStart, |view| view.log.local_start),
            ),
            (
                story.has_transactions,
                Flag { pinned: after.lso < after.hw, ..flag(Boundary::Lso, |view| view.lso) },
            ),
            (
                true,
                Flag {
                    pinned: after.isr.len() < after.min_isr,
                    ..flag(Boundary::Hw, |view| view.hw)
                },
            ),
            (true, flag(Boundary::Leo, |view| view.log.end)),
        ];
        let flags = flags.into_iter().filter_map(|(shown, flag)| shown.then_some(flag)).collect();
        if merged { flags::merge(flags, "·") } else { flags }
    }
}

pub fn panel(scene: Scene, id: &PartitionId, detail: Detail) -> Panel {
    let (view, story) = (scene.after.partition(id), scene.story(id));
    let panel = Panel::new(PanelId::Partition(id.clone()), "Partition")
        .name(id)
        .changed(scene.activity(id) > 0);
    if !view.exists() {
        return panel.note(if scene.before.partition(id).exists() {
            "deleted with its topic"
        } else {
            "does not exist"
        });
    }
    let fits_gutter = text_width(&id.to_string(), 13) < Frame::WIDE.gutter - 8;
    let panel =
        match detail == Detail::Compact && fits_gutter && !story.has_faults && !story.changes_isr {
            true => panel.slim(),
            false => panel.styled_note(
                instability(scene, view)
                    .or_else(|| (story.has_faults || story.changes_isr).then(|| leadership(view)))
                    .unwrap_or_default(),
            ),
        };
    panel.tape(|frame| draw(scene, id, frame, detail))
}

/// What holds the LSO back, if something does.
fn instability(scene: Scene, view: &PartitionView) -> Option<Phrase> {
    let record = view
        .log
        .at(view.lso)
        .filter(|record| record.transaction.is_some() && !record.is_marker())?;
    let sender = scene.short(record.payload.sender.as_deref().unwrap_or_default(), 12, 160);
    Some(match view.log.fate(record) {
        Fate::Open => {
            Phrase::from(Span::Glyph(Glyph::Open, Tone::Open))
                + plain(format!(" open transaction of {sender}"))
        }
        Fate::Plain | Fate::Committed | Fate::Aborted => {
            plain(format!("the marker of {sender} is not replicated"))
        }
    })
}

/// `{1, 3}`, `empty`.
pub fn broker_set(brokers: &[BrokerId]) -> String {
    let numbers: Vec<_> = brokers.iter().map(|broker| broker.node_id().to_string()).collect();
    if brokers.is_empty() { "empty".to_owned() } else { format!("{{{}}}", numbers.join(", ")) }
}

/// The controller's record, in a few words.
fn leadership(view: &PartitionView) -> Phrase {
    let set = |brokers| strong(broker_set(brokers));
    let least =
        if view.min_isr > 1 { format!(", minimum {}", view.min_isr) } else { String::new() };
    let parts = [
        view.leader.is_none().then(|| toned(Tone::Loss, "offline: no leader")),
        Some(plain("leader epoch ") + strong(view.leader_epoch)),
        Some(plain("ISR ") + set(&view.isr) + plain(least)),
        (!view.elr.is_empty()).then(|| plain("ELR ") + set(&view.elr)),
    ];
    Phrase::join(parts.into_iter().flatten(), " · ")
}

pub fn draw(scene: Scene, id: &PartitionId, frame: Frame, detail: Detail) -> Drawing {
    let (view, story) = (scene.after.partition(id), scene.story(id));
    let mut grid = scene.grid(id, frame);
    grid.has_heading = detail == Detail::Compact && !story.has_faults && !story.changes_isr;
    let merged = detail == Detail::Compact && frame.is_wide();
    let place = |scene: Scene| Flags::place(scene.cluster_flags(id, &story, merged), &grid);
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
    let mut canvas = Canvas::default();
    let mut y = top;
    for (broker, height) in rows(view, &story, detail) {
        y = Row { scene, id, broker, grid: &grid }.draw(&mut canvas, y, height)
            + if detail == Detail::Full { 8 } else { 5 };
    }
    if story.is_tiered && detail != Detail::Summary {
        y = replicas::remote(&mut canvas, &grid, view, y) + 8;
    }
    let bottom = y - 2;
    flags.fly(&mut canvas, &grid, top, bottom);
    let mut height = bottom;
    if story.has_segments && detail != Detail::Summary {
        segments::draw(&mut canvas, &grid, &view.log, scene.after.time, bottom + 6);
        height = bottom + 6 + segments::HEIGHT;
    }
    if detail != Detail::Full && !is_card {
        let readers = Flags::place(readers::named_flags(scene, id), &grid);
        readers.hang(&mut canvas, height, height + 11);
        height += if readers.height() > 0 { readers.height() + 8 } else { 0 };
    }
    canvas.finish(frame.width, height, &describe(scene, id))
}

/// Which brokers get a row, and how tall each is. Rows keep their places when the leader changes.
fn rows(view: &PartitionView, story: &Story, detail: Detail) -> Vec<(BrokerId, i32)> {
    let foremost = view.leader.or(view.replicas.first().map(|replica| replica.broker));
    let is_wanted = |broker: &&BrokerId| detail != Detail::Summary || foremost == Some(**broker);
    let height = |broker: BrokerId| match (detail, foremost == Some(broker)) {
        (Detail::Full, _) if story.has_faults => 44,
        (Detail::Full, true) => 48,
        (Detail::Full, false) => 32,
        (_, true) => 44,
        _ if story.has_faults => 32,
        _ => 11,
    };
    story.brokers.iter().filter(is_wanted).map(|broker| (*broker, height(*broker))).collect()
}

fn describe(scene: Scene, id: &PartitionId) -> String {
    let view = scene.after.partition(id);
    let mut words = match view.leader {
        Some(leader) if view.is_online => format!(
            "Partition {id}, led by {leader}. Log start {}, last stable offset {}, high watermark {}, log end offset {}.",
            view.log.start, view.lso, view.hw, view.log.end
        ),
        Some(leader) => format!("Partition {id}, whose leader {leader} is down."),
        None => format!("Partition {id}, which has no leader."),
    };
    for follower in view.followers() {
        let role = replicas::role(scene, id, follower.broker).long;
        words += &format!(" {}, {role}, has up to {}.", follower.broker, follower.end());
    }
    words
}
