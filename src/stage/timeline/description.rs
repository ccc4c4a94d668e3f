//! Says in words what the timeline shows at the end of a step.

use super::lanes::Lane;
use super::lanes::spans::Style;
use super::pen::Pen;
use super::row::Row;
use crate::kafka::Duration;

impl Pen<'_> {
    /// Nothing, if the lane has nothing to tell.
    pub fn describe(&self, lane: &Lane, row: &Row) -> Option<String> {
        let (start, end) = (self.scene.step.start, self.snapshot());
        let state = lane.span_at(end).filter(|span| span.look.style != Style::Line);
        let mut parts = Vec::from_iter(state.map(|span| match self.time() - span.from.time {
            length if span.from.snapshot > 0 && length >= Duration::seconds(1) => {
                format!("{}, for {}", span.look.fullest(), length.rounded())
            }
            _ => span.look.fullest().to_owned(),
        }));
        if let Some(gauge) = self.flagged(row, None) {
            let (timer, setting) = (&gauge.timer, gauge.timer.setting);
            let (used, limit) = (timer.used(self.time()).rounded(), timer.limit.rounded());
            parts.extend(match timer.end_by(end) {
                None if timer.deadline > self.time() => {
                    Some(format!("{setting} has run for {used} of {limit}"))
                }
                Some(_) if !timer.fires() => None,
                Some(_) | None => Some(format!("{setting} has run out after {limit}")),
            });
        }
        let marks = row.marks.iter().map(|(_, mark)| mark);
        let new = marks.filter(|mark| (start + 1..=end).contains(&mark.at.snapshot));
        parts.extend(
            new.max_by_key(|mark| mark.cue).and_then(|mark| mark.words(true).into_iter().next()),
        );
        let name = lane.full_title(self.scene);
        let caption =
            if lane.caption.is_empty() { String::new() } else { format!(" ({})", lane.caption) };
        (!parts.is_empty()).then(|| format!("{name}{caption}: {}.", parts.join("; ")))
    }
}
