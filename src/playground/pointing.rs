//! A `point` line in a story that may have changed since it was written.

use super::played::Played;
use crate::diagnostic::{Diagnostic, Diagnostics, Severity, Span};
use crate::scenario::edit;
use crate::stage::Scene;

/// Why a `point` line cannot stay in a file.
pub enum Unfit {
    /// It is the author's, and was written for another run.
    Outdated,
    /// It says too much, or the picture lacks its target.
    Faulty,
}

impl Played {
    /// A step, with the model's callout in the place of one that is outdated.
    pub fn scene_after(&self, index: usize, published: &Played) -> Option<Scene<'_>> {
        let scene = self.scene(index)?;
        let is_outdated = self.has_outdated_pointer(index, published);
        Some(if is_outdated { scene.without_authors_words() } else { scene })
    }

    /// What a build would refuse in a step's callout. It is only a warning here.
    pub fn pointer_faults(&self, index: usize, published: &Played) -> Vec<Diagnostic> {
        let mut found = Diagnostics::default();
        if let Some(scene) = self.scene(index)
            && !self.has_outdated_pointer(index, published)
        {
            scene.check_pointer(&mut found);
        }
        let warning = |fault| Diagnostic { severity: Severity::Warning, ..fault };
        found.into_sorted().into_iter().map(warning).collect()
    }

    /// Those of the steps from `first` on.
    pub fn unfit_pointers(&self, first: usize, published: &Played) -> Vec<(Span, Unfit)> {
        let steps = self.run().into_iter().flat_map(|(run, _)| &run.steps).enumerate().skip(first);
        let unfit = steps.filter_map(|(index, step)| {
            let span = step.pointer.as_ref()?.target_span;
            if self.has_outdated_pointer(index, published) {
                return Some((span, Unfit::Outdated));
            }
            (!self.pointer_faults(index, published).is_empty()).then_some((span, Unfit::Faulty))
        });
        unfit.collect()
    }

    fn has_outdated_pointer(&self, index: usize, published: &Played) -> bool {
        let Some(step) = self.run().map(|(run, _)| &run.steps[index]) else { return false };
        let Some(pointer) = &step.pointer else { return false };
        let line = &self.source.text[edit::line_of(&self.source.text, pointer.target_span)];
        // A variant that changes the set-up has the lines of the main story without their callouts.
        let was_shown = published.step(&step.id).is_some_and(|old| old.pointer.is_some());
        published.has_line(&step.id, line) && !(was_shown && self.runs_as(published))
    }
}
