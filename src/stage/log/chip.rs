//! A record as a client has it: a low box with a sign and a word.

use crate::kafka::words;
use crate::stage::drawing::{Canvas, Glyph, Piece, Rect, text_width};
use crate::trace::Payload;

const SIGN: i32 = 15;

#[derive(Clone, Default)]
pub struct Chip {
    pub tone: &'static str,
    /// The first that fits is drawn.
    pub forms: Vec<(Option<Glyph>, String)>,
    pub is_dashed: bool,
    pub is_double: bool,
    /// That of its record's payload, if it comes from a cell in this step.
    pub id: Option<u32>,
}

pub fn value(payload: &Payload) -> String {
    words::clip(payload.value.as_deref().unwrap_or("null"), 14)
}

fn width((glyph, words): &(Option<Glyph>, String)) -> i32 {
    match glyph {
        Some(_) if words.is_empty() => 12,
        Some(_) => SIGN + text_width(words, 11),
        None => text_width(words, 11),
    }
}

impl Chip {
    /// Where both do not fit, the sign says more than the words.
    pub fn new(tone: &'static str, glyph: Option<Glyph>, words: String) -> Chip {
        let brief = if glyph.is_some() { String::new() } else { words::clip(&words, 3) };
        Chip { tone, forms: vec![(glyph, words), (glyph, brief)], ..Chip::default() }
    }

    /// In its fullest form.
    pub fn width(&self) -> i32 {
        self.forms.first().map_or(0, width) + 10
    }

    pub fn words(&self) -> &str {
        self.forms.first().map_or("", |(_, words)| words)
    }

    /// The place of the first form that a box of this width has room for.
    pub fn form_within(&self, box_width: i32) -> Option<usize> {
        let room = box_width - if self.is_double { 6 } else { 3 };
        self.forms.iter().position(|form| width(form) <= room)
    }

    pub fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let dashed = if self.is_dashed { " unreplicated" } else { "" };
        canvas.group(&format!("cell {}{dashed}", self.tone), |canvas| {
            canvas.rect("body", area);
            if self.is_double {
                canvas.rect("inner", area.grown(-2));
            }
            let Some(nth) = self.form_within(area.width) else { return };
            let form @ (glyph, words) = &self.forms[nth];
            let (x, y) = area.centre();
            glyph.iter().for_each(|glyph| canvas.glyph(*glyph, (x - width(form) / 2, y - 6)));
            if !words.is_empty() {
                canvas.text(
                    "small middle",
                    (x + if glyph.is_some() { SIGN / 2 } else { 0 }, y + 4),
                    words,
                );
            }
        });
        self.id.into_iter().for_each(|id| canvas.identify(Piece::Record(id)));
    }
}
