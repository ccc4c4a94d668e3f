//! The flags of a track, in no more lanes than their band has.

use super::Along;
use super::band::{Reader, Row};
use super::plan::{GAP, Plan, Slot};
use super::sheet::{LEFT, Sheet, hull};
use crate::kafka::{Aspect, Field, Name, Subject, Target};
use crate::stage::drawing::{Boundary, Rect, text_width};
use crate::stage::facts::outlook;
use crate::stage::tape::flags::{self, Flag, Flags, LANE};
use crate::stage::tape::readers::NOWHERE;
use crate::stage::tape::story::Story;

/// More than these could never stand in two lanes.
const MOST_FLAGS: usize = 7;

impl Along<'_> {
    /// From left to right where they coincide.
    pub(super) fn flags(&self, row: &Row) -> Vec<Flag> {
        match row {
            Row::Marks(reader) => self.reader_flags(reader),
            Row::Checkpoints => [self.checkpoints(), self.cluster_flags(true)].concat(),
            _ => {
                let is_shared = self
                    .course
                    .share_groups
                    .iter()
                    .any(|group| self.scene.last().share(group, self.id).is_some());
                let others = [self.share_flags(), self.mirror_flags()].concat();
                let (starts, ends): (Vec<_>, Vec<_>) = self
                    .cluster_flags(!others.is_empty() || is_shared)
                    .into_iter()
                    .partition(|flag| {
                        matches!(flag.boundaries[..], [Boundary::LogStart | Boundary::LocalStart])
                    });
                [starts, others, ends].concat()
            }
        }
    }

    /// Among others, only those that tell something of their own.
    fn cluster_flags(&self, is_among_others: bool) -> Vec<Flag> {
        let course = self.course;
        let is_pointed = |field| course.pointed.contains(&field);
        let story = Story {
            moves_start: course.story.moves_start || is_pointed(Field::LogStart),
            has_transactions: course.lso_trails || is_pointed(Field::Lso),
            ..course.story.clone()
        };
        let mut flags = self.scene.cluster_flags(self.id, &story, false);
        flags.retain(|flag| match flag.boundaries[..] {
            _ if self.scene.run.is_basic => false,
            [Boundary::Hw] => is_pointed(Field::Hw) || course.hw_trails || !is_among_others,
            [Boundary::Leo] => {
                is_pointed(Field::Leo)
                    || course.hw_trails
                    || !(is_among_others || course.lso_trails)
            }
            [Boundary::LogStart] => {
                is_pointed(Field::LogStart) || (flag.offset.0 > 0 && course.copy_of.is_none())
            }
            _ => course.copy_of.is_none() || is_pointed(Field::Lso),
        });
        flags
    }

    fn share_flags(&self) -> Vec<Flag> {
        let Some(group) = self.course.share_groups.first() else { return Vec::new() };
        let [old, new] = [self.scene.before, self.scene.after]
            .map(|state| Some(&state.share(group, self.id)?.window));
        let Some(window) = new else { return Vec::new() };
        let pinned = window.in_flight().any(|(_, slot)| slot.state.is_finished());
        vec![
            Flag { pinned, ..Flag::new(Boundary::Spso, old.map(|old| old.start), window.start) },
            Flag::new(Boundary::Speo, old.map(|old| old.end), window.end),
        ]
    }

    fn mirror_flags(&self) -> Vec<Flag> {
        let Some((mirror, _)) = &self.course.copied_by else { return Vec::new() };
        let [old, new] = [self.scene.before, self.scene.after]
            .map(|state| state.mirrors[mirror].partitions.get(self.id));
        let Some(lane) = new else { return Vec::new() };
        let is_told = self.view.cast.asks(&[Field::Stored]);
        let stored = lane.stored.filter(|_| is_told).map(|stored| {
            Flag::new(Boundary::Stored(mirror.clone()), old.and_then(|old| old.stored), stored)
        });
        let position = lane.position.map(|position| {
            let was = old.and_then(|old| old.position);
            self.of_reader(mirror, Flag::new(Boundary::Position(mirror.clone()), was, position))
        });
        stored.into_iter().chain(position).collect()
    }

    fn of_reader(&self, name: &Name, flag: Flag) -> Flag {
        Flag { is_reader: true, ..flag.named(self.scene.short_mono(name, 12, 88)) }
    }

    fn checkpoints(&self) -> Vec<Flag> {
        let Some((mirror, source)) = &self.course.copy_of else { return Vec::new() };
        let source = self.view.along(*source);
        let [old, new] = [source.scene.before, source.scene.after]
            .map(|state| state.mirrors[mirror].partitions.get(source.id));
        let flag = |(group, offset): (&Name, &_)| {
            let was = old.and_then(|old| old.checkpoints.get(group).copied()).or(NOWHERE);
            Flag { committed: true, ..Flag::new(Boundary::Checkpoint(group.clone()), was, *offset) }
        };
        new.into_iter().flat_map(|lane| &lane.checkpoints).map(flag).collect()
    }

    fn reader_flags(&self, reader: &Reader) -> Vec<Flag> {
        let (scene, id) = (self.scene, self.id);
        let is_named = !self.view.slots.is_empty() && !self.has(Row::Receipts(reader.clone()));
        let mut flags = Vec::new();
        if let Some(group) = &reader.group {
            let is_one_of_several = is_named && scene.setup.groups.len() > 1;
            let owner = if is_one_of_several {
                scene.short_mono(group, 12, 88) + " "
            } else {
                String::new()
            };
            flags.extend(scene.committed_flag(group, id, format!("{owner}committed")));
            let pending = scene
                .after
                .pending(group, id)
                .map(|offset| Flag::new(Boundary::Pending(group.clone()), None, offset));
            flags.extend(pending.map(|flag| Flag { pinned: true, committed: true, ..flag }));
        }
        let position = |name| Some((name, scene.position_flag(name, id, "position".to_owned())?));
        let positions: Vec<_> = reader.members.iter().filter_map(position).collect();
        let is_named = is_named || positions.len() > 1;
        for (name, flag) in positions {
            flags.push(if is_named { self.of_reader(name, flag) } else { flag });
        }
        flags
    }

    fn target_of(&self, boundary: &Boundary) -> Option<Target> {
        let id = self.id.clone();
        let (subject, field) = match boundary.clone() {
            Boundary::LogStart => (Subject::Partition(id), Field::LogStart),
            Boundary::LocalStart => (Subject::Partition(id), Field::LocalStart),
            Boundary::Lso => (Subject::Partition(id), Field::Lso),
            Boundary::Hw => (Subject::Partition(id), Field::Hw),
            Boundary::Leo => (Subject::Partition(id), Field::Leo),
            Boundary::Spso => (
                Subject::SharePartition(self.course.share_groups.first()?.clone(), id),
                Field::Spso,
            ),
            Boundary::Speo => (
                Subject::SharePartition(self.course.share_groups.first()?.clone(), id),
                Field::Speo,
            ),
            Boundary::Position(name) if self.scene.after.mirrors.contains_key(&name) => {
                (Subject::MirrorPartition(name, id), Field::Position)
            }
            Boundary::Position(name) => (Subject::Reader(name, id), Field::Position),
            Boundary::Stored(mirror) => (Subject::MirrorPartition(mirror, id), Field::Stored),
            Boundary::Committed(group) => (Subject::GroupPartition(group, id), Field::Committed),
            Boundary::Pending(group) => (Subject::GroupPartition(group, id), Field::Pending),
            Boundary::Checkpoint(group) => {
                let (mirror, source) = self.course.copy_of.clone()?;
                let source = &self.view.cast.courses[source].track;
                let subject = Subject::Checkpoint(mirror, group, source.id.clone());
                return Some(
                    self.scene.in_cluster(source.cluster).field_of(subject, Field::Checkpoint),
                );
            }
        };
        Some(self.scene.field_of(subject, field))
    }

    fn is_pointed_at(&self, flag: &Flag) -> bool {
        flag.boundaries.iter().any(|own| self.target_of(own).as_ref() == self.view.target)
    }

    /// Flags that coincide become one before any is left out, and the callout's is never left out.
    fn fit(&self, row: &Row, lanes: i32) -> Flags {
        let mut flags = self.flags(row);
        loop {
            if flags.len() <= MOST_FLAGS {
                let neat = if *row == Row::Flags {
                    flags::merge(flags.clone(), "·")
                } else {
                    flags.clone()
                };
                let ways = [neat, join(&flags)].map(|flags| Flags::pack(&flags, &self.grid));
                if let Some(fitting) = ways.into_iter().find(|way| way.height() <= lanes * LANE) {
                    return fitting;
                }
            }
            flags.remove(flags.iter().rposition(|flag| !self.is_pointed_at(flag)).unwrap_or(0));
        }
    }

    fn note(&self, sheet: &mut Sheet, labels: Vec<(&Flag, Rect)>) {
        let mut words = Vec::new();
        for (flag, area) in labels {
            sheet.take(area);
            words.push(format!("{} {}", flag.label().replace('·', " and "), flag.offset));
            for target in flag.boundaries.iter().filter_map(|boundary| self.target_of(boundary)) {
                if !matches!(target.subject, Subject::Partition(_) | Subject::SharePartition(..)) {
                    sheet.fallback(Target { aspect: Aspect::Whole, ..target.clone() }, area);
                }
                sheet.spot(target, area);
            }
        }
        if !words.is_empty() {
            sheet.say(format!("In {}: {}.", self.id, words.join(", ")));
        }
    }
}

