//! Knows roughly how wide text is.

use crate::kafka::words;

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

/// The same for the serif font, which is narrower.
pub fn serif_width(text: &str, size: i32) -> i32 {
    text.chars().take(500).map(serif_hundredths).sum::<i32>() * size / 100
}

/// Where the first letter starts that does not fit `width` in that font.
pub fn serif_overflow(text: &str, size: i32, width: i32) -> Option<usize> {
    let mut sum = 0;
    text.find(|letter| {
        sum += serif_hundredths(letter);
        sum * size / 100 > width
    })
}

fn serif_hundredths(letter: char) -> i32 {
    match letter {
        'i' | 'j' | 'l' | '.' | ',' | ':' | ';' | '\'' | '’' | ' ' => 29,
        'f' | 'r' | 't' | 'I' | '-' | '(' | ')' => 39,
        'c' | 's' | 'z' | '"' | '“' | '”' => 45,
        'W' => 98,
        'm' | 'w' | 'M' | '@' | '%' => 88,
        'A'..='Z' => 70,
        'a' | 'e' | 'g' | 'v' | 'x' | 'y' => 51,
        _ if letter.is_ascii() => 58,
        _ => 105,
    }
}

/// The same for the fixed-width font.
pub fn mono_width(text: &str, size: i32) -> i32 {
    let columns =
        |letter: char| if letter.is_ascii() || "·…–→".contains(letter) { 1 } else { 2 };
    (text.chars().take(500).map(columns).sum::<i32>() * size * 603 + 999) / 1000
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
