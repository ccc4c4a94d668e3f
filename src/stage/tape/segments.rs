//! Brackets beneath a tape, one for each of the leader's segments.

use super::grid::Grid;
use crate::kafka::{Duration, Time, Timestamp, words};
use crate::stage::drawing::{Canvas, Rect, text_width};
use crate::trace::{Log, Segment};

pub const HEIGHT: i32 = 36;

/// Draws from `y` down, and returns what each bracket covers.
pub fn draw(canvas: &mut Canvas, grid: &Grid, log: &Log, now: Time, y: i32) -> Vec<Rect> {
    if grid.frame.is_wide() {
        canvas.text("name", (0, y + 17), words::count(log.segments.len(), "segment"));
        canvas.text("small", (0, y + 31), format!("{} on disk", words::bytes(log.bytes())));
    }
    let ends = log.segments.iter().skip(1).map(|next| Some(next.base)).chain([None]);
    let mut drawn: Vec<Rect> = Vec::new();
    for (segment, next) in log.segments.iter().zip(ends) {
        let left = grid.x(segment.base) + 3;
        // The active one is open to the right, where the next record will go.
        let right = next
            .map_or(grid.x(log.end) + if segment.bytes == 0 { 44 } else { 8 }, |next| {
                grid.x(next) - 3
            })
            .min(grid.frame.width - 2);
        // Segments inside an elided run have no room of their own.
        if right - left < 8 || drawn.last().is_some_and(|last| left < last.right()) {
            continue;
        }
        drawn.push(Rect { x: left, y, width: right - left, height: HEIGHT - 1 });
        let names = match next {
            Some(_) => [format!("segment {}", segment.base), "closed".to_owned()],
            None => ["active segment".to_owned(), "active".to_owned()],
        };
        canvas.group("bracket", |canvas| {
            canvas.path(
                "line",
                format!("M{left}.5 {y}v5.5H{right}.5{}", if next.is_some() { "v-5.5" } else { "" }),
            );
            let fits = |label: &String| text_width(label, 11) <= right - left + 4;
            let (size, age) = (words::bytes(segment.bytes), age(segment, now));
            // Its age says more than its size if it is small, or dated in the future.
            let is_ahead =
                segment.timestamps.is_some_and(|(_, newest)| newest > Timestamp::of(now, 0));
            let brief = age.clone().filter(|_| segment.bytes < 1024 || is_ahead);
            let mut facts =
                age.map(|age| format!("{size}, {age}")).into_iter().chain(brief).chain([size]);
            let lines = [names.into_iter().find(fits), facts.find(fits)];
            for (line, baseline) in lines.into_iter().zip([y + 19, y + 32]) {
                line.into_iter().for_each(|line| {
                    canvas.text("small middle", ((left + right) / 2, baseline), line)
                });
            }
        });
    }
    drawn
}

/// That of its newest record, by which retention judges it.
fn age(segment: &Segment, now: Time) -> Option<String> {
    let (now, (_, newest)) = (Timestamp::of(now, 0), segment.timestamps?);
    let (age, word) =
        if newest > now { (newest.since(now), "ahead") } else { (now.since(newest), "old") };
    (age >= Duration::seconds(120)).then(|| format!("{} {word}", age.rounded()))
}
