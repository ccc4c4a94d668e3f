//! Flags stand on the boundaries between cells: the cluster's fly above, readers' hang below.

use super::grid::Grid;
use super::markup::escape;
use super::svg::{Svg, text_width};
use crate::kafka::Offset;

pub const LANE: i32 = 24;

#[derive(Clone)]
pub struct Flag {
    pub name: String,
    pub offset: Offset,
    /// Where it stood before this step, if it moved.
    pub was: Option<Offset>,
    /// Whether something undecided holds it back.
    pub pinned: bool,
    /// A committed offset has a square tip; a position has a triangle.
    pub committed: bool,
}

impl Flag {
    pub fn new(name: impl Into<String>, before: Option<Offset>, offset: Offset) -> Flag {
        Flag {
            name: name.into(),
            offset,
            was: before.filter(|was| *was != offset),
            pinned: false,
            committed: false,
        }
    }

    fn width(&self) -> i32 {
        let columns =
            |letter: char| if letter.is_ascii() || "·…".contains(letter) { 1 } else { 2 };
        let characters: i32 = format!("{} {}", self.name, self.offset).chars().map(columns).sum();
        characters * 723 / 100 + 17
    }

    fn tone(&self) -> &'static str {
        match (self.pinned, self.was) {
            (true, _) => "flag open",
            (_, Some(_)) => "flag moved",
            _ => "flag",
        }
    }
}

/// Makes one flag of neighbours in the list that stand together and did the same in this step.
pub fn merge(flags: Vec<Flag>, separator: &str) -> Vec<Flag> {
    let mut merged: Vec<Flag> = Vec::new();
    for flag in flags {
        let state = |flag: &Flag| (flag.offset, flag.was, flag.pinned, flag.committed);
        match merged.last_mut() {
            Some(last) if state(last) == state(&flag) && last.name.len() + flag.name.len() < 24 => {
                last.name = format!("{}{separator}{}", last.name, flag.name);
            }
            _ => merged.push(flag),
        }
    }
    merged
}

struct Placed {
    flag: Flag,
    pole: i32,
    left: i32,
    right: i32,
    /// Counted from the tape.
    lane: i32,
}

pub struct Flags(Vec<Placed>);

impl Flags {
    /// Gives each flag the first lane beyond its neighbours, so that no pole crosses a label.
    /// Of flags that coincide, the last in the list is nearest to the tape.
    pub fn place(mut flags: Vec<Flag>, grid: &Grid) -> Flags {
        flags.sort_by_key(|flag| flag.offset);
        let mut edge = grid.frame.width;
        let (mut flipped, mut straight) = (Vec::new(), Vec::new());
        for flag in flags.into_iter().rev() {
            let (pole, width) = (grid.x(flag.offset), flag.width());
            if pole + width > edge && pole >= width {
                edge = pole;
                flipped.insert(0, Placed { flag, pole, left: pole - width, right: pole, lane: 0 });
            } else {
                straight.push(Placed { flag, pole, left: pole, right: pole + width, lane: 0 });
            }
        }
        let mut placed: Vec<Placed> = Vec::new();
        for mut next in flipped.into_iter().chain(straight) {
            let near = placed
                .iter()
                .filter(|other| other.left < next.right + 8 && next.left < other.right + 8);
            next.lane = near.map(|other| other.lane + 1).max().unwrap_or(0);
            placed.push(next);
        }
        Flags(placed)
    }

    pub fn height(&self) -> i32 {
        self.0.iter().map(|placed| (placed.lane + 1) * LANE).max().unwrap_or(0)
    }

