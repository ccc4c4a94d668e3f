//! The bands that hold records: the leader's log, each replica's, and what lies beside them.

use std::ops::Range;

use super::band::{Band, Row};
use super::plan::Slot;
use super::sheet::{LEFT, Sheet, Status, hull};
use super::{Along, chip, columns, shares};
use crate::kafka::{Aspect, BrokerId, Field, Offset, Subject, words};
use crate::small::SmallMap;
use crate::stage::drawing::{Glyph, Place, Rect};
use crate::stage::tape::cells::{self, Cell};
use crate::stage::tape::grid::within;
use crate::stage::tape::{replicas, segments};
use crate::trace::{Log, Record};

/// A column's offsets, and where they were drawn.
type Drawn = Vec<(Range<Offset>, Rect)>;

impl<'a> Along<'a> {
    pub(super) fn has_row_of(&self, broker: BrokerId) -> bool {
        self.has(Row::Replica(broker))
    }

    /// The log that says which record an offset stands for has the states of a share group too.
    pub(super) fn cell(&self, log: &Log, record: &Record, is_foremost: bool) -> Cell {
        let epoch = self.course.has_epochs.then_some(record.leader_epoch);
        let cell = Cell { epoch, ..replicas::held(self.partition, log, record) };
        let share = self
            .course
            .share_groups
            .first()
            .and_then(|group| self.scene.after.share(group, self.id));
        match share.filter(|_| is_foremost && !cell.is_marker && !cell.unreplicated) {
            Some(share)
                if shares::is_before_start(&share.window, &(record.offset..record.offset + 1)) =>
            {
                Cell { tone: "muted", ..cell }
            }
            Some(share) => Cell { is_duplicate: false, ..cell }
                .in_share_state(share.window.slot(record.offset).state),
            None => cell,
        }
    }

    fn draw_log(&self, sheet: &mut Sheet, log: &Log, slot: &Slot, is_foremost: bool) -> Drawn {
        let grid = &self.grid;
        if log.end > Offset(0) {
            grid.draw_break(&mut sheet.canvas, Offset(0), slot.y, slot.height);
        }
        let row =
            replicas::Row { scene: self.scene, id: self.id, broker: BrokerId::numbered(0), grid };
        let draw = |column: Range<Offset>| {
            let area = sheet.take(grid.area(&column, slot.y, slot.height));
            match log
                .at(column.start)
                .filter(|_| column.end - column.start == 1 && column.start >= log.local_start)
            {
                Some(record) => self.cell(log, record, is_foremost).draw(&mut sheet.canvas, area),
                None => row.cell(
                    &mut sheet.canvas,
                    (self.partition, log),
                    &column,
                    (slot.y, slot.height),
                ),
            }
            (column, area)
        };
        grid.columns_until(log.end).map(draw).collect()
    }

    /// The offset of the callout's record, if a column holds it among others.
    fn offsets_of(&self, column: &Range<Offset>) -> impl Iterator<Item = Offset> + use<> {
        let pointed = self.view.target.and_then(|target| columns::around(target).first().copied());
        [column.start].into_iter().chain(pointed.filter(|offset| column.contains(offset)))
    }

    fn spot_records(&self, sheet: &mut Sheet, drawn: &Drawn, label: Rect) {
        let (scene, id) = (self.scene, self.id);
        for (column, area) in drawn {
            for offset in self.offsets_of(column) {
                sheet.spot(scene.whole_of(Subject::Record(id.clone(), offset)), *area);
                for group in &self.course.share_groups {
                    sheet.fallback(
                        scene.whole_of(Subject::ShareRecord(group.clone(), id.clone(), offset)),
                        *area,
                    );
                }
            }
        }
        let (subject, all) =
            (Subject::Partition(id.clone()), hull(drawn.iter().map(|(_, area)| *area)));
        for field in [Field::Values, Field::Offsets] {
            sheet.spot(scene.field_of(subject.clone(), field), all.unwrap_or(label));
        }
        if let Some((_, last)) = drawn.last() {
            sheet.fallback(scene.field_of(subject.clone(), Field::Leo), *last);
        }
        sheet.fallback(scene.whole_of(subject), all.unwrap_or(label));
        sheet.fallback(scene.whole_of(Subject::Topic(id.topic.clone())), label);
    }

    fn contents(&self, log: &Log) -> String {
        let cells = self.grid.columns_until(log.end).map(|column| match log.at(column.start) {
            _ if column.end <= log.local_start => {
                format!("{} deleted", words::run(column.start, column.end + -1))
            }
            _ if column.end - column.start > 1 => words::offset_range(column),
            Some(record) if record.is_marker() => {
                format!("{} {} marker", record.offset, record.kind)
            }
            Some(record) => format!("{} {}", record.offset, chip::value(&record.payload)),
            None => format!("{} compacted away", column.start),
        });
        Some(Vec::from_iter(cells).join(", "))
            .filter(|list| !list.is_empty())
            .unwrap_or("no records".to_owned())
    }

