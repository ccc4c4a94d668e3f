//! Reads the wall clock: when a story starts, and the times that its script waits for.

use toml::value::{Datetime, Offset};

use super::front_matter::Entry;
use super::words::Item;
use crate::diagnostic::Diagnostic;
use crate::kafka::{Appointment, Clock, Date, Duration, WallTime};

pub fn starts(entry: &Entry) -> Result<Clock, Diagnostic> {
    let wrong = || entry.takes("a date and a time, such as `2025-12-05T20:00:00Z`");
    let (date, since_midnight, zone) = parse(entry.text()?.trim()).ok_or_else(wrong)?;
    Ok(Clock { starts: Some(WallTime { date: date.ok_or_else(wrong)?, since_midnight, zone }) })
}

pub fn appointment(item: &Item, clock: Clock) -> Result<Appointment, Diagnostic> {
    let Some(starts) = clock.starts else {
        return Err(Diagnostic::error(item.span, "this story has no wall clock")
            .hint("put `starts = 2025-12-05T20:00:00Z` at the top of the front matter"));
    };
    let padding = if item.text.find(':') == Some(1) { "0" } else { "" };
    let parsed = parse(&format!("{padding}{}", item.text));
    let parsed = parsed.filter(|(.., zone)| zone.is_none() || *zone == starts.zone);
    let wrong =
        || item.expected("a time on the story's clock: `20:35`, `20:35:10` or `2025-12-06T09:00`");
    let (date, time, _) = parsed.ok_or_else(wrong)?;
    starts.appointment(date, time).ok_or_else(|| {
        Diagnostic::error(item.span, format!("the story never comes to `{}`", item.text))
            .hint(format!("it starts on {starts}"))
    })
}

fn parse(text: &str) -> Option<(Option<Date>, Duration, Option<i16>)> {
    let Datetime { date, time, offset } = text.parse().ok()?;
    let date = date.map(|date| Date { year: date.year, month: date.month, day: date.day });
    let parts = time.map(|time| [time.hour, time.minute, time.second.unwrap_or(0)])?;
    let seconds = parts.into_iter().fold(0, |total, part| 60 * total + u64::from(part));
    let zone = offset.map(|offset| match offset {
        Offset::Z => 0,
        Offset::Custom { minutes } => minutes,
    });
    Some((date, Duration::seconds(seconds), zone))
}
