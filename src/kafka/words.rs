//! Turns counts, offsets and values into the English of traces and captions.

use std::fmt::Display;

use super::Offset;

/// `1 record`, `2 records`.
pub fn count(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(count as i64), if count == 1 { "" } else { "s" })
}

/// An amount, with commas from five digits on: `4096`, `32,000`.
pub fn number(number: i64) -> String {
    let mut text = number.to_string();
    let first = usize::from(number < 0);
    if text.len() - first > 4 {
        (first + 1..text.len() - 2).rev().step_by(3).for_each(|at| text.insert(at, ','));
    }
    text
}

/// An amount in few letters: `950`, `1.5k`, `32k`, `4M`.
pub fn rough(number: i64) -> String {
    let units = [("P", 1e15), ("T", 1e12), ("G", 1e9), ("M", 1e6), ("k", 1e3)];
    let Some((unit, size)) = units.into_iter().find(|(_, size)| number.abs() as f64 >= *size)
    else {
        return number.to_string();
    };
    let scaled = number as f64 / size;
    let digits = format!("{scaled:.*}", usize::from(scaled.abs() < 20.0));
    format!("{}{unit}", digits.trim_end_matches(".0"))
}

/// An offset that has more than `most` digits, by its last three: `…334`.
pub fn offset_within(offset: Offset, most: usize) -> String {
    match offset.to_string() {
        digits if digits.len() > most => format!("…{}", &digits[digits.len() - 3..]),
        digits => digits,
    }
}

/// `a`, `a and b`, `a, b and c`, `a, b, c and 7 more`.
pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let (first, omitted) = abridge(items);
    abridged_list(first, omitted)
}

/// The items that a list shows, and how many it leaves out.
pub fn abridge<T>(items: impl IntoIterator<Item = T>) -> (Vec<T>, usize) {
    const IN_FULL: usize = 6;
    const ABRIDGED: usize = 3;
    let mut items = items.into_iter();
    let mut first: Vec<T> = items.by_ref().take(IN_FULL).collect();
    match items.count() {
        0 => (first, 0),
        more => {
            first.truncate(ABRIDGED);
            (first, more + IN_FULL - ABRIDGED)
        }
    }
}

/// A list from what [`abridge`] has made of it.
pub fn abridged_list(first: impl IntoIterator<Item = impl Display>, omitted: usize) -> String {
    let mut shown: Vec<String> = first.into_iter().map(|item| item.to_string()).collect();
    shown.extend((omitted > 0).then(|| format!("{omitted} more")));
    match shown.split_last() {
        None => "nothing".to_owned(),
        Some((last, [])) => last.clone(),
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
    }
}

/// Groups ascending numbers into runs, each as its first and last.
pub fn runs(numbers: impl IntoIterator<Item = i64>) -> Vec<(i64, i64)> {
    let mut runs: Vec<(i64, i64)> = Vec::new();
    for number in numbers {
        match runs.last_mut() {
            Some((_, last)) if *last + 1 == number => *last = number,
            _ => runs.push((number, number)),
        }
    }
    runs
}

/// `3`, `3–5`.
pub fn run(first: Offset, last: Offset) -> String {
    if first == last { first.to_string() } else { format!("{first}–{last}") }
}

/// `3`, `3–5`, `0–1 and 4`.
pub fn offset_runs(offsets: impl IntoIterator<Item = Offset>) -> String {
    let runs = runs(offsets.into_iter().map(|offset| offset.0));
    list(runs.into_iter().map(|(first, last)| run(Offset(first), Offset(last))))
}

/// `offset 3`, `offsets 3–5`.
pub fn offsets(offsets: impl IntoIterator<Item = Offset>) -> String {
    let offsets: Vec<Offset> = offsets.into_iter().collect();
    format!("offset{} {}", if offsets.len() == 1 { "" } else { "s" }, offset_runs(offsets))
}

/// The same for a range, however long.
pub fn offset_range(range: std::ops::Range<Offset>) -> String {
    match range.end - range.start {
        1 => format!("offset {}", range.start),
        _ => format!("offsets {}–{}", range.start, range.end + -1),
    }
}

/// The text, cut to at most `most` characters.
pub fn clip(text: &str, most: usize) -> String {
    if text.chars().nth(most).is_none() {
        return text.to_owned();
    }
    text.chars().take(most.saturating_sub(1)).chain(['…']).collect()
}

/// The text with its first letter in upper case.
pub fn capitalise(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A size for people: `412 B`, `1.2 MiB`.
pub fn bytes(bytes: usize) -> String {
    let units = [("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10)];
    match units.into_iter().find(|(_, size)| bytes >= *size) {
        None => format!("{bytes} B"),
        Some((unit, size)) if bytes >= 10 * size => format!("{} {unit}", (bytes + size / 2) / size),
        Some((unit, size)) => format!("{:.1} {unit}", bytes as f64 / size as f64),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_read_as_english_and_stay_short() {
        assert_eq!(list(["a"]), "a");
        assert_eq!(list(["a", "b", "c"]), "a, b and c");
        assert_eq!(list(0..100), "0, 1, 2 and 97 more");
        assert_eq!(offsets([0, 1, 4].map(Offset)), "offsets 0–1 and 4");
    }
}
