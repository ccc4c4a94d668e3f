//! A band of words: a name, then a few phrases with the records that they are about.

use super::chip::Chip;
use super::columns::Columns;
use super::plan::Slot;
use super::sheet::{LEFT, Sheet, Status, hull};
use crate::kafka::{Target, words};
use crate::stage::Scene;
use crate::stage::drawing::{Canvas, Glyph, Rect, fit, text_width};

const HEIGHT: i32 = 18;
const PITCH: i32 = 22;
const METER: i32 = 52;
pub const MOST_CHIPS: usize = 8;

#[derive(Default)]
pub struct Line {
    pub name: Option<String>,
    /// In place of a name: how many hundredths of a limit are used up.
    pub meter: Option<u64>,
    /// What the name stands for.
    pub targets: Vec<Target>,

    pub phrases: Vec<Phrase>,
}

#[derive(Default)]
pub struct Phrase {
    pub glyph: Option<Glyph>,
    pub tone: &'static str,
    pub words: String,
    /// Whether it gives way where there is no room, the last first.
    pub is_minor: bool,
    /// The latest of `count`.
    pub chips: Vec<Chip>,
    pub count: usize,
    pub targets: Vec<Target>,
    /// What only its last so many records stand for.
    pub latest: Option<(Target, usize)>,
}

impl Phrase {
    pub fn new(tone: &'static str, glyph: Option<Glyph>, words: impl ToString) -> Phrase {
        Phrase { tone, glyph, words: words.to_string(), ..Phrase::default() }
    }

    pub fn minor(self) -> Phrase {
        Phrase { is_minor: true, ..self }
    }

    pub fn about(mut self, targets: impl IntoIterator<Item = Target>) -> Phrase {
        self.targets.extend(targets);
        self
    }
}

enum Item<'a> {
    Words(&'a Phrase, String),
    Earlier(String),
    Chip(&'a Chip),
}

/// An item, with the place of its phrase and its own place from the band's top left corner.
type Placed<'a> = (usize, Item<'a>, Rect);

pub fn height(depth: i32) -> i32 {
    HEIGHT + (depth - 1) * PITCH
}

impl Line {
    /// With the callout's phrase sure of a place.
    pub fn pointed(mut self, target: Option<&Target>) -> Line {
        let is_it = |phrase: &Phrase| target.is_some_and(|target| phrase.targets.contains(target));
        if let Some(nth) = self.phrases.iter().position(is_it) {
            self.phrases[nth].is_minor = false;
            let earlier = self.phrases[..nth].iter().filter(|phrase| !phrase.is_minor).count();
            self.phrases[..=nth].rotate_right(usize::from(earlier > 1));
        }
        self
    }

    /// The lines that it takes with a fair number of its records.
    pub fn depth(&self, columns: Columns) -> i32 {
        self.flow(columns, 0, [4, 1]).last().map_or(1, |(.., area)| area.y / PITCH + 1)
    }