/// One flag for each offset, whatever brought its parts there.
fn join(flags: &[Flag]) -> Vec<Flag> {
    let mut joined: Vec<Flag> = Vec::new();
    for flag in flags.iter().cloned() {
        let is_like = |other: &&mut Flag| {
            (other.offset, other.pinned) == (flag.offset, flag.pinned)
                && other.name.len() + flag.name.len() < 24
        };
        match joined.iter_mut().find(is_like) {
            Some(other) => {
                // It has moved if any part has, but has no one place that it came from.
                other.was = if other.was == flag.was { flag.was } else { NOWHERE };
                other.absorb(flag, "·");
            }
            None => joined.push(flag),
        }
    }
    joined
}

/// The fewest lanes that hold all of a band's flags in this step.
pub fn lanes(along: &Along, row: &Row) -> i32 {
    let mut flags = along.flags(row);
    flags.truncate(MOST_FLAGS);
    let lanes = |flags: &[Flag]| Flags::pack(flags, &along.grid).height() / LANE;
    let has_lag = matches!(row, Row::Marks(_)) && along.course.pointed.contains(&Field::Lag);
    let fewest = lanes(&flags).min(lanes(&join(&flags)));
    // A jump that a callout is about keeps a flag of its own, with its trail.
    let has_jumped = |flag: &Flag| flag.was.is_some() && along.is_pointed_at(flag);
    match *row == Row::Flags && along.view.columns.is_wide() && flags.iter().any(has_jumped) {
        true => lanes(&flags::merge(flags.clone(), "·")).min(2).max(fewest),
        false => fewest.max(has_lag.into()),
    }
}

