//! Brackets beneath a tape, which name the state of each record in a share group.

use std::ops::Range;

use super::Along;
use super::plan::Slot;
use super::sheet::{LEFT, Sheet};
use crate::kafka::{Field, Name, Offset, ShareState, Subject};
use crate::stage::drawing::{fit, text_width};
use crate::stage::tape::cells::Cell;
use crate::stage::tape::share;
use crate::trace::ShareWindow;

/// Neighbours in one state, with their count of deliveries once that is worth telling.
/// Those that lie before the group's start have no state.
type Stretch = (Range<Offset>, Option<ShareState>, Option<u32>);

/// Whether the start is past these without the group ever having fetched one.
pub fn is_before_start(window: &ShareWindow, offsets: &Range<Offset>) -> bool {
    offsets.end <= window.start && window.slots.range(offsets.clone()).next().is_none()
}

impl Along<'_> {
    fn stretches(&self, group: &Name) -> Vec<Stretch> {
        let Some(share) = self.scene.after.share(group, self.id) else { return Vec::new() };
        let mut stretches: Vec<Stretch> = Vec::new();
        for column in self.grid.columns_until(self.partition.hw) {
            let Some(state) = share::state_of(&share.window, &column) else { continue };
            let state = Some(state).filter(|_| !is_before_start(&share.window, &column));
            let deliveries = Some(share.window.slot(column.start).deliveries)
                .filter(|count| *count > 1 && column.end - column.start == 1);
            match stretches.last_mut() {
                Some(last) if (last.0.end, last.1, last.2) == (column.start, state, deliveries) => {
                    last.0.end = column.end
                }
                _ => stretches.push((column, state, deliveries)),
            }
        }
        stretches
    }

    pub(super) fn state_lines(&self, group: &Name) -> i32 {
        1 + i32::from(self.stretches(group).iter().any(|(.., deliveries)| deliveries.is_some()))
    }

    pub(super) fn draw_states(&self, sheet: &mut Sheet, group: &Name, slot: &Slot) {
        let (scene, id, y) = (self.scene, self.id, slot.y - 2);
        let subject = Subject::SharePartition(group.clone(), id.clone());
        let share = scene.after.share(group, id);
        let hw = self.partition.hw;
        let facts = [
            (
                Field::ReportedStart,
                "reported",
                share.and_then(|share| Some(share.stored.as_ref()?.start.0)),
            ),
            (Field::Span, "span", share.map(|share| hw - share.window.start)),
            (Field::Lag, "lag", share.and_then(|share| share.lag(hw))),
        ];
        let is_shown = |field| match field {
            Field::Lag => self.view.cast.asks(&[field]) && self.course.share_groups.len() == 1,
            _ => false,
        } || self.view.target == Some(&scene.field_of(subject.clone(), field));
        let fact = facts.into_iter().find_map(|(field, word, number)| {
            Some(format!("{word} {}", number.filter(|_| is_shown(field))?))
        });
        let words = fact
            .and_then(|fact| fit(&fact, 11, sheet.room() + 4))
            .unwrap_or_else(|| scene.short(group, 11, sheet.room()));
        let label = sheet.write("aside", (LEFT, y + 19), &words);
        sheet.fallback(scene.whole_of(subject), label);
        sheet.fallback(scene.whole_of(Subject::Group(group.clone())), label);
        let Some(share) = share else {
            sheet.aside("aside", sheet.columns.gutter + 4, slot, &["no start offset yet"]);
            return sheet.say(format!("Share group {group} has no start offset in {id} yet."));
        };
        for (offsets, state, deliveries) in self.stretches(group) {
            let area = self.grid.area(&offsets, y, slot.height);
            let fits = |words: &String| text_width(words, 11) <= area.width + self.grid.pitch / 8;
            let counts = deliveries
                .into_iter()
                .flat_map(|count| [format!("delivery {count}"), format!("try {count}")]);
            let names: &[&str] = match state {
                None => &["before the start", "passed"],
                Some(ShareState::Available) => &["free"],
                Some(ShareState::Acquired) => &["locked"],
                Some(ShareState::Acknowledged) => &["acked"],
                Some(ShareState::Archived) => &["arch."],
            };
            let names = names.iter().map(ToString::to_string);
            let tone = state.map_or("muted", |state| Cell::default().in_share_state(state).tone);
            let lines = [
                state.map(|state| state.to_string()).into_iter().chain(names).find(fits),
                counts.into_iter().find(fits).filter(|_| slot.depth > 1),
            ];
            sheet.canvas.group(&format!("bracket {tone}"), |canvas| {
                canvas.path("line", format!("M{}.5 {y}v5.5h{}v-5.5", area.x, area.width - 1));
                for (line, baseline) in lines.iter().zip([y + 19, y + 32]) {
                    line.iter().for_each(|line| {
                        canvas.text("small middle", (area.centre().0, baseline), line)
                    });
                }
            });
            sheet.take(area);
            for column in self
                .grid
                .columns
                .iter()
                .filter(|column| deliveries.is_some() && offsets.contains(&column.start))
            {
                sheet.spot(
                    scene.field_of(
                        Subject::ShareRecord(group.clone(), id.clone(), column.start),
                        Field::Deliveries,
                    ),
                    area,
                );
            }
        }
        sheet.say(share::describe(group, id, &share.window));
    }
}