    fn is_clusters_only_tape(&self) -> bool {
        let is_fellow = |slot: &&Slot| {
            matches!(
                slot.band,
                Band::Along(track, Row::Tape)
                    if self.view.cast.courses[track].track.cluster == self.scene.cluster
            )
        };
        self.view.slots.iter().filter(is_fellow).count() == 1
    }

    pub(super) fn draw_tape(&self, sheet: &mut Sheet, slot: &Slot) {
        let (scene, view, id) = (self.scene, self.partition, self.id.to_string());
        let trouble = match (view.exists(), view.is_online) {
            (true, false) => Some(Status::new(Some(Glyph::Cross), "loss", &["offline"])),
            _ => None,
        };
        let tiered =
            self.has(Row::Remote).then(|| Status::new(None, "", &["on the broker", "local"]));
        let label = match &scene.setup.name {
            Some(cluster) if slot.height >= cells::TALL => {
                let status = Status::new(None, "", &[&scene.short(&id, 11, sheet.room())]);
                sheet.label(scene, cluster, &trouble.unwrap_or(status), (slot.y, slot.height))
            }
            Some(cluster) if self.is_clusters_only_tape() => {
                sheet.label(scene, cluster, &trouble.unwrap_or_default(), (slot.y, slot.height))
            }
            _ => sheet.label(
                scene,
                &id,
                &trouble.or(tiered).unwrap_or_default(),
                (slot.y, slot.height),
            ),
        };
        let drawn = self.draw_log(sheet, &view.log, slot, true);
        let so_far = &scene.trace.histories[scene.cluster].partitions.get(self.id);
        let has_existed =
            so_far.is_some_and(|history| !history.leadership.up_to(scene.step.end()).is_empty());
        let emptiness = match view.exists() {
            true => "no records",
            false if has_existed => "deleted with its topic",
            false => "does not exist yet",
        };
        let mut said = None;
        if view.log.end == Offset(0) {
            said = sheet.aside("aside", sheet.columns.gutter + 18, slot, &[emptiness]);
            sheet.say(format!("{id}: {emptiness}."));
        } else {
            sheet.say(format!("{id} has {}.", self.contents(&view.log)));
        }
        self.spot_records(sheet, &drawn, said.unwrap_or(label));
        view.leader
            .into_iter()
            .for_each(|leader| sheet.fallback(scene.whole_of(Subject::Broker(leader)), label));
        if let [only] = &view.replicas[..] {
            self.spot_replica(sheet, only.broker, &drawn, label);
        }
    }

    fn spot_replica(&self, sheet: &mut Sheet, broker: BrokerId, drawn: &Drawn, label: Rect) {
        let (scene, subject) = (self.scene, Subject::Replica(self.id.clone(), broker));
        // In the step of a loss, an offset means the record that was lost rather than its successor.
        let lost = self.discarded().filter(|(own, _)| *own == broker && self.has(Row::Discarded));
        let is_kept =
            |offset: &Offset| lost.as_ref().is_none_or(|(_, lost)| !lost.contains_key(offset));
        for (column, area) in drawn {
            for offset in self.offsets_of(column).filter(is_kept) {
                sheet.spot(scene.target(subject.clone(), Aspect::Record(offset)), *area);
                sheet.fallback(scene.whole_of(Subject::Record(self.id.clone(), offset)), *area);
            }
        }
        if let Some(all) = hull(drawn.iter().map(|(_, area)| *area)) {
            sheet.spot(scene.field_of(subject.clone(), Field::Values), all);
            let end = Place::On((all.right() + 2, all.centre().1));
            sheet.canvas.spot(scene.field_of(subject.clone(), Field::Leo), end);
        }
        sheet.fallback(scene.whole_of(subject), label);
        sheet.fallback(scene.whole_of(Subject::Broker(broker)), label);
    }