pub fn fly(along: &Along, sheet: &mut Sheet, slot: &Slot, plan: &Plan) {
    let (flags, top) = (along.fit(&Row::Flags, slot.depth), slot.y + slot.height + GAP);
    let bottom = plan.logs(along.track).last().map_or(top, |last| last.y + last.height + 2);
    flags.fly(&mut sheet.canvas, &along.grid, top, bottom);
    for (flag, area) in flags.flying(top) {
        let x = along.grid.x(flag.offset);
        sheet.take(Rect { x: x - 1, y: area.bottom(), width: 2, height: bottom - area.bottom() });
        if let Some(left) = flag
            .was
            .filter(|was| *was < flag.offset && along.grid.shows(*was))
            .map(|was| along.grid.x(was) - 48)
            .filter(|left| *left < area.x)
        {
            sheet.take(Rect { x: left, y: area.y + 4, width: area.x - left - 4, height: 12 });
        }
    }
    along.note(sheet, flags.flying(top).collect());
}

pub fn hang(along: &Along, sheet: &mut Sheet, row: &Row, slot: &Slot) {
    let (flags, below) = (along.fit(row, slot.depth), slot.y + 6);
    flags.hang(&mut sheet.canvas, slot.y - 4, below);
    for (flag, area) in flags.hanging(below) {
        sheet.take(Rect {
            x: along.grid.x(flag.offset) - 1,
            y: slot.y - 4,
            width: 2,
            height: area.y - slot.y,
        });
    }
    along.note(sheet, flags.hanging(below).collect());
    let Row::Marks(Reader { group: Some(group), .. }) = row else { return };
    let subject = Subject::GroupPartition(group.clone(), along.id.clone());
    let all = hull(flags.hanging(below).map(|(_, area)| area));
    let is_commit = |flag: &Flag| flag.boundaries.contains(&Boundary::Committed(group.clone()));
    let commit = flags.hanging(below).find(|(flag, _)| is_commit(flag)).map(|(_, area)| area);
    let mut write = |tone, words: &str, field| {
        let (width, left) = (text_width(words, 11), sheet.columns.gutter + 4);
        // Lag is measured from the commit, and so stands beside that if it can.
        let beside = |area: Rect| [area.right() + 10, area.x - 10 - width].map(|x| (x, area.y));
        let places = commit.into_iter().chain(all).flat_map(beside);
        let is_free = |&(x, y): &(i32, i32)| {
            let area = Rect { x: x - 4, y: y + 4, width: width + 8, height: 13 };
            x >= LEFT
                && x + width <= sheet.columns.width
                && !sheet.taken.iter().any(|taken| taken.overlaps(area))
        };
        if let Some((x, y)) = places.chain([(left, below)]).find(is_free) {
            let area = sheet.write(tone, (x, y + 14), words);
            sheet.spot(along.scene.field_of(subject.clone(), field), area);
            sheet.say(format!("{group}: {words}."));
        }
    };
    let now = along.scene.after;
    let is_compared = now.groups.keys().any(|other| now.committed(other, along.id).is_some());
    let was_committed = along.scene.before.committed(group, along.id).is_some();
    let is_pointed =
        along.view.target == Some(&along.scene.field_of(subject.clone(), Field::Committed));
    match outlook::lag(along.scene.after, group, [along.id].into_iter()) {
        Some(lag) if along.view.cast.asks(&[Field::Lag]) => {
            write(if lag > 0 { "held" } else { "aside" }, &format!("lag {lag}"), Field::Lag)
        }
        None if along.scene.after.committed(group, along.id).is_none()
            && (was_committed || is_pointed || is_compared) =>
        {
            write("held", "no commit", Field::Committed)
        }
        _ => {}
    }
    let band = Rect { x: sheet.columns.gutter, y: below, width: along.grid.pitch, height: 20 };
    sheet.fallback(along.scene.whole_of(subject), all.unwrap_or(band));
}
