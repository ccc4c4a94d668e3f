//! The partitions that have no room for a tape.

use std::fmt::Write;

use super::View;
use super::plan::{Plan, Slot};
use super::sheet::{Sheet, Status};
use crate::kafka::words;
use crate::stage::drawing::Rect;

/// A bar for each partition that has no tape, as high as its log is long.
pub fn draw(view: &View, sheet: &mut Sheet, slot: &Slot, plan: &Plan) {
    let courses = view.cast.courses.iter().enumerate();
    let shown: Vec<_> =
        courses.filter(|(nth, _)| plan.has_log(*nth)).map(|(_, course)| &course.track).collect();
    let (mut lengths, mut longest) = (Vec::new(), 1);
    for scene in view.scene.every_cluster() {
        for id in scene.partitions() {
            if !shown.iter().any(|track| track.cluster == scene.cluster && track.id == *id) {
                lengths.push(scene.after.partition(id).log.records.len() as i64);
                longest = longest.max(scene.length(id) - scene.origin(id));
            }
        }
    }
    let records = words::count(lengths.iter().sum::<i64>() as usize, "record");
    let status = Status::new(None, "", &[&records, &lengths.iter().sum::<i64>().to_string()]);
    sheet.label(view.scene, &format!("{} more", lengths.len()), &status, (slot.y, slot.height));
    let (left, bottom) = (sheet.columns.gutter + 4, slot.y + slot.height);
    let room = sheet.columns.width - left;
    let bars: Vec<_> = lengths.chunks(lengths.len().div_ceil(room as usize / 4).max(1)).collect();
    let pitch = (room / bars.len().max(1) as i32).min(24);
    let mut path = String::new();
    for (bar, x) in bars.iter().zip((left..).step_by(pitch as usize)) {
        let height =
            1 + bar.iter().max().map_or(0, |length| length * i64::from(slot.height - 1) / longest);
        _ = write!(path, "M{x} {bottom}v-{height}h{}v{height}z", pitch * 3 / 4);
    }
    sheet.canvas.path("lengths", path);
    sheet.take(Rect { x: left, y: bottom - 2, width: pitch * bars.len() as i32, height: 2 });
    sheet.say(format!(
        "{} with {records} are not drawn.",
        words::count(lengths.len(), "more partition")
    ));
}
