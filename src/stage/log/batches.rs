//! Brackets beneath a tape that tell how its records were written: in which batch, and by whom.

use std::ops::Range;

use super::Along;
use super::plan::Slot;
use super::sheet::{LEFT, Sheet};
use crate::kafka::{Offset, words};
use crate::stage::drawing::text_width;
use crate::trace::Record;

impl Along<'_> {
    /// Runs of columns whose records have the same number, judged by those at their ends.
    fn runs(&self, number: fn(&Record) -> Option<i64>) -> Vec<(Range<Offset>, i64)> {
        let log = &self.partition.log;
        let at = |offset| number(log.at(offset).filter(|record| !record.is_marker())?);
        let mut runs: Vec<(Range<Offset>, i64)> = Vec::new();
        for column in self.grid.columns_until(log.end) {
            let Some(own) = at(column.start).filter(|own| Some(*own) == at(column.end + -1)) else {
                continue;
            };
            match runs.last_mut() {
                Some((run, last)) if (run.end, *last) == (column.start, own) => {
                    run.end = column.end
                }
                _ => runs.push((column, own)),
            }
        }
        runs
    }

    /// With the first of `forms` that fits beneath it.
    fn bracket(&self, sheet: &mut Sheet, offsets: &Range<Offset>, y: i32, forms: &[String]) {
        let area = sheet.take(self.grid.area(offsets, y, 22));
        sheet.canvas.group("bracket", |canvas| {
            canvas.path("line", format!("M{}.5 {y}v5.5h{}v-5.5", area.x, area.width - 1));
            if let Some(words) = forms.iter().find(|form| text_width(form, 11) <= area.width) {
                canvas.text("small middle", (area.centre().0, y + 19), words);
            }
        });
    }

    pub(super) fn draw_batches(&self, sheet: &mut Sheet, slot: &Slot) {
        sheet.write("aside", (LEFT, slot.y + 17), "stored as");
        for (offsets, _) in self.runs(|record| Some(record.batch_end.0)) {
            let forms = ["one batch", "batch"].map(str::to_owned);
            self.bracket(sheet, &offsets, slot.y - 2, &forms);
            sheet.say(format!("In one batch: {}.", words::offset_range(offsets)));
        }
    }

    pub(super) fn draw_sequences(&self, sheet: &mut Sheet, slot: &Slot) {
        sheet.write("aside", (LEFT, slot.y + 9), "sequence");
        let (log, mut numbers) = (&self.partition.log, Vec::new());
        for column in self.grid.columns_until(log.end) {
            let record = log.at(column.start).filter(|_| column.end - column.start == 1);
            let Some(sequence) = record.and_then(|record| record.sequence) else { continue };
            let area = sheet.take(self.grid.area(&column, slot.y, 12));
            let forms = [format!("seq {sequence}"), sequence.to_string()];
            if let Some(words) = forms.iter().find(|form| text_width(form, 11) <= area.width) {
                sheet.canvas.text("small middle", (area.centre().0, slot.y + 9), words);
            }
            numbers.push(format!("{sequence} at offset {}", column.start));
        }
        if !numbers.is_empty() {
            sheet.say(format!("Sequence numbers: {}.", numbers.join(", ")));
        }
        for (offsets, id) in self.runs(|record| Some(record.producer?.id.0.into())) {
            let forms = [format!("producer id {id}"), format!("id {id}")];
            self.bracket(sheet, &offsets, slot.y + 11, &forms);
            sheet.say(format!("Producer id {id} wrote {}.", words::offset_range(offsets)));
        }
    }
}
