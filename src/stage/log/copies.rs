//! The band between a mirror's two logs: an arrow for each copy, and a bracket for each gap.

use super::Along;
use super::plan::{GAP, Slot};
use super::sheet::{Sheet, Status};
use crate::kafka::{Field, MirrorState, Name, Subject, words};
use crate::stage::drawing::Glyph;
use crate::stage::tape::mirror::Link;

impl Along<'_> {
    pub(super) fn draw_copies(&self, sheet: &mut Sheet, mirror: &Name, copy: usize, slot: &Slot) {
        let (scene, below) = (self.scene, self.view.along(copy));
        let state = scene.after.mirrors[mirror].state;
        let status = match state {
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
        sheet.say(format!("Mirror {mirror} is {state}."));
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
        let skipped = &link.lane(scene.after).skipped;
        if !skipped.is_empty() {
            sheet.say(format!("It has skipped {}.", words::offsets(skipped.iter().copied())));
        }
    }
}
