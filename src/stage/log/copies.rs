//! The band between a mirror's two logs: an arrow for each copy, and a bracket for each gap.

use super::Along;
use super::plan::{GAP, Slot};
use super::sheet::{Sheet, Status};
use crate::kafka::{Field, MirrorState, Name, Offset, Subject, words};
use crate::scenario::{Action, Call};
use crate::stage::drawing::{Glyph, text_width};
use crate::stage::tape::mirror::Link;

impl Along<'_> {
    pub(super) fn draw_copies(&self, sheet: &mut Sheet, mirror: &Name, copy: usize, slot: &Slot) {
        let (scene, below) = (self.scene, self.view.along(copy));
        let state = scene.after.mirrors[mirror].state;
        let has_crashed = state == MirrorState::Stopped && self.has_crashed(mirror);
        let has_reset = scene.after.mirrors[mirror].resets.contains(self.id);
        let status = match state {
            MirrorState::Running if has_reset => {
                Status::new(None, "held", &["mirror, started over", "started over", "reset"])
            }
            MirrorState::Stopped if has_crashed => {
                Status::new(Some(Glyph::Cross), "loss", &["mirror, crashed", "crashed"])
            }
            MirrorState::Running => Status::new(None, "", &["mirror, running", "running"]),
            MirrorState::Stopped => {
                Status::new(Some(Glyph::Paused), "open", &["mirror, stopped", "stopped", "off"])
            }
            MirrorState::Failed => {
                Status::new(Some(Glyph::Cross), "loss", &["mirror, failed", "failed"])
            }
        };
        let label = sheet.label(scene, mirror, &status, (slot.y, slot.height));
        let subject = Subject::MirrorPartition(mirror.clone(), self.id.clone());
        sheet.fallback(scene.whole_of(Subject::Mirror(mirror.clone())), label);
        sheet.fallback(scene.whole_of(subject.clone()), label);
        sheet.say(match has_crashed {
            true => format!("Mirror {mirror} has crashed."),
            false => format!("Mirror {mirror} is {state}."),
        });
        if [scene.before, scene.after]
            .iter()
            .any(|state| !state.mirrors[mirror].partitions.contains_key(self.id))
        {
            return;
        }
        let link = Link {
            mirror,
            source: scene,
            id: self.id,
            target: below.scene,
            remote: below.id.clone(),
        };
        link.draw_copies(
            &mut sheet.canvas,
            [&self.grid, &below.grid],
            slot.y - GAP,
            slot.height + 2 * GAP,
        );
        for area in link.draw_skipped(&mut sheet.canvas, &self.grid, slot.y - 2) {
            sheet.take(area);
            sheet.spot(scene.field_of(subject.clone(), Field::Skipped), area);
        }
        let skipped = link.skipped();
        if !skipped.is_empty() {
            sheet.say(format!("It has skipped {}.", words::offsets(skipped)));
        }
        if self.view.cast.asks(&[Field::Checkpoint]) {
            self.draw_syncs(sheet, &link.lane(scene.after).syncs, slot);
        }
    }

    /// Whether the line that stopped it was a crash.
    fn has_crashed(&self, mirror: &Name) -> bool {
        let scene = self.scene;
        let states = scene.trace.histories[scene.cluster].mirrors.get(mirror);
        let stop = states.and_then(|states| states.up_to(scene.step.end()).last());
        let line =
            stop.and_then(|stop| scene.run.actions().nth(stop.from.snapshot.checked_sub(1)?));
        line.is_some_and(|line| matches!(line.action, Action::Call(_, Call::Crash)))
    }

    /// A dot on the arrow of each record from which a group's offset can be translated.
    fn draw_syncs(&self, sheet: &mut Sheet, syncs: &[Offset], slot: &Slot) {
        let mut drawn = Vec::new();
        for column in self.grid.columns_until(self.partition.log.end) {
            if column.end - column.start == 1 && syncs.contains(&column.start) {
                let x = self.grid.x(column.start) + self.grid.pitch / 2;
                sheet.canvas.circle("tip", (x, slot.y + 3), 3.0);
                if x + 6 + text_width("sync", 11) <= sheet.columns.width {
                    sheet.write("", (x + 6, slot.y + 8), "sync");
                }
                drawn.push(column.start);
            }
        }
        if !drawn.is_empty() {
            sheet.say(format!("It has an offset sync for {}.", words::offsets(drawn)));
        }
    }
}