    pub(super) fn draw_replica(&self, sheet: &mut Sheet, broker: BrokerId, slot: &Slot) {
        let (scene, view) = (self.scene, self.partition);
        let role = replicas::role(scene, self.id, broker);
        let tone = if role.tone == "leader" { "" } else { role.tone };
        let status = Status::new(Some(role.glyph), tone, &[role.long, role.short]);
        let label = sheet.label(scene, &broker.to_string(), &status, (slot.y, slot.height));
        let first = view.replicas.first().map(|replica| replica.broker);
        let is_foremost = view.leader.or(first) == Some(broker) && !self.has(Row::Tape);
        let log = view.replica(broker).and_then(|replica| replica.log.as_ref());
        let drawn = log.map(|log| self.draw_log(sheet, log, slot, is_foremost)).unwrap_or_default();
        let partition = Subject::Partition(self.id.clone());
        if is_foremost {
            self.spot_records(sheet, &drawn, label);
        }
        if view.leader == Some(broker) {
            sheet.fallback(scene.field_of(partition.clone(), Field::Leader), label);
        }
        self.spot_replica(sheet, broker, &drawn, label);
        let is_preferred = self.course.prefers_leader && first == Some(broker);
        if is_preferred && sheet.columns.is_wide() {
            let x = self.grid.x(self.course.end) + 8;
            sheet.aside("held", x, slot, &["preferred leader", "preferred"]);
        }
        let contents = log.map_or("nothing".to_owned(), |log| self.contents(log));
        let preferred = if is_preferred { ", preferred" } else { "" };
        sheet.say(format!("{broker} ({}{preferred}) has {contents}.", role.long));
    }

    /// What a replica lost from its end in this step.
    pub(super) fn discarded(&self) -> Option<(BrokerId, SmallMap<Offset, &'a Record>)> {
        self.partition.replicas.iter().find_map(|replica| {
            let lost = replicas::lost(self.scene, self.id, replica.broker).into_iter();
            let lost = SmallMap::from_iter(lost.map(|record| (record.offset, record)));
            (!lost.is_empty()).then_some((replica.broker, lost))
        })
    }

    pub(super) fn draw_discarded(&self, sheet: &mut Sheet, slot: &Slot) {
        let Some((broker, lost)) = self.discarded() else { return };
        let status = Status::new(Some(Glyph::Cross), "loss", &["no longer has", "lost"]);
        sheet.label(self.scene, &broker.to_string(), &status, (slot.y, slot.height));
        let subject = Subject::Replica(self.id.clone(), broker);
        for (column, run) in
            self.grid.columns.iter().filter_map(|column| Some((column, within(&lost, column)?)))
        {
            let area = sheet.take(self.grid.area(column, slot.y, slot.height));
            match lost.get(&column.start).filter(|_| column.end - column.start == 1) {
                Some(record) => Cell {
                    epoch: Some(record.leader_epoch),
                    ..Cell::of(record, self.partition.log.fate(record))
                }
                .lost()
                .draw(&mut sheet.canvas, area),
                None => sheet.canvas.group("loss", |canvas| cells::elided(canvas, area, &run)),
            }
            sheet.fallback(self.scene.target(subject.clone(), Aspect::Record(run.start)), area);
            sheet.fallback(self.scene.whole_of(Subject::Record(self.id.clone(), run.start)), area);
        }
        sheet.say(format!("{broker} has lost {}.", words::offsets(lost.into_keys())));
    }

    pub(super) fn draw_remote(&self, sheet: &mut Sheet, slot: &Slot) {
        let log = &self.partition.log;
        sheet.label(
            self.scene,
            "remote",
            &Status::new(Some(Glyph::Archive), "", &["storage"]),
            (slot.y, slot.height),
        );
        for column in self.grid.columns_until(log.copied_end) {
            let area = sheet.take(self.grid.area(&column, slot.y, slot.height));
            replicas::remote_cell(&mut sheet.canvas, log, &column, area);
        }
        sheet.say(match log.start < log.copied_end {
            true => {
                format!("Remote storage has {}.", words::offset_range(log.start..log.copied_end))
            }
            false => "Remote storage has nothing.".to_owned(),
        });
    }

    pub(super) fn draw_segments(&self, sheet: &mut Sheet, slot: &Slot) {
        let log = &self.partition.log;
        let (count, size) =
            (words::count(log.segments.len(), "segment"), words::bytes(log.bytes()));
        let brief = if sheet.room() < 72 {
            log.segments.len().to_string() + " seg."
        } else {
            count.clone()
        };
        let counted = sheet.write("", (LEFT, slot.y + 17), &brief);
        let sized = sheet.write("aside", (LEFT, slot.y + 30), &size);
        let areas =
            segments::draw(&mut sheet.canvas, &self.grid, log, self.scene.after.time, slot.y - 2);
        sheet.taken.extend(&areas);
        let field = |field| self.scene.field_of(Subject::Partition(self.id.clone()), field);
        sheet.spot(field(Field::Segments), hull(areas).unwrap_or(counted));
        sheet.spot(field(Field::Bytes), sized);
        sheet.say(format!("It takes {size} in {count}."));
    }
}
