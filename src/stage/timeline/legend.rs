//! The key to the timeline.

use super::lanes::marks::Cue;
use super::lanes::spans::Style;
use super::shapes::{self, Label};
use crate::stage::drawing::{Canvas, Rect};
use crate::stage::legend::{Entry, entry};

const BAR: Rect = Rect { x: 0, y: 9, width: 60, height: 26 };

pub fn entries() -> Vec<Entry> {
    let owner = Label::inside(&["pod-a".to_owned()], BAR);
    let line = |canvas: &mut Canvas| shapes::bar(canvas, Style::Line, BAR, None);
    let bar = |name, look, style, label| {
        entry(name, look, |canvas| shapes::bar(canvas, style, BAR, label))
    };
    let mark = |name, look, cue| {
        entry(name, look, |canvas| {
            line(canvas);
            let (class, path) = shapes::sign(cue, (30, 21));
            canvas.path(class, path);
        })
    };
    vec![
        bar(
            "A state that lasts",
            "a bar, named inside if that fits",
            Style::Filled,
            owner.as_ref(),
        ),
        bar("A state in between", "dashed, such as a rebalance", Style::Passing, None),
        bar("Nobody reads or leads", "hatched", Style::Nobody, None),
        entry("A timer", "fills towards its named limit", |canvas| {
            shapes::remainder(canvas, BAR);
            shapes::labelled(canvas, "span timer open", Rect { width: 38, ..BAR }, None);
            shapes::pole(canvas, 59, 5..39);
        }),
        entry("Heartbeats", "a tick each time, where there is room", |canvas| {
            line(canvas);
            shapes::beats(canvas, &[8, 23, 38, 53], 22);
        }),
        mark("A record arrives", "solid triangle", Cue::Arrival),
        mark("A client acts", "open triangle", Cue::Poll),
        mark("Messages are held", "pause sign", Cue::Hold(None)),
        mark("A crash, an error or a loss", "cross", Cue::Error),
        entry("A number over time", "a line, named beside it", |canvas| {
            canvas.path("series main", "M0 36h12l22-26l14 26h12");
        }),
        entry("A long wait, folded", "torn", |canvas| {
            line(canvas);
            shapes::tear(canvas, &(22..38), 10..34);
        }),
        entry("An instant, stretched", "the axis is dotted", |canvas| {
            canvas.path("track ahead", "M0 22.5h60");
        }),
        entry("Now", "only limits lie beyond it", |canvas| {
            shapes::now(canvas, 30, 4..20, "30s", 60);
        }),
    ]
}
