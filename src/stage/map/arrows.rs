//! Draws a message: solid for a request, dashed for an answer, and dotted where it never got.

use super::board::{around, towards};
use super::label::{self, LINE};
use super::pen::{Align, Font, Pen, Sign};
use super::route::{Arrow, DISC};
use crate::kafka::Aspect;
use crate::stage::drawing::{Canvas, Glyph, Place, Point, Rect};

pub fn draw(pen: &mut Pen, arrow: &Arrow) {
    let Arrow { transfer, label, marks, points, .. } = arrow;
    pen.group(&format!("hop trip {}", label.tone), |pen| {
        line(&mut pen.canvas, points, transfer.look.is_answer, marks.stop.zip(label.stop));
        if let Some((area, text)) = marks.rider.zip(label.rider.as_ref()) {
            rider(&mut pen.canvas, area, text);
        }
        if let Some((at, number)) = marks.disc.zip(arrow.number) {
            disc(&mut pen.canvas, at, number);
        }
        let baselines =
            |area: Rect| (0..).map(move |nth| (area.centre().0, area.y + 10 + LINE * nth));
        if let Some(area) = marks.title {
            for (line, at) in label::lines(&label.title).iter().zip(baselines(area)) {
                pen.text(Font::Api, at, Align::Middle, line);
            }
        }
        if let Some(area) = marks.note {
            for (line, at) in label::lines(&label.note).iter().zip(baselines(area)) {
                match label.is_ticked {
                    true => pen.sign(&Sign::new(Glyph::Tick, "done", line), at, Align::Middle),
                    false => pen.text(Font::Small, at, Align::Middle, line),
                };
            }
        }
    });
    pen.ink.extend(marks.areas());
    spots(pen, arrow);
}

/// Of several messages with one API, the one that met a fault is meant, or else the first.
fn spots(pen: &mut Pen, Arrow { transfer, label, marks, points, .. }: &Arrow) {
    let stop = marks.stop.map(|(_, at)| around(at, 16, 16));
    let words = if transfer.look.is_answer { marks.note } else { marks.title };
    let disc = marks.disc.map(|at| around(at, DISC - 2, DISC - 2));
    let area = stop.or(marks.rider).or(words).or(disc);
    let area = area.unwrap_or(Place::On(points[points.len() - 1]).outline());
    for end in [&transfer.from, &transfer.to] {
        let (Some(subject), aspect) = (end.subject(), Aspect::Message(transfer.look.api)) else {
            continue;
        };
        match label.tone {
            "" => pen.spare_spot(end.cluster, subject, aspect, area),
            _ => pen.spot(end.cluster, subject, aspect, area),
        }
    }
}

/// `stop` has the stretch and the point at which it ends short, and the sign there.
pub fn line(
    canvas: &mut Canvas,
    points: &[Point],
    is_answer: bool,
    stop: Option<((usize, Point), Glyph)>,
) {
    let class = if is_answer { "line dashed" } else { "line" };
    let [.., before, end] = *points else { return };
    let Some(((nth, (x, y)), glyph)) = stop else {
        canvas.route(class, &[&points[..points.len() - 1], &[towards(end, before, 5)]].concat());
        let wings = match ((end.0 - before.0).signum(), (end.1 - before.1).signum()) {
            (0, down) => format!("l-4 {}h8z", -7 * down),
            (right, _) => format!("l{} -4v8z", -7 * right),
        };
        return canvas.path("head", format!("M{}.5 {}.5{wings}", end.0, end.1));
    };
    canvas.route("passed", &[&[(x, y)], &points[nth + 1..]].concat());
    canvas.route(class, &[&points[..=nth], &[(x, y)]].concat());
    self::stop(canvas, (x, y), glyph);
}

/// A gate for a message that waits, and a cross for one that is gone.
pub fn stop(canvas: &mut Canvas, (x, y): Point, glyph: Glyph) {
    if glyph == Glyph::Paused {
        canvas.circle("gate", (x, y), 8.5);
        canvas.path("bars", format!("M{} {}v8m5 0v-8", f64::from(x) - 2.5, y - 4));
    } else {
        canvas.path("cross", format!("M{} {}l11 11m0-11l-11 11", x - 5, y - 5));
    }
}

pub fn rider(canvas: &mut Canvas, area: Rect, text: &str) {
    canvas.group("cell rider", |canvas| {
        canvas.rect("body", area);
        canvas.text("small middle", (area.centre().0, area.y + 13), text);
    });
}

pub fn disc(canvas: &mut Canvas, (x, y): Point, number: usize) {
    canvas.group("order", |canvas| {
        canvas.circle("", (x, y), 8.0);
        canvas.text("middle", (x, y + 4), number);
    });
}
