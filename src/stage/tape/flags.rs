//! Flags stand on the boundaries between cells: the cluster's fly above, readers' hang below.

use super::grid::Grid;
use crate::kafka::Offset;
use crate::stage::drawing::{Boundary, Canvas, Piece, Rect, Run, text_width};

pub const LANE: i32 = 24;

#[derive(Clone)]
pub struct Flag {
    /// Several, if flags were merged.
    pub boundaries: Vec<Boundary>,
    pub name: String,
    /// Whether the name is a reader's, and so takes an "at".
    pub is_reader: bool,
    pub offset: Offset,
    /// Where it stood before this step, if it moved.
    pub was: Option<Offset>,
    /// Whether something undecided holds it back.
    pub pinned: bool,
    /// A committed offset has a square tip; a position has a triangle.
    pub committed: bool,
}

impl Flag {
    pub fn new(boundary: Boundary, before: Option<Offset>, offset: Offset) -> Flag {
        let name = match boundary {
            Boundary::LogStart => "log start",
            Boundary::LocalStart => "local start",
            Boundary::Lso => "LSO",
            Boundary::Hw => "HW",
            Boundary::Leo => "LEO",
            Boundary::Spso => "SPSO",
            Boundary::Speo => "SPEO",
            Boundary::Position(_) => "position",
            Boundary::Stored(_) => "stored",
            Boundary::Committed(_) => "committed",
            Boundary::Pending(_) => "pending",
            Boundary::Checkpoint(_) => "checkpoint",
        };
        Flag {
            boundaries: vec![boundary],
            name: name.to_owned(),
            is_reader: false,
            offset,
            was: before.filter(|was| *was != offset),
            pinned: false,
            committed: false,
        }
    }

    pub fn named(self, name: String) -> Flag {
        Flag { name, ..self }
    }

    fn number(&self) -> String {
        crate::kafka::words::offset_within(self.offset, 13)
    }

    /// What stands before its offset.
    pub fn label(&self) -> String {
        format!("{}{}", self.name, if self.is_reader { " at" } else { "" })
    }

    /// Stands for another at its offset too. A reader's name comes first.
    pub fn absorb(&mut self, other: Flag, separator: &str) {
        self.name = match other.is_reader && !self.is_reader {
            true => format!("{}{separator}{}", other.name, self.name),
            false => format!("{}{separator}{}", self.name, other.name),
        };
        self.is_reader &= other.is_reader;
        self.boundaries.extend(other.boundaries);
    }

    fn width(&self) -> i32 {
        let columns =
            |letter: char| if letter.is_ascii() || "·…".contains(letter) { 1 } else { 2 };
        let characters: i32 =
            format!("{} {}", self.label(), self.number()).chars().map(columns).sum();
        characters * 723 / 100 + 17
    }