    /// Draws pointed flags above a tape that spans `top` to `bottom`.
    pub fn fly(&self, svg: &mut Svg, grid: &Grid, top: i32, bottom: i32) {
        let y_of = |placed: &Placed| top - (placed.lane + 1) * LANE - 3;
        for placed in self.0.iter().rev() {
            let class = if placed.flag.pinned { "pole open" } else { "pole" };
            placed.part(svg, class, format!("M{} {}V{bottom}", placed.pole, y_of(placed)));
        }
        for placed in &self.0 {
            let (y, length) = (y_of(placed), placed.right - placed.left - 7);
            let shape = match placed.left < placed.pole {
                true => format!("M{} {y}.5h-{length}l-6 9.5l6 9.5h{length}z", placed.pole),
                false => format!("M{} {y}.5h{length}l6 9.5l-6 9.5h-{length}z", placed.pole),
            };
            placed.draw(svg, shape, y);
            self.trail(svg, grid, placed, y + 10);
        }
    }

    /// Draws rounded flags whose poles start at `top` and whose lanes start at `below`.
    pub fn hang(&self, svg: &mut Svg, top: i32, below: i32) {
        let y_of = |placed: &Placed| below + placed.lane * LANE;
        for placed in &self.0 {
            placed.part(svg, "pole", format!("M{} {}V{}", placed.pole, top + 4, y_of(placed) + 20));
        }
        for placed in &self.0 {
            let (x, y, length) = (placed.pole, y_of(placed), placed.right - placed.left - 10);
            let tip = if placed.flag.committed {
                format!("M{} {top}h8v8h-8z", x - 4)
            } else {
                format!("M{x} {}l5 9h-10z", top - 1)
            };
            placed.part(svg, "tip", tip);
            let shape = match placed.left < x {
                true => format!("M{x} {y}.5h-{length}a9.5 9.5 0 0 0 0 19h{length}z"),
                false => format!("M{x} {y}.5h{length}a9.5 9.5 0 0 1 0 19h-{length}z"),
            };
            placed.draw(svg, shape, y);
        }
    }

    /// A dotted line from where a flag was, if nothing stands in the way.
    fn trail(&self, svg: &mut Svg, grid: &Grid, placed: &Placed, y: i32) {
        let Some(was) = placed.flag.was.filter(|was| *was < placed.flag.offset && grid.shows(*was))
        else {
            return;
        };
        let label = format!("was {was}");
        let (from, to) = (grid.x(was), placed.left - 4);
        let left = from - 8 - text_width(&label, 12);
        let blocks = |other: &Placed| match other.lane.cmp(&placed.lane) {
            std::cmp::Ordering::Less => false,
            std::cmp::Ordering::Equal => other.left < to && left < other.right,
            std::cmp::Ordering::Greater => (left..to).contains(&other.pole),
        };
        let from = from.max(4);
        if to - from < 16 || self.0.iter().any(blocks) {
            return;
        }
        svg.group("trail", "", |svg| {
            svg.raw(format!(r#"<circle cx="{from}" cy="{y}" r="2.5"/>"#));
            svg.path("dotted", format!("M{} {y}H{}", from + 7, to - 7));
            svg.path("head", format!("M{to} {y}l-5 -3v6z"));
            if left >= if grid.has_heading { grid.frame.gutter - 1 } else { 0 } {
                svg.text("end", (from - 7, y + 4), label);
            }
        });
    }
}

impl Placed {
    /// What tells a script that the parts of one flag move together.
    fn mark(&self) -> String {
        format!(r#" data-flag="{}""#, escape(&self.flag.name))
    }

    fn part(&self, svg: &mut Svg, class: &str, path: String) {
        svg.raw(format!(r#"<path class="{class}" d="{path}"{}/>"#, self.mark()));
    }

    fn draw(&self, svg: &mut Svg, shape: String, y: i32) {
        let x = self.left + if self.left < self.pole { 11 } else { 6 };
        svg.group(self.flag.tone(), &self.mark(), |svg| {
            svg.path("body", shape);
            let (name, offset) = (escape(&self.flag.name), self.flag.offset);
            svg.raw(format!(
                r#"<text x="{x}" y="{}">{name} <tspan>{offset}</tspan></text>"#,
                y + 14
            ));
        });
    }
}
