//! A drawing as shapes with classes, before it is any markup.

mod corners;
mod glyph;
mod measure;
pub mod motion;
mod piece;
pub mod spot;
pub mod svg;

use std::fmt::Display;

use crate::kafka::Target;
pub use corners::{Corners, cheapest_first};
pub use glyph::Glyph;
pub use measure::{fit, mono_width, serif_overflow, serif_width, text_width, wrap};
pub use piece::{Boundary, Piece};
pub use spot::Place;
use spot::Spot;

pub type Point = (i32, i32);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Rect {
    pub fn grown(self, by: i32) -> Rect {
        Rect {
            x: self.x - by,
            y: self.y - by,
            width: self.width + 2 * by,
            height: self.height + 2 * by,
        }
    }

    pub fn right(self) -> i32 {
        self.x + self.width
    }

    pub fn bottom(self) -> i32 {
        self.y + self.height
    }

    pub fn centre(self) -> Point {
        (self.x + self.width / 2, self.y + self.height / 2)
    }

    pub fn overlaps(self, other: Rect) -> bool {
        self.x < other.right()
            && other.x < self.right()
            && self.y < other.bottom()
            && other.y < self.bottom()
    }
}

#[derive(Clone, PartialEq)]
pub struct Drawing {
    pub width: i32,
    pub height: i32,
    /// What it shows, in words. Without any it is decoration.
    pub description: String,
    shapes: Vec<Shape>,
    spots: Vec<Spot>,
}

impl Drawing {
    pub fn spots(&self) -> &[Spot] {
        &self.spots
    }
}

impl std::fmt::Debug for Drawing {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.description)
    }
}

#[derive(Clone, PartialEq)]
struct Shape {
    class: String,
    piece: Option<Piece>,
    form: Form,
}

#[derive(Clone, PartialEq)]
enum Form {
    Box {
        area: Rect,
        radius: i32,
    },
    Circle {
        centre: Point,
        radius: f32,
    },
    Path(String),
    /// A line through these points, with its right angles rounded.
    Route(Vec<Point>),
    Text(Point, Vec<Run>),
    Glyph(Point, Glyph),
    Group(Placement, Vec<Shape>),
}

#[derive(Clone, Copy, PartialEq)]
enum Placement {
    InPlace,
    Moved(Point),
    Scaled(Point, f64),
    /// In place, and cut off to the right of and below a point.
    Within(Point),
}

/// A stretch of one line of text.
#[derive(Clone, PartialEq)]
pub enum Run {
    Plain(String),
    /// With its classes.
    Styled(String, String),
}

/// Collects shapes, the hindmost first.
#[derive(Default)]
pub struct Canvas {
    shapes: Vec<Shape>,
    spots: Vec<Spot>,
}

impl Canvas {
    fn add(&mut self, class: &str, form: Form) {
        self.shapes.push(Shape { class: class.trim().to_owned(), piece: None, form });
    }

    /// Says what the latest shape stands for.
    pub fn identify(&mut self, piece: Piece) {
        if let Some(shape) = self.shapes.last_mut() {
            shape.piece = Some(piece);
        }
    }

    /// Says where something is drawn, in case the callout points at it. The first word on it counts.
    pub fn spot(&mut self, target: Target, place: Place) {
        self.spots.push(Spot { target, place });
    }

    pub fn spots(&self) -> &[Spot] {
        &self.spots
    }

    pub fn group(&mut self, class: &str, draw: impl FnOnce(&mut Canvas)) {
        let mut inner = Canvas::default();
        draw(&mut inner);
        self.add(class, Form::Group(Placement::InPlace, inner.shapes));
        self.spots.extend(inner.spots);
    }

    /// Puts another canvas's shapes in front of its own.
    pub fn append(&mut self, front: Canvas) {
        self.shapes.extend(front.shapes);
        self.spots.extend(front.spots);
    }

    /// Puts a finished drawing with its top left corner at a point.
    pub fn insert(&mut self, drawing: Drawing, at: Point) {
        self.add("", Form::Group(Placement::Moved(at), drawing.shapes));
        self.spots.extend(
            drawing.spots.into_iter().map(|spot| Spot { place: spot.place.moved(at), ..spot }),
        );
    }

    pub fn insert_scaled(&mut self, drawing: Drawing, at: Point, scale: f64) {
        self.add("", Form::Group(Placement::Scaled(at, scale), drawing.shapes));
    }

    /// A box whose 1 px outline lies just inside `area`.
    pub fn rect(&mut self, class: &str, area: Rect) {
        self.rounded(class, area, 3);
    }

    pub fn rounded(&mut self, class: &str, area: Rect, radius: i32) {
        self.add(class, Form::Box { area, radius });
    }

    pub fn circle(&mut self, class: &str, centre: Point, radius: f32) {
        self.add(class, Form::Circle { centre, radius });
    }

    pub fn path(&mut self, class: &str, path: impl Into<String>) {
        self.add(class, Form::Path(path.into()));
    }

    /// A line through these points, with its right angles rounded.
    pub fn route(&mut self, class: &str, points: &[Point]) {
        if points.len() > 1 {
            self.add(class, Form::Route(points.to_vec()));
        }
    }

    /// Fills an area with slanted lines.
    pub fn hatch(&mut self, Rect { x, y, width, height }: Rect) {
        let stroke = |start: i32| {
            let (from, to) = (start.max(0), (start + height).min(width));
            format!("M{} {}l{run} -{run}", x + from, y + height - (from - start), run = to - from)
        };
        self.path("hatch", (6 - height..width).step_by(6).map(stroke).collect::<String>());
    }

    pub fn text(&mut self, class: &str, at: Point, text: impl Display) {
        self.runs(class, at, vec![Run::Plain(text.to_string())]);
    }

    /// One line in several styles, which the viewer's font spaces.
    pub fn runs(&mut self, class: &str, at: Point, runs: Vec<Run>) {
        self.add(class, Form::Text(at, runs));
    }

    pub fn glyph(&mut self, glyph: Glyph, at: Point) {
        self.toned_glyph("", glyph, at);
    }

    pub fn toned_glyph(&mut self, tone: impl Display, glyph: Glyph, at: Point) {
        self.add(&format!("glyph {tone}"), Form::Glyph(at, glyph));
    }

    pub fn finish(self, width: i32, height: i32, description: &str) -> Drawing {
        Drawing {
            width,
            height,
            description: description.to_owned(),
            shapes: self.shapes,
            spots: self.spots,
        }
    }
}