    fn tone(&self) -> &'static str {
        match (self.pinned, self.was) {
            _ if matches!(self.boundaries[..], [Boundary::Pending(_)]) => "flag open pending",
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
                last.absorb(flag, separator)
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
    pub fn place(flags: Vec<Flag>, grid: &Grid) -> Flags {
        Flags::arrange(flags, grid, 0)
    }

    /// In the fewest lanes, for which the first flags may have to turn to the left.
    pub fn pack(flags: &[Flag], grid: &Grid) -> Flags {
        let ways = (0..flags.len()).map(|turned| Flags::arrange(flags.to_vec(), grid, turned));
        ways.min_by_key(Flags::height).unwrap_or(Flags(Vec::new()))
    }

    fn arrange(mut flags: Vec<Flag>, grid: &Grid, turned: usize) -> Flags {
        flags.sort_by_key(|flag| flag.offset);
        let mut edge = grid.frame.width;
        let (mut flipped, mut straight) = (Vec::new(), Vec::new());
        for (nth, flag) in flags.into_iter().enumerate().rev() {
            let (pole, width) = (grid.x(flag.offset), flag.width());
            let is_squeezed = pole + width > if pole >= width { edge } else { grid.frame.width };
            if is_squeezed || nth < turned {
                // Between flags that stand back to back, the pole stays in sight.
                let left = (pole - width - if nth < turned { 2 } else { 0 }).max(0);
                edge = pole;
                flipped.insert(0, Placed { flag, pole, left, right: left + width, lane: 0 });
            } else {
                straight.push(Placed { flag, pole, left: pole, right: pole + width, lane: 0 });
            }
        }
        let mut placed: Vec<Placed> = Vec::new();
        for mut next in flipped.into_iter().chain(straight) {
            let near = placed.iter().filter(|other| {
                let is_back_to_back = other.left < other.pole && next.left == next.pole;
                let gap = if is_back_to_back { 0 } else { 8 };
                other.left < next.right + 8 && next.left < other.right + gap
            });
            next.lane = near.map(|other| other.lane + 1).max().unwrap_or(0);
            placed.push(next);
        }
        Flags(placed)
    }

    pub fn height(&self) -> i32 {
        self.0.iter().map(|placed| (placed.lane + 1) * LANE).max().unwrap_or(0)
    }

    /// Each flag's label, as [`Flags::fly`] draws it above `top`.
    pub fn flying(&self, top: i32) -> impl Iterator<Item = (&Flag, Rect)> {
        self.0.iter().map(move |placed| placed.label(top - (placed.lane + 1) * LANE - 3))
    }

    /// The same for [`Flags::hang`].
    pub fn hanging(&self, below: i32) -> impl Iterator<Item = (&Flag, Rect)> {
        self.0.iter().map(move |placed| placed.label(below + placed.lane * LANE))
    }

    /// Draws pointed flags above a tape that spans `top` to `bottom`.
    pub fn fly(&self, canvas: &mut Canvas, grid: &Grid, top: i32, bottom: i32) {
        let y_of = |placed: &Placed| top - (placed.lane + 1) * LANE - 3;
        for placed in self.0.iter().rev() {
            let class = if placed.flag.pinned { "pole open" } else { "pole" };
            placed.part(canvas, class, format!("M{} {}V{bottom}", placed.pole, y_of(placed)));
        }
        for placed in &self.0 {
            let (y, length) = (y_of(placed), placed.right - placed.left - 7);
            let shape = match placed.left < placed.pole {
                true => format!("M{} {y}.5h-{length}l-6 9.5l6 9.5h{length}z", placed.right),
                false => format!("M{} {y}.5h{length}l6 9.5l-6 9.5h-{length}z", placed.pole),
            };
            placed.draw(canvas, shape, y);
            self.trail(canvas, grid, placed, y + 10);
        }
    }

    /// Draws rounded flags whose poles start at `top` and whose lanes start at `below`.
    pub fn hang(&self, canvas: &mut Canvas, top: i32, below: i32) {
        let y_of = |placed: &Placed| below + placed.lane * LANE;
        for placed in &self.0 {
            placed.part(
                canvas,
                "pole",
                format!("M{} {}V{}", placed.pole, top + 4, y_of(placed) + 20),
            );
        }
        for placed in &self.0 {
            let (x, y, length) = (placed.pole, y_of(placed), placed.right - placed.left - 10);
            let tip = if placed.flag.committed {
                format!("M{} {top}h8v8h-8z", x - 4)
            } else {
                format!("M{x} {}l5 9h-10z", top - 1)
            };
            placed.part(canvas, "tip", tip);
            let shape = match placed.left < x {
                true => format!("M{} {y}.5h-{length}a9.5 9.5 0 0 0 0 19h{length}z", placed.right),
                false => format!("M{x} {y}.5h{length}a9.5 9.5 0 0 1 0 19h-{length}z"),
            };
            placed.draw(canvas, shape, y);
        }
    }

    /// A dotted line from where a flag was, if nothing stands in the way.
    fn trail(&self, canvas: &mut Canvas, grid: &Grid, placed: &Placed, y: i32) {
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
        canvas.group("trail", |canvas| {
            canvas.circle("", (from, y), 2.5);
            canvas.path("dotted", format!("M{} {y}H{}", from + 7, to - 7));
            canvas.path("head", format!("M{to} {y}l-5 -3v6z"));
            if left >= if grid.has_heading { grid.frame.gutter - 1 } else { 0 } {
                canvas.text("end", (from - 7, y + 4), label);
            }
        });
    }
}

impl Placed {
    fn label(&self, y: i32) -> (&Flag, Rect) {
        (&self.flag, Rect { x: self.left, y, width: self.right - self.left, height: 20 })
    }

    fn part(&self, canvas: &mut Canvas, class: &str, path: String) {
        canvas.path(class, path);
        canvas.identify(Piece::Flag(self.flag.boundaries.clone()));
    }

    fn draw(&self, canvas: &mut Canvas, shape: String, y: i32) {
        let x = self.left + if self.left < self.pole { 11 } else { 6 };
        let name = Run::Plain(format!("{} ", self.flag.label()));
        let offset = Run::Styled(String::new(), self.flag.number());
        canvas.group(self.flag.tone(), |canvas| {
            canvas.path("body", shape);
            canvas.runs("", (x, y + 14), vec![name, offset]);
        });
        canvas.identify(Piece::Flag(self.flag.boundaries.clone()));
    }
}
