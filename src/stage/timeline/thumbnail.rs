//! The timeline reduced to its weightiest timer, or else to two lanes.

use super::lanes::Lane;
use super::lanes::marks::Cue;
use super::layout::candidates;
use super::pen::{Band, Pen};
use super::row::Row;
use super::scale::Scale;
use super::shapes;
use crate::stage::Scene;
use crate::stage::drawing::{Canvas, Drawing, mono_width};

const WIDTH: i32 = 192;
const HEIGHT: i32 = 52;

pub fn thumbnail(scene: Scene) -> Drawing {
    if !scene.trace.series.is_empty() {
        return super::chart::thumbnail(scene, WIDTH, HEIGHT);
    }
    let (candidates, end) = (candidates(scene), scene.step.end());
    let lanes = candidates.iter().map(|candidate| &candidate.lane).take(6);
    let is_timed = |lane: &&Lane| lane.timers.first().is_some_and(|one| one.from.snapshot <= end);
    let timed = lanes.clone().take(2).find(is_timed);
    let mut lanes = timed.map_or_else(|| Vec::from_iter(lanes), |lane| vec![lane]);
    lanes.sort_by_key(|lane| lane.is_slim());
    lanes.truncate(2);
    lanes.sort_by_key(|lane| (lane.cluster, &lane.theme));
    let scale = Scale::new(scene, &lanes, scene.index(), 0..WIDTH - 1);
    let mut pen = Pen::new(scene, &scale, WIDTH);
    pen.is_nameless = true;
    for (lane, nth) in lanes.iter().zip(0..) {
        let band = match lanes.len() {
            1 => Band { y: 22, height: 26 },
            _ => Band { y: 5 + 26 * nth, height: 20 },
        };
        let row = Row::new(scene, &scale, 0, lane);
        pen.lane(&row, band);
        let marks = row.marks.iter().filter(|(_, mark)| mark.at.snapshot <= end);
        for (x, mark) in marks.filter(|(_, mark)| lane.is_slim() || mark.cue >= Cue::Cleaning) {
            let y = if lane.is_slim() { band.y + band.height / 2 - 2 } else { band.y + 4 };
            let (class, path) = shapes::sign(mark.cue, ((*x).clamp(5, WIDTH - 5), y));
            pen.front.path(class, path);
        }
        if let Some(gauge) = pen.flagged(&row, None).filter(|_| timed.is_some()) {
            let (timer, x) = (&gauge.timer, gauge.limit.clamp(1, WIDTH - 1));
            let name = timer.setting.to_string();
            // A long name loses its first parts.
            let starts = [0].into_iter().chain(name.match_indices('.').map(|(at, _)| at + 1));
            let mut forms =
                starts.map(|at| format!("{}{}", if at > 0 { "…" } else { "" }, &name[at..]));
            let name = forms.find(|form| mono_width(form, 11) <= WIDTH - 8).unwrap_or_default();
            let right = (x - 6).max(mono_width(&name, 11));
            if timer.end_by(end).is_none_or(|(at, _)| at.time >= timer.deadline) {
                shapes::pole(&mut pen.front, x, if right < x { 2 } else { 18 }..HEIGHT);
            }
            pen.front.text("setting end", (right, 13), name);
        }
    }
    let mut canvas = Canvas::default();
    [pen.ahead, pen.past, pen.front].into_iter().for_each(|layer| canvas.append(layer));
    canvas.finish(WIDTH, HEIGHT, "")
}
