//! Names a plot, and each of its lines where that runs clear of the others.

use super::plot::{Line, Plot};
use crate::stage::drawing::{Rect, Run, fit, text_width};
use crate::stage::timeline::pen::Pen;

const HEIGHT: i32 = 13;

pub fn title(pen: &mut Pen, plot: &Plot, is_wide: bool) {
    let (title, caption) = plot.unit.words();
    // A lone line is named with its plot.
    let lone = plot.lines.first().filter(|line| plot.lines.len() == 1 && line.series.len() == 1);
    let caption = lone.map_or(caption.to_owned(), |line| {
        let query = &line.series[0].query;
        match query.label().trim_start_matches("group ") {
            "cluster" => line.names[0].clone(),
            subject if line.names[0].eq_ignore_ascii_case(&title) => subject.to_owned(),
            subject => format!("{subject} {}", line.names[0]),
        }
    });
    let (area, room) = (plot.area, plot.area.x - 36);
    if is_wide {
        pen.front.text("name", (1, area.y + 6), fit(&title, 12, room).unwrap_or_default());
        let lines = crate::stage::drawing::wrap(&caption.replace("under-", "under- "), 11, room, 2);
        for (line, nth) in
            lines.iter().zip(0..).filter(|(_, nth)| 19 + 13 * nth <= area.height + 12)
        {
            pen.front.text("small aside", (1, area.y + 19 + 13 * nth), line.replace("- ", "-"));
        }
    } else {
        let caption = fit(&caption, 11, 150).unwrap_or_default();
        let width = text_width(&title, 13) + 4 + text_width(&caption, 11);
        let runs = vec![Run::Styled("name".to_owned(), title), Run::Plain(format!(" {caption}"))];
        let words = Rect { x: 0, y: area.y - 19, width, height: HEIGHT };
        if pen.now < words.right() {
            pen.front.rounded("backing", words, 0);
        }
        pen.front.runs("small aside heading", (1, area.y - 9), runs);
        pen.words.push(words);
    }
}

pub fn lines(pen: &mut Pen, plot: &Plot, main: usize) {
    let is_named = plot.lines.iter().map(|line| line.series.len()).sum::<usize>() > 1;
    let order = [main].into_iter().chain((0..plot.lines.len()).filter(|nth| *nth != main));
    for (nth, line) in order.filter_map(|nth| Some((nth, plot.lines.get(nth)?))) {
        let class = if nth == main { "small strong" } else { "small" };
        let now = line.now.map(|now| plot.unit.exactly(Some(now)));
        let names = if is_named { super::list(&line.names) } else { Vec::new() };
        let whole =
            |name: &String| now.as_ref().map_or(name.clone(), |now| format!("{name}: {now}"));
        if !names.iter().any(|name| at_end(pen, plot, line, (class, &whole(name)))) {
            _ = names.iter().any(|name| along(pen, plot, line, (class, name)));
            if let Some(now) = now.filter(|_| nth == main) {
                _ = at_end(pen, plot, line, (class, &now))
                    || near(pen, plot, line.points.last().copied(), (class, &now));
            }
        }
    }
    let Some((line, (at, peak))) = plot.lines.get(main).and_then(|line| Some((line, line.peak?)))
    else {
        return;
    };
    // A peak that is hardly above the present says nothing new.
    if line.points.last().is_some_and(|now| now.1 - at.1 > 12) {
        let words = format!("peak {}", plot.unit.exactly(Some(peak)));
        if near(pen, plot, Some(at), ("small strong", &words)) {
            pen.past.circle("tip", at, 3.0);
        }
    }
}

/// Writes words at the first of these top left corners that covers nothing.
fn write(
    pen: &mut Pen,
    plot: &Plot,
    corners: impl IntoIterator<Item = (i32, i32)>,
    (class, words): (&str, &str),
) -> bool {
    let (width, bounds) = (width(words), plot.area);
    let is_free = |area: &Rect| {
        let crosses = |line: &Line| {
            line.reach(area.x - 2, area.right() + 2)
                .is_some_and(|(top, foot)| top <= area.bottom() && area.y <= foot)
        };
        area.x > bounds.x
            && area.right() <= pen.edge
            && area.y >= bounds.y - 16
            && area.bottom() <= bounds.bottom() + 7
            && !(area.x - 3..area.right() + 3).contains(&pen.now)
            && pen.is_clear(*area)
            && !plot.lines.iter().any(crosses)
    };
    let Some(area) =
        corners.into_iter().map(|(x, y)| Rect { x, y, width, height: HEIGHT }).find(is_free)
    else {
        return false;
    };
    pen.front.group("onward", |canvas| {
        canvas.rounded("backing", area, 2);
        canvas.text(&format!("{class} middle"), (area.centre().0, area.y + 10), words);
    });
    pen.words.push(area);
    true
}

/// They may be bold.
fn width(words: &str) -> i32 {
    text_width(words, 11) * 52 / 50 + 2
}

/// Just beyond the present, where nothing is drawn yet.
fn at_end(pen: &mut Pen, plot: &Plot, line: &Line, words: (&str, &str)) -> bool {
    let (x, end) = (pen.now + 6, line.points.last().filter(|(x, _)| *x == pen.now));
    let corners = end.into_iter().flat_map(|(_, y)| [7, 14, 0, 20].map(|rise| (x, y - rise)));
    write(pen, plot, corners, words)
}

fn near(pen: &mut Pen, plot: &Plot, point: Option<(i32, i32)>, words: (&str, &str)) -> bool {
    let Some((x, y)) = point else { return false };
    let (left, right) = (x - width(words.1) - 8, x + 8);
    let corners = [
        (right, y - 12),
        (left, y - 14),
        (right, y - 6),
        (left, y - 6),
        (left, y - 22),
        (left - 14, y - 16),
        (left, y + 5),
        (left, y + 14),
        (left - 14, y - 30),
    ];
    write(pen, plot, corners, words)
}

/// Beside the stretch on which it is furthest from every other line.
fn along(pen: &mut Pen, plot: &Plot, line: &Line, words: (&str, &str)) -> bool {
    let (width, mut corners) = (width(words.1), Vec::new());
    for x in (plot.area.x + 4..pen.now - width).step_by(6) {
        let Some((top, foot)) = line.reach(x - 2, x + width + 2) else { continue };
        let middle = |line: &Line| line.reach(x + width / 2, x + width / 2).map(|(top, _)| top);
        let others = plot.lines.iter().filter(|other| !std::ptr::eq(*other, line));
        let gaps = Vec::from_iter(others.filter_map(|other| Some(middle(other)? - middle(line)?)));
        let room = |side: i32| {
            gaps.iter().filter(|gap| *gap * side >= -2).map(|gap| gap.abs()).fold(48, i32::min)
        };
        let steepness = (foot - top) / 3;
        corners.extend([
            (room(-1) - steepness, (x, top - HEIGHT - 3)),
            (room(1) - steepness - 4, (x, foot + 4)),
        ]);
    }
    corners.sort_by_key(|(room, (x, _))| (-room, -x));
    write(pen, plot, corners.into_iter().map(|(_, corner)| corner), words)
}
