//! A reader's band: a chip beneath each record that it has had to do with, and what lies ahead.

use std::ops::Range;

use super::Along;
use super::band::Reader;
use super::chip::Chip;
use super::plan::Slot;
use super::receipts::{Reading, Receipt};
use super::sheet::{Sheet, hull};
use crate::kafka::{Field, Offset, Subject, words};
use crate::small::{SmallMap, SmallSet};
use crate::stage::drawing::Rect;
use crate::stage::tape::{cells, readers};

type Entry = (Range<Offset>, Receipt, Chip);

/// Where one chip has room only for its sign, so have all that are like it.
fn level(receipts: &mut [Entry], width: i32) {
    let is_signed = |chip: &Chip| matches!(chip.forms[..], [(Some(_), _), (Some(_), _)]);
    let is_cramped = |chip: &Chip| is_signed(chip) && chip.form_within(width) != Some(0);
    let cramped = receipts.iter().filter(|(.., chip)| is_cramped(chip));
    let cramped: SmallSet<Receipt> = cramped.map(|(_, receipt, _)| *receipt).collect();
    for (_, receipt, chip) in receipts {
        if cramped.contains(receipt) && is_signed(chip) {
            chip.forms.remove(0);
        }
    }
}

impl Along<'_> {
    pub(super) fn draw_receipts(&self, sheet: &mut Sheet, reader: &Reader, slot: &Slot) {
        let (scene, grid, reading) = (self.scene, &self.grid, Reading::of(self, reader));
        let name = reading.name();
        let label = sheet.label(scene, name, &reading.status(), (slot.y, slot.height));
        let mut receipts = reading.receipts();
        let area_of = |offsets: &Range<Offset>| grid.area(offsets, slot.y, slot.height);
        level(&mut receipts, area_of(&grid.columns.first().cloned().unwrap_or_default()).width);
        let (mut right, mut alike) =
            (sheet.columns.gutter + 8, SmallMap::<Receipt, SmallSet<Offset>>::new());
        for (column, receipt, chip) in &receipts {
            let area = sheet.take(area_of(column));
            right = area.right();
            if column.end - column.start > 1 {
                sheet.canvas.group(chip.tone, |canvas| cells::elided(canvas, area, column));
                continue;
            }
            chip.draw(&mut sheet.canvas, area);
            alike.entry(*receipt).or_default().insert(column.start);
            if let Some(group) = reader.group.clone().filter(|_| *receipt == Receipt::Locked) {
                sheet.spot(
                    scene.field_of(
                        Subject::ShareRecord(group, self.id.clone(), column.start),
                        Field::Owner,
                    ),
                    area,
                );
            }
        }
        let mut parts: Vec<_> = alike
            .into_iter()
            .map(|(receipt, offsets)| format!("{} {}", words::offsets(offsets), receipt.words()))
            .collect();
        // Records that it will be handed again keep their chips.
        let [unread, held] =
            reading.ahead(receipts.last().map_or(Offset(0), |(column, ..)| column.end));
        let mut ahead = None;
        for (offsets, draw, word) in [
            (unread, readers::unread as fn(&mut _, _), "unread"),
            (held, readers::held_back, "held back"),
        ] {
            if offsets.start < offsets.end && area_of(&offsets).width > 8 {
                let area = sheet.take(area_of(&offsets));
                draw(&mut sheet.canvas, area);
                (right, ahead) = (area.right(), Some(area));
                parts.push(format!("{} {word}", words::offset_range(offsets)));
            }
        }
        let behind = receipts.first().map(|(column, ..)| column.start).or(reading.position());
        right =
            right.max(behind.map_or(0, |offset| self.draw_passed(sheet, &reading, offset, slot)));
        let polls = reading.owner.and_then(|name| scene.polls(name));
        let is_empty =
            polls.is_some_and(|polls| polls.records.is_empty() && polls.thrown.is_none());
        let nothing = is_empty
            .then(|| {
                sheet.aside(
                    "now",
                    right + 10,
                    slot,
                    &["poll returns nothing", "gets nothing", "nothing"],
                )
            })
            .flatten();
        parts.extend(is_empty.then(|| "its poll returns nothing".to_owned()));
        sheet.say(format!(
            "{name} in {}: {}.",
            self.id,
            if parts.is_empty() { "nothing received".to_owned() } else { parts.join("; ") }
        ));
        let nothing = [nothing, ahead.filter(|_| is_empty)];
        let places = self.places(&reading, &receipts, slot, nothing);
        self.spot_reader(sheet, &reading, label, places);
    }

    /// Where to see a consumer's fields. `nothing` and `ahead` stand for an empty poll.
    fn places(
        &self,
        reading: &Reading,
        receipts: &[Entry],
        slot: &Slot,
        [nothing, ahead]: [Option<Rect>; 2],
    ) -> [(Field, Option<Rect>); 3] {
        use Receipt::{Blocking, Dropped, Processed, Skipped, Undone};
        let those = |is_meant: &dyn Fn(&Entry) -> bool| {
            let meant = receipts.iter().filter(|entry| is_meant(entry));
            hull(meant.map(|(column, ..)| self.grid.area(column, slot.y, slot.height)))
        };
        let group = reading.reader.group.as_ref();
        let committed = group.and_then(|group| self.scene.after.committed(group, self.id));
        let got = those(&|(_, receipt, _)| !matches!(receipt, Skipped | Blocking));
        let polled = those(&|(.., chip)| chip.id.is_some())
            .or(nothing)
            .or(ahead)
            .or_else(|| those(&|(column, ..)| reading.has_polled(column)));
        let done_from = |first: Option<Offset>| {
            those(&|(column, receipt, _)| {
                matches!(receipt, Processed(_)) && Some(column.start) >= first
            })
        };
        let processed = those(&|(_, receipt, _)| {
            matches!(receipt, Processed(2..) | Dropped | Undone | Skipped)
        })
        .or(done_from(committed))
        .or(done_from(None))
        .or(got);
        [(Field::Polled, polled), (Field::Received, got.or(nothing)), (Field::Processed, processed)]
    }

    /// A dotted line over what lies before the reader's first record. Returns where that ends.
    fn draw_passed(&self, sheet: &mut Sheet, reading: &Reading, until: Offset, slot: &Slot) -> i32 {
        let (left, end, y) =
            (sheet.columns.gutter + 4, self.grid.x(until) - 6, slot.y + slot.height / 2);
        if end > left + 8 {
            let is_told = end - left > 70 && reading.began_late();
            let from = if is_told {
                sheet.write("held", (left, y + 4), "never read").right() + 6
            } else {
                left
            };
            sheet.canvas.path("passed", format!("M{from} {y}.5H{end}"));
        }
        end + 6
    }

    fn spot_reader(
        &self,
        sheet: &mut Sheet,
        reading: &Reading,
        label: Rect,
        places: [(Field, Option<Rect>); 3],
    ) {
        let scene = self.scene;
        if let Some(name) = reading.owner {
            for (field, area) in places {
                area.into_iter().for_each(|area| {
                    sheet.fallback(scene.field_of(Subject::Consumer(name.clone()), field), area)
                });
            }
            // A label with nothing amiss in it says less than the records do.
            let whole = scene.whole_of(Subject::Consumer(name.clone()));
            let is_calm = scene.after.consumers[name].running && reading.status().glyph.is_none();
            let [_, (_, got), _] = places;
            let got = got.filter(|_| is_calm && self.view.target == Some(&whole));
            sheet.fallback(whole, got.unwrap_or(label));
        }
        reading
            .reader
            .group
            .iter()
            .for_each(|group| sheet.fallback(scene.whole_of(Subject::Group(group.clone())), label));
    }
}
