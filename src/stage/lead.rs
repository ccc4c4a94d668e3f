//! The picture that tells a step: which of the three it is, and how much room it gets.

use std::sync::Arc;

use strum::IntoEnumIterator;

use super::drawing::{Drawing, spot};
use super::{Scene, Venue, log, map, timeline};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::kafka::{Aspect, Subject, Target, limits, words};
use crate::scenario::Lead;

/// A picture takes all of the width, and with its callout no more than the height.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Room {
    pub width: i32,
    pub height: i32,
}

impl Room {
    /// With the controls and the captions, it fits a window 650 px high.
    pub const WIDE: Room = Room { width: 672, height: 380 };
    pub const NARROW: Room = Room { width: 296, height: 380 };
    pub const WIDE_EMBED: Room = Room { width: 672, height: 300 };
    pub const NARROW_EMBED: Room = Room { width: 296, height: 270 };

    pub fn is_wide(self) -> bool {
        self.width == Room::WIDE.width
    }
}

impl Venue {
    /// The wide one, then the narrow one.
    pub fn rooms(self) -> [Room; 2] {
        match self {
            Venue::Page => [Room::WIDE, Room::NARROW],
            Venue::Embed => [Room::WIDE_EMBED, Room::NARROW_EMBED],
        }
    }
}

impl Scene<'_> {
    /// The one that its author names, or else the one that suits the run.
    pub fn lead(self) -> Lead {
        let suiting = || *self.memory.lead.get_or_init(|| super::choice::lead(self));
        let charted = (!self.step.chart.is_empty()).then_some(Lead::Timeline);
        self.step.show.or(charted).or(self.run.show).unwrap_or_else(suiting)
    }

    /// The same in every step of a run but for what has changed, so that nothing jumps.
    pub fn draw(self, lead: Lead, room: Room) -> Arc<Drawing> {
        let draw = || {
            let callout = self.callout();
            let mut drawing = match lead {
                Lead::Map => map::draw(self, room, &callout),
                Lead::Log => log::draw(self, room, &callout),
                Lead::Timeline => timeline::draw(self, room, &callout),
            };
            drawing.description = format!("{} {}", callout.text, drawing.description);
            Arc::new(drawing)
        };
        // Slides, comparisons, cards and downloads all show the lead once more.
        let about = (self.index(), lead, room, self.has_authors_words);
        if lead == self.lead() {
            self.recall(|memory| &memory.drawings, about, draw)
        } else {
            draw()
        }
    }

    pub fn draw_lead(self, room: Room) -> Arc<Drawing> {
        self.draw(self.lead(), room)
    }

    /// The lead picture reduced to its lesson, without names.
    pub fn thumbnail(self) -> Drawing {
        match self.lead() {
            Lead::Map => map::thumbnail(self),
            Lead::Log => log::thumbnail(self),
            Lead::Timeline => timeline::thumbnail(self),
        }
    }

    /// Something in this scene's cluster.
    pub(super) fn target(self, subject: Subject, aspect: Aspect) -> Target {
        Target { cluster: self.cluster, subject, aspect }
    }

    /// Reports a `point` line that says too much, or points at what the lead picture lacks.
    pub fn check_pointer(self, found: &mut Diagnostics) {
        let Some(pointer) = &self.step.pointer else { return };
        let callout = self.callout();
        let length = callout.text.chars().count();
        if length > limits::CALLOUT {
            let message =
                format!("this callout has {length} characters, and {} fit", limits::CALLOUT);
            let hint = format!("it reads “{}”; move the rest into the prose", callout.text);
            found.push(Diagnostic::error(pointer.text_span, message).hint(hint));
        }
        let shows = |lead: &Lead| {
            spot::find(self.draw(*lead, Room::WIDE).spots(), &pointer.target).is_some()
        };
        if shows(&self.lead()) {
            return;
        }
        let others: Vec<Lead> = Lead::iter().filter(shows).collect();
        let hint = match others.first() {
            Some(other) => format!(
                "it is in {}: point at something else, or put `{{show={other}}}` in the step's heading",
                words::list(others.iter().map(|lead| format!("the {lead}")))
            ),
            None => "no picture has it at this step; point at what it is a part of".to_owned(),
        };
        let message = format!("the {} does not show `{}`", self.lead(), pointer.target);
        found.push(Diagnostic::error(pointer.target_span, message).hint(hint));
    }
}
