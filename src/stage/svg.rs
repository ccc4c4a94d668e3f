//! Collects SVG elements, and knows roughly how wide text is.

use std::fmt::{self, Display, Write};

use super::markup::{escape, push_escaped};
use crate::kafka::words;

pub struct Svg(String);

#[derive(Clone, Copy)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Glyph {
    Open,
    Tick,
    Cross,
    Tombstone,
    Equals,
    Ring,
    Padlock,
    Archive,
    Leader,
    Deposed,
    InSync,
    OutOfSync,
    Paused,
    Poison,
}

impl Glyph {
    /// The shape, 12 px square.
    fn markup(self) -> &'static str {
        match self {
            Glyph::Open => {
                r#"<circle cx="6" cy="6" r="4.5"/><path class="solid" d="M6 1.5a4.5 4.5 0 0 0 0 9z"/>"#
            }
            Glyph::Poison => r#"<path d="M6 1l5.2 10H.8zM6 4.6v3M6 8.5v1.3"/>"#,
            Glyph::Tick => r#"<path class="thick" d="M1.5 6.5l3 3l6-7"/>"#,
            Glyph::Cross => r#"<path class="thick" d="M2 2l8 8M10 2l-8 8"/>"#,
            Glyph::Tombstone => r#"<circle cx="6" cy="6" r="3.8"/><path d="M1 11L11 1"/>"#,
            Glyph::Equals => r#"<path class="thick" d="M1.5 4h9M1.5 8h9"/>"#,
            Glyph::Ring => r#"<circle cx="6" cy="6" r="4.2"/>"#,
            Glyph::Padlock => {
                r#"<path d="M3.5 5.5V3.6a2.5 2.5 0 0 1 5 0V5.5"/><path class="solid" d="M1.5 5h9v6.5h-9z"/>"#
            }
            Glyph::Archive => r#"<path d="M1 2h10v3H1zM2 5v6h8V5M4.5 7.5h3"/>"#,
            Glyph::Leader => r#"<path class="solid" d="M6 .5l5.5 5.5l-5.5 5.5l-5.5-5.5z"/>"#,
            Glyph::Deposed => r#"<path d="M6 1l5 5l-5 5l-5-5z"/>"#,
            Glyph::InSync => r#"<circle class="solid" cx="6" cy="6" r="3.5"/>"#,
            Glyph::OutOfSync => r#"<circle cx="6" cy="6" r="4.5" stroke-dasharray="2.6 2.1"/>"#,
            Glyph::Paused => r#"<path class="solid" d="M2.3 1.5h2.4v9H2.3zM7.3 1.5h2.4v9H7.3z"/>"#,
        }
    }

    /// The glyph by itself, to stand in a line of HTML.
    pub fn inline(self, tone: &str) -> String {
        format!(
            r#"<svg class="glyph {tone}" width="12" height="12" aria-hidden="true">{}</svg>"#,
            self.markup()
        )
    }
}

impl Default for Svg {
    fn default() -> Svg {
        Svg(String::with_capacity(4096))
    }
}

impl Svg {
    pub fn raw(&mut self, markup: impl AsRef<str>) {
        self.0 += markup.as_ref();
    }

    fn write(&mut self, markup: fmt::Arguments) {
        _ = self.0.write_fmt(markup);
    }

    pub fn group(&mut self, class: &str, attributes: &str, draw: impl FnOnce(&mut Svg)) {
        self.0.extend([r#"<g class=""#, class.trim(), "\"", attributes, ">"]);
        draw(self);
        self.raw("</g>");
    }

    /// A box whose 1 px outline lies just inside `area`.
    pub fn rect(&mut self, class: &str, area: Rect) {
        let (x, y, width, height) = (area.x, area.y, area.width - 1, area.height - 1);
        self.write(format_args!(r#"<rect class="{class}" x="{x}.5" y="{y}.5" width="{width}" height="{height}" rx="3"/>"#));
    }

    pub fn path(&mut self, class: &str, path: impl AsRef<str>) {
        self.0.extend([r#"<path class=""#, class, r#"" d=""#, path.as_ref(), r#""/>"#]);
    }

    /// Fills an area with slanted lines.
    pub fn hatch(&mut self, Rect { x, y, width, height }: Rect) {
        let stroke = |start: i32| {
            let (from, to) = (start.max(0), (start + height).min(width));
            format!("M{} {}l{run} -{run}", x + from, y + height - (from - start), run = to - from)
        };
        self.path("hatch", (6 - height..width).step_by(6).map(stroke).collect::<String>());
    }

    pub fn text(&mut self, class: &str, (x, y): (i32, i32), text: impl Display) {
        self.write(format_args!(r#"<text class="{}" x="{x}" y="{y}">"#, class.trim()));
        push_escaped(&mut self.0, text);
        self.raw("</text>");
    }

    pub fn glyph(&mut self, glyph: Glyph, (x, y): (i32, i32)) {
        self.write(format_args!(
            r#"<g class="glyph" transform="translate({x} {y})">{}</g>"#,
            glyph.markup()
        ));
    }

    pub fn into_markup(self) -> String {
        self.0
    }

    /// The finished drawing. Without a description it is decoration.
    pub fn finish(self, width: i32, height: i32, description: &str) -> String {
        let role = match description {
            "" => r#"aria-hidden="true""#.to_owned(),
            _ => format!(r#"role="img" aria-label="{}""#, escape(description)),
        };
        let opening = format!(
            r#"<svg class="diagram" width="{width}" height="{height}" viewBox="0 0 {width} {height}" {role}>"#
        );
        [&opening, &self.0, "</svg>"].concat()
    }
}

/// A generous guess at the width of text in the reader's sans-serif font.
pub fn text_width(text: &str, size: i32) -> i32 {
    let hundredths = |letter: char| match letter {
        'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | '\'' | ' ' => 31,
        'f' | 'r' | 't' | '-' | '"' | '{' | '}' | '(' | ')' => 43,
        'm' | 'w' | 'M' | 'W' | '@' | '%' => 96,
        'A'..='Z' => 74,
        _ if letter.is_ascii() => 61,
        _ => 105,
    };
    text.chars().take(500).map(hundredths).sum::<i32>() * size / 100
}

/// The text, cut to fit `width`, or nothing if too little of it would be left.
pub fn fit(text: &str, size: i32, width: i32) -> Option<String> {
    if text_width(text, size) <= width {
        return Some(text.to_owned());
    }
    (4..=(width / 4).max(39) as usize)
        .rev()
        .map(|most| words::clip(text, most))
        .find(|cut| text_width(cut, size) <= width)
}

/// The text in at most `most` lines that fit `width`.
pub fn wrap(text: &str, size: i32, width: i32, most: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        let is_last = lines.len() == most;
        match lines.last_mut() {
            Some(line) if is_last || text_width(&format!("{line} {word}"), size) <= width => {
                *line += &format!(" {word}")
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines.iter().filter_map(|line| fit(line, size, width)).collect()
}
