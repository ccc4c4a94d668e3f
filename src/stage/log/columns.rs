//! How a room's width is shared out, and which offsets get a column.

use std::ops::Range;

use super::course::{Course, track_of};
use crate::kafka::{Aspect, Offset, PartitionId, Subject, Target};
use crate::stage::Scene;
use crate::stage::lead::Room;
use crate::stage::tape::grid::{self, BREAK, Frame, Grid};
use crate::stage::tape::story::Story;

/// The least width of a callout that stands beside the bands.
pub const BESIDE: i32 = 172;
/// Stays free on the right, so that a callout's line can always get past.
pub const MARGIN: i32 = 6;

#[derive(Clone, Copy, Debug)]
pub struct Columns {
    /// That of the bands, with their labels.
    pub width: i32,
    pub gutter: i32,
    /// The room for the callout, if that stands beside the bands rather than below them.
    pub side: Option<i32>,
    pitch: i32,
    most: i64,
}

impl Columns {
    pub fn new(room: Room, courses: &[Course], side: Option<i32>) -> Columns {
        let longest = courses.iter().map(|course| course.end.0).max().unwrap_or(0);
        let digits = crate::stage::tape::cells::digits(Offset((longest - 1).max(0)));
        let needed = |most| {
            courses
                .iter()
                .map(|course| course.span(most))
                .map(|span| span.end - span.start)
                .max()
                .unwrap_or(0)
                .max(1)
        };
        let (gutter, least) = match room.is_wide() {
            true => (124, (32 + 8 * digits).max(48)),
            false => {
                (if needed(6) > 5 && digits == 1 { 66 } else { 82 }, (24 + 8 * digits).max(36))
            }
        };
        let width = room.width - side.map_or(MARGIN, |side| side + 20);
        let space = width - gutter - BREAK;
        let most = i64::from(space / least).max(3);
        let count = needed(most).min(most) as i32;
        // The last flag stands straight where that costs the cells nothing that they need.
        let roomy = ((space - 84) / count).min(if room.is_wide() { 96 } else { 60 });
        let pitch = roomy.max((space / count).min(if room.is_wide() { 72 } else { 64 }));
        let columns = Columns { width, gutter, side, pitch, most };
        match side.is_some() && (needed(11) > most || pitch < 58) {
            true => Columns::new(room, courses, None),
            false => columns,
        }
    }

    pub fn is_wide(self) -> bool {
        self.width > Room::NARROW.width
    }

    /// The same in every step, until the log has more records than there is room for.
    pub fn grid(self, scene: Scene, course: &Course, target: Option<&Target>) -> Grid {
        let (span, most) = (course.span(self.most), self.most as usize);
        let own = target.filter(|target| track_of(target).as_ref() == Some(&course.track));
        let each = |offsets: Range<Offset>| {
            offsets.start.until(offsets.end).map(|offset| offset..offset + 1).collect()
        };
        let columns = if span.end - span.start <= self.most {
            each(span)
        } else {
            let marks =
                marks(scene.in_cluster(course.track.cluster), &course.track.id, &course.story);
            let marks: Vec<_> = own.into_iter().flat_map(around).chain(marks).collect();
            match marks.iter().max().map_or(course.end, |end| course.end.min(*end)) {
                end if end - span.start <= self.most => each(span.start..span.start + self.most),
                _ if course.marks.len() < most => grid::elide(course.end, &course.marks, most),
                end => grid::elide(end, &marks, most),
            }
        };
        Grid::of(
            Frame { width: self.width, gutter: self.gutter, has_labels: false },
            columns,
            self.pitch,
        )
    }
}

impl Course {
    /// What matters in any step, after an earlier record that shows that the log does not begin there.
    fn span(&self, most: i64) -> Range<Offset> {
        let first = self.marks.iter().min().map_or(self.end, |first| self.end.min(*first));
        let is_mirrored = self.copied_by.is_some() || self.copy_of.is_some();
        match self.end.0 <= most && (self.end.0 <= 5 || first.0 <= 2 || is_mirrored) {
            true => Offset(0)..self.end,
            false => (first + -1).max(self.end + -most).min(first).max(Offset(0))..self.end,
        }
    }
}

/// The boundaries that one step cares about, the most important first.
pub fn marks(scene: Scene, id: &PartitionId, story: &Story) -> Vec<Offset> {
    let [mut marks, earlier] =
        [scene.after, scene.before].map(|state| Scene::marks(state, id, story));
    let names = scene.after.consumers.iter();
    let firsts = names.filter_map(|(name, view)| {
        let record = &view.received.get(scene.before.consumers[name].received.len())?.record;
        (record.partition == *id).then_some(record.offset)
    });
    marks.extend(firsts.chain(earlier).chain(Some(scene.lost_end(id)).filter(|end| end.0 > 0)));
    marks
}

/// The boundaries on both sides of a record that is pointed at.
pub fn around(target: &Target) -> Vec<Offset> {
    match (&target.subject, target.aspect) {
        (&Subject::Record(_, offset) | &Subject::ShareRecord(_, _, offset), _)
        | (_, Aspect::Record(offset)) => {
            vec![offset, offset + 1]
        }
        _ => Vec::new(),
    }
}
