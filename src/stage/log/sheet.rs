//! The drawing in the making: its shapes, what they cover, and its description.

use super::columns::Columns;
use super::plan::Slot;
use crate::kafka::{Aspect, Field, Subject, Target};
use crate::stage::Scene;
use crate::stage::drawing::{Canvas, Glyph, Place, Point, Rect, fit, text_width};

/// Labels start here, so that a ring around one stays inside the picture.
pub const LEFT: i32 = 4;

pub struct Sheet {
    pub canvas: Canvas,
    pub columns: Columns,
    /// What a callout's line keeps clear of.
    pub taken: Vec<Rect>,
    /// The places of targets for which no band has a better one.
    pub fallbacks: Vec<(Target, Place)>,
    pub sentences: Vec<String>,
}

/// The second line of a label.
#[derive(Default)]
pub struct Status {
    pub glyph: Option<Glyph>,
    pub tone: &'static str,
    /// The first that fits is used.
    pub forms: Vec<String>,
}

impl Status {
    pub fn new(glyph: Option<Glyph>, tone: &'static str, forms: &[&str]) -> Status {
        Status { glyph, tone, forms: forms.iter().map(|form| (*form).to_owned()).collect() }
    }
}

impl Scene<'_> {
    pub(super) fn whole_of(self, subject: Subject) -> Target {
        self.target(subject, Aspect::Whole)
    }

    pub(super) fn field_of(self, subject: Subject, field: Field) -> Target {
        self.target(subject, Aspect::Field(field))
    }
}

impl Sheet {
    pub fn new(columns: Columns) -> Sheet {
        Sheet {
            canvas: Canvas::default(),
            columns,
            taken: Vec::new(),
            fallbacks: Vec::new(),
            sentences: Vec::new(),
        }
    }

    pub fn say(&mut self, sentence: String) {
        self.sentences.push(sentence);
    }

    pub fn spot(&mut self, target: Target, area: Rect) {
        self.canvas.spot(target, Place::Around(area));
    }

    pub fn fallback(&mut self, target: Target, area: Rect) {
        self.fallbacks.push((target, Place::Around(area)));
    }

    /// Writes words in the small size from a point of their baseline, and returns what they cover.
    pub fn write(&mut self, tone: &str, (x, y): Point, words: &str) -> Rect {
        self.canvas.text(&format!("small {tone}"), (x, y), words);
        self.take(Rect { x, y: y - 10, width: text_width(words, 11), height: 13 })
    }

    pub fn take(&mut self, area: Rect) -> Rect {
        self.taken.push(area);
        area
    }

    /// Writes the first of these that fits after `x` in a band.
    pub fn aside(&mut self, tone: &str, x: i32, slot: &Slot, forms: &[&str]) -> Option<Rect> {
        let words = forms.iter().find(|words| x + text_width(words, 11) <= self.columns.width)?;
        Some(self.write(tone, (x, slot.y + slot.height / 2 + 4), words))
    }

    /// The room for a name in the gutter.
    pub fn room(&self) -> i32 {
        self.columns.gutter - LEFT - 4
    }

    /// Names a band in the gutter. A low one has the glyph of its status before the name.
    pub fn label(
        &mut self,
        scene: Scene,
        name: &str,
        status: &Status,
        (y, height): (i32, i32),
    ) -> Rect {
        let (middle, room) = (y + height / 2, self.room());
        let indent = if status.glyph.is_some() { 15 } else { 0 };
        let fitting =
            status.forms.iter().find(|form| indent + text_width(form, 11) <= room).cloned();
        let words = fitting.or_else(|| fit(status.forms.last()?, 11, room - indent));
        let (top, bottom, name_indent) = match words.is_some() && height >= 24 {
            true => (middle - 12, middle + 12, 0),
            false => (middle - 6, middle + 7, indent),
        };
        let class = if name_indent > 0 && room < 100 { "small" } else { "name" };
        let size = if class == "name" { 12 } else { 11 };
        let name = scene.short(name, size, room - name_indent + 3);
        self.canvas.text(class, (LEFT + name_indent, top + 10), &name);
        let mut width = name_indent + text_width(&name, size);
        let glyph_top = if name_indent > 0 { top } else { middle + 1 };
        status
            .glyph
            .into_iter()
            .for_each(|glyph| self.canvas.toned_glyph(status.tone, glyph, (LEFT, glyph_top)));
        let beside = status.forms.iter().find(|form| width + 5 + text_width(form, 11) <= room);
        match (words, beside) {
            (Some(words), _) if height >= 24 => {
                self.canvas.text(
                    &format!("small {}", status.tone),
                    (LEFT + indent, middle + 11),
                    &words,
                );
                width = width.max(indent + text_width(&words, 11));
            }
            (_, Some(words)) => {
                width += 5 + self.write(status.tone, (LEFT + width + 5, top + 10), words).width
            }
            _ => {}
        }
        self.take(Rect { x: LEFT, y: top, width, height: bottom - top })
    }
}

/// The smallest box around all of these.
pub fn hull(areas: impl IntoIterator<Item = Rect>) -> Option<Rect> {
    areas.into_iter().reduce(|a, b| {
        let (x, y) = (a.x.min(b.x), a.y.min(b.y));
        Rect { x, y, width: a.right().max(b.right()) - x, height: a.bottom().max(b.bottom()) - y }
    })
}