    /// With the first `minors` minor phrases, and a limit on the records of the others and of those.
    fn flow(&self, columns: Columns, mut minors: usize, most_chips: [usize; 2]) -> Vec<Placed<'_>> {
        let left = columns.gutter + 3;
        let (mut placed, mut x, mut y) = (Vec::new(), left, 0);
        for (nth, phrase) in self.phrases.iter().enumerate() {
            if phrase.is_minor && minors == 0 {
                continue;
            }
            minors -= usize::from(phrase.is_minor);
            let (before, most_chips) =
                (phrase.glyph.map_or(0, |_| 15), most_chips[usize::from(phrase.is_minor)]);
            let words = fit(&phrase.words, 11, columns.width - left - before).unwrap_or_default();
            let mut items = vec![(before + text_width(&words, 11), Item::Words(phrase, words))];
            let chips = &phrase.chips[phrase.chips.len().saturating_sub(most_chips)..];
            if let earlier @ 1.. = phrase.count.saturating_sub(chips.len()) {
                let words = match columns.is_wide() {
                    true => format!("{earlier} earlier,"),
                    false => format!("{}: …", phrase.count),
                };
                items.push((text_width(&words, 11), Item::Earlier(words)));
            }
            items.extend(
                chips.iter().map(|chip| (chip.width().min(columns.width - left), Item::Chip(chip))),
            );
            // A phrase's words stay with its first record.
            let mut needed = items.iter().take(2).map(|(width, _)| width + 4).sum::<i32>() - 4;
            for (width, item) in items {
                if x + width.max(std::mem::take(&mut needed)) > columns.width && x > left {
                    (x, y) = (left, y + PITCH);
                }
                placed.push((nth, item, Rect { x, y, width, height: HEIGHT }));
                x += width + 4;
            }
            x += 8;
        }
        placed
    }

    pub fn draw(&self, scene: Scene, sheet: &mut Sheet, slot: &Slot) {
        let fits = |(.., area): &Placed| area.y < slot.depth * PITCH;
        let minors = self.phrases.iter().filter(|phrase| phrase.is_minor).count();
        let with_minors = (1..=minors)
            .rev()
            .flat_map(|minors| [MOST_CHIPS, 4, 2, 1].map(|most| (minors, [MOST_CHIPS, most])));
        let ways = with_minors.chain((1..=MOST_CHIPS).rev().map(|most| (0, [most, 0])));
        let mut flows = ways.map(|(minors, most)| self.flow(sheet.columns, minors, most));
        let placed = flows
            .find(|placed| placed.iter().all(fits))
            .unwrap_or_else(|| self.flow(sheet.columns, 0, [1, 0]));
        if let Some(hundredths) = self.meter {
            let area =
                Rect { x: LEFT, y: slot.y + 4, width: METER.max(sheet.room() - 16), height: 10 };
            meter(&mut sheet.canvas, area, hundredths);
            sheet.take(area);
        }
        let mut areas = vec![Vec::new(); self.phrases.len()];
        for (nth, item, area) in placed.into_iter().filter(fits) {
            let area = sheet.take(Rect { y: slot.y + area.y, ..area });
            areas[nth].push(area);
            match item {
                Item::Words(phrase, words) => phrase.draw(&mut sheet.canvas, &words, area),
                Item::Chip(chip) => chip.draw(&mut sheet.canvas, area),
                Item::Earlier(words) => {
                    sheet.canvas.text("small aside", (area.x, area.y + 13), words)
                }
            }
        }
        for (nth, (phrase, own)) in self.phrases.iter().zip(&areas).enumerate() {
            // A ring around two lines must not take in other phrases too.
            let is_clear = |ring: &Rect| {
                let others = areas[..nth].iter().chain(&areas[nth + 1..]);
                !others.flatten().any(|other| other.overlaps(*ring))
            };
            let ring = |own: &[Rect]| {
                let first_line = own.iter().copied().filter(|area| area.y == own[0].y);
                hull(own.iter().copied()).filter(is_clear).or(hull(first_line))
            };
            if let Some((target, count)) = &phrase.latest {
                let latest = ring(&own[own.len().saturating_sub(*count)..]);
                latest.into_iter().for_each(|area| sheet.spot(target.clone(), area));
            }
            if let Some(area) = ring(own) {
                phrase.targets.iter().for_each(|target| sheet.spot(target.clone(), area));
            }
        }
        let name = self
            .name
            .as_ref()
            .map(|name| sheet.label(scene, name, &Status::default(), (slot.y, HEIGHT)));
        name.into_iter().for_each(|area| {
            self.targets.iter().for_each(|target| sheet.fallback(target.clone(), area))
        });
        sheet.say(self.sentence());
    }

    fn sentence(&self) -> String {
        let phrase = |phrase: &Phrase| {
            let values: Vec<_> = phrase.chips.iter().map(Chip::words).collect();
            match phrase.count.saturating_sub(values.len()) {
                _ if values.is_empty() => phrase.words.clone(),
                0 => format!("{} {}", phrase.words, values.join(", ")),
                earlier => format!(
                    "{} {}, then {}",
                    phrase.words,
                    words::count(earlier, "record"),
                    values.join(", ")
                ),
            }
        };
        let name = self.name.as_ref().map_or(String::new(), |name| format!("{name}: "));
        format!("{name}{}.", Vec::from_iter(self.phrases.iter().map(phrase)).join("; "))
    }
}

impl Phrase {
    fn draw(&self, canvas: &mut Canvas, words: &str, Rect { mut x, y, .. }: Rect) {
        if let Some(glyph) = self.glyph {
            canvas.toned_glyph(self.tone, glyph, (x, y + 3));
            x += 15;
        }
        canvas.text(&format!("small {}", self.tone), (x, y + 13), words);
    }
}

/// A bar that fills towards a post, and runs past it once the limit is passed.
pub fn meter(canvas: &mut Canvas, area: Rect, hundredths: u64) {
    let scale = hundredths.clamp(100, 400) as i32;
    let (filled, post) =
        (area.width * hundredths.min(400) as i32 / scale, area.width * 100 / scale);
    canvas.rect("readable", area);
    if filled >= 2 {
        let class = if hundredths > 100 { "cell loss" } else { "cell open" };
        canvas.group(class, |canvas| canvas.rect("body", Rect { width: filled, ..area }));
    }
    canvas.path("pole", format!("M{} {}v{}", area.x + post, area.y - 3, area.height + 6));
}
