//! Draws the map's words and signs, and remembers where they are so that the callout avoids them.

use super::board::{rect, union};
use crate::kafka::{Aspect, Subject, Target};
use crate::stage::drawing::{Canvas, Glyph, Place, Point, Rect, fit, mono_width, text_width};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Font {
    Name,
    Small,
    Aside,
    Mono,
    Api,
    Caps,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Align {
    Start,
    Middle,
    End,
}

/// A state, as a glyph and a few words.
#[derive(Clone, Debug, PartialEq)]
pub struct Sign {
    pub glyph: Option<Glyph>,
    pub tone: &'static str,
    pub words: String,
}

impl Font {
    pub fn width(self, text: &str) -> i32 {
        match self {
            Font::Name => text_width(text, 12),
            Font::Small | Font::Aside | Font::Api => text_width(text, 11),
            Font::Mono => mono_width(text, 11),
            Font::Caps => text_width(text, 12),
        }
    }

    pub fn extent(self, text: &str, (x, y): Point, align: Align) -> Rect {
        let width = self.width(text);
        rect(align.left(x, width), y - 10, width, 13)
    }
}

impl Align {
    fn left(self, x: i32, width: i32) -> i32 {
        match self {
            Align::Start => x,
            Align::Middle => x - width / 2,
            Align::End => x - width,
        }
    }
}

impl Sign {
    pub fn new(glyph: Glyph, tone: &'static str, words: impl ToString) -> Sign {
        Sign { glyph: Some(glyph), tone, words: words.to_string() }
    }

    pub fn plain(words: impl ToString) -> Sign {
        Sign { glyph: None, tone: "", words: words.to_string() }
    }

    fn indent(&self) -> i32 {
        match self.glyph {
            Some(_) if self.words.is_empty() => 12,
            Some(_) => 15,
            None => 0,
        }
    }

    pub fn width(&self) -> i32 {
        self.indent() + text_width(&self.words, 11)
    }

    /// With its words cut to fit, or without them.
    pub fn within(&self, width: i32) -> Sign {
        Sign { words: fit(&self.words, 11, width - self.indent()).unwrap_or_default(), ..*self }
    }
}

/// Around a line of words it is flatter, to clear the lines above and below.
fn ring(area: Rect) -> Place {
    Place::Around(if area.height == 13 {
        rect(area.x - 1, area.y + 1, area.width + 2, 10)
    } else {
        area
    })
}

#[derive(Default)]
pub struct Pen {
    pub canvas: Canvas,
    /// What is covered by words, glyphs and cells.
    pub ink: Vec<Rect>,
    /// Places that count only for a target which has no better one.
    spare_spots: Vec<(Target, Place)>,
}

impl Pen {
    pub fn group(&mut self, class: &str, draw: impl FnOnce(&mut Pen)) {
        let outer = std::mem::take(&mut self.canvas);
        draw(self);
        let inner = std::mem::replace(&mut self.canvas, outer);
        self.canvas.group(class, |canvas| canvas.append(inner));
    }

    pub fn text(&mut self, font: Font, at: Point, align: Align, text: &str) -> Rect {
        let class = match font {
            Font::Name => "name",
            Font::Small => "small",
            Font::Aside => "small aside",
            Font::Mono => "setting",
            Font::Api => "api",
            Font::Caps => "caps",
        };
        let anchor = match align {
            Align::Start => "",
            Align::Middle => "middle",
            Align::End => "end",
        };
        let extent = font.extent(text, at, align);
        if !text.is_empty() {
            self.canvas.text(&format!("{class} {anchor}"), at, text);
            self.ink.push(extent);
        }
        extent
    }

    pub fn sign(&mut self, sign: &Sign, (x, y): Point, align: Align) -> Rect {
        let x = align.left(x, sign.width());
        let mut extent = rect(x, y - 10, sign.indent(), 13);
        self.group(&format!("role {}", sign.tone), |pen| {
            sign.glyph.into_iter().for_each(|glyph| pen.canvas.glyph(glyph, (x, y - 10)));
            pen.ink.push(extent);
            extent = union(
                extent,
                pen.text(Font::Small, (x + sign.indent(), y), Align::Start, &sign.words),
            );
        });
        extent
    }

    pub fn spot(&mut self, cluster: usize, subject: Subject, aspect: Aspect, area: Rect) {
        self.canvas.spot(Target { cluster, subject, aspect }, ring(area));
    }

    pub fn spare_spot(&mut self, cluster: usize, subject: Subject, aspect: Aspect, area: Rect) {
        self.spare_spots.push((Target { cluster, subject, aspect }, ring(area)));
    }

    /// Once everything is drawn.
    pub fn add_spare_spots(&mut self) {
        self.spare_spots.drain(..).for_each(|(target, place)| self.canvas.spot(target, place));
    }
}
