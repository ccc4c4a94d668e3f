//! Two limits that are neither a time nor a size: a share group's window, and the cleaner's ratio.

use super::Along;
use super::lines::{Line, Phrase};
use crate::kafka::settings::Setting;
use crate::trace::PartitionView;

/// The share of the closed segments' bytes that the cleaner has not been through.
pub fn dirty_ratio(view: &PartitionView) -> f64 {
    let (segments, mut dirty, mut all) = (&view.log.segments, 0, 0);
    for (segment, next) in segments.iter().zip(segments.iter().skip(1)) {
        dirty += if next.base > view.dirty_start { segment.bytes } else { 0 };
        all += segment.bytes;
    }
    dirty as f64 / all.max(1) as f64
}

impl Along<'_> {
    pub(super) fn dirt(&self) -> Line {
        let (ratio, least) = (dirty_ratio(self.partition), self.partition.min_dirty_ratio);
        let phrases = match self.view.columns.is_wide() {
            true => vec![
                Phrase::new("", None, format!("{} {least}", Setting::MinCleanableDirtyRatio)),
                Phrase::new("aside", None, format!("closed segments: {ratio:.2} dirty")).minor(),
            ],
            false => vec![Phrase::new("", None, format!("{ratio:.2} dirty, cleans above {least}"))],
        };
        Line { meter: Some((100.0 * ratio / least.max(0.001)) as u64), phrases, ..Line::default() }
    }

    pub(super) fn window(&self) -> Option<Line> {
        let group = self.course.share_groups.first()?;
        let most = self.scene.setup.max_record_locks(group).max(1);
        let share = self.scene.after.share(group, self.id);
        let used = share.map_or(0, |share| share.window.end - share.window.start).max(0);
        let limit = match self.view.columns.is_wide() {
            true => format!("{} {most}", Setting::SharePartitionMaxRecordLocks),
            false => format!("window of {most}"),
        };
        let state = match used >= most {
            true => Phrase::new("held", None, "full"),
            false => Phrase::new("aside", None, format!("{used} used")),
        };
        let phrases = vec![Phrase::new("", None, limit), state];
        Some(Line { meter: Some((100 * used / most) as u64), phrases, ..Line::default() })
    }
}
