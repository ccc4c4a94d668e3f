//! Sets phrases as lines of SVG text.

use crate::kafka::words;
use crate::stage::drawing::{Canvas, Point, Run, text_width};
use crate::stage::panel::phrase::{Phrase, Span, Style, Tone};

const LINE: i32 = 19;

/// Text in one style, which stays on one line.
pub struct Word {
    pub text: String,
    style: Style,
    /// The space before it.
    pub gap: i32,
}

impl Word {
    fn width(&self) -> i32 {
        match self.style {
            Style::Code | Style::Label | Style::Was | Style::Chip(_) | Style::Number { .. } => {
                8 * self.text.chars().count() as i32
            }
            Style::Plain
            | Style::Toned(_)
            | Style::Strong
            | Style::Actor
            | Style::Small
            | Style::Pill { .. }
            | Style::Filler => text_width(&self.text, 12),
        }
    }

    /// The diagram's classes that come nearest to how a page shows it.
    fn class(&self) -> String {
        match self.style {
            Style::Plain | Style::Actor => String::new(),
            Style::Toned(tone) | Style::Pill { tone, .. } => tone.to_string(),
            Style::Strong => "name".to_owned(),
            Style::Code | Style::Was => "mono aside".to_owned(),
            Style::Small | Style::Filler => "aside".to_owned(),
            Style::Label => "label aside".to_owned(),
            Style::Chip(tone) => format!("{tone} mono"),
            Style::Number { is_new } => if is_new { "now mono" } else { "mono" }.to_owned(),
        }
    }
}

pub fn width(words: &[Word]) -> i32 {
    words.iter().map(|word| word.gap + word.width()).sum()
}

/// A phrase whose plain words are in `tone`.
pub fn words_of(phrase: &Phrase, tone: Tone) -> Vec<Word> {
    split(phrase, tone, None)
}

/// The same with remarks set apart from the news, as a page sets them.
pub fn words_of_news(phrase: &Phrase) -> Vec<Word> {
    split(phrase, Tone::Plain, Some(12))
}

fn split(phrase: &Phrase, tone: Tone, before_remark: Option<i32>) -> Vec<Word> {
    let (mut found, mut gap) = (Vec::new(), 0);
    for span in phrase.spans() {
        let Span::Text(style, text) = span else { continue };
        if *style == Style::Toned(Tone::Aside) && !text.is_empty() {
            gap = before_remark.unwrap_or(gap);
        }
        let style = if *style == Style::Plain { Style::Toned(tone) } else { *style };
        let (is_chip, is_label) = (matches!(style, Style::Chip(_)), style == Style::Label);
        let text = if is_label { text.to_uppercase() } else { text.clone() };
        let parts = if is_chip { vec![&*text] } else { text.split(' ').collect() };
        for (nth, part) in parts.into_iter().enumerate() {
            gap = if nth > 0 { gap.max(4) } else { gap };
            if !part.is_empty() {
                found.push(Word { text: words::clip(part, 60), style, gap });
                gap = if is_chip || is_label { 8 } else { 0 };
            }
        }
    }
    found
}

pub fn line(canvas: &mut Canvas, class: &str, words: &[Word], (x, y): Point) {
    let mut runs = Vec::new();
    for word in words {
        match word.gap {
            0 => {}
            _ if runs.is_empty() => {}
            1..=4 => runs.push(Run::Plain(" ".to_owned())),
            gap => runs.push(Run::Plain("\u{a0}".repeat(gap as usize / 4))),
        }
        runs.push(Run::Styled(format!("word {}", word.class()), word.text.clone()));
    }
    canvas.runs(class, (x, y + 13), runs);
}

/// Wraps words to a width, and returns where they end.
pub fn flow(canvas: &mut Canvas, mut words: &[Word], (x, mut y): Point, width: i32) -> i32 {
    while !words.is_empty() {
        let ends = words.iter().scan(-words[0].gap, |end, word| {
            *end += word.gap + word.width();
            Some(*end)
        });
        let (first, rest) = words.split_at(ends.take_while(|end| *end <= width).count().max(1));
        line(canvas, "", first, (x, y));
        (words, y) = (rest, y + LINE);
    }
    y
}
