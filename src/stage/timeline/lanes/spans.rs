//! States that last.

use super::When;
use crate::kafka::Name;
use crate::trace::Intervals;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// No bar: its subject merely runs.
    Line,
    /// Somebody leads, owns or reads.
    Filled,
    /// The same, to tell a second owner from the first.
    Darker,
    Plain,
    /// On the way from one state to another.
    Passing,
    Nobody,
    Open,
    Lagging,
    Done,
    Loss,
    /// It believes what is no longer so.
    Mistaken,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Look {
    pub style: Style,
    /// Ways to say it, the fullest first.
    pub words: Vec<String>,
    /// To be shortened where none of those fits.
    pub name: Option<Name>,
}

#[derive(Clone, Debug)]
pub struct Span {
    pub look: Look,
    pub from: When,
    pub until: Option<When>,
}

impl Style {
    pub fn saying(self, words: &[&str]) -> Look {
        Look { style: self, words: words.iter().map(|&one| one.to_owned()).collect(), name: None }
    }

    pub fn is_trouble(self) -> bool {
        matches!(self, Style::Nobody | Style::Lagging | Style::Loss | Style::Mistaken)
    }
}

impl Look {
    /// Neighbours in a numbering differ in their shade.
    pub fn owner(name: &Name, nth: usize) -> Look {
        let style = if nth.is_multiple_of(2) { Style::Filled } else { Style::Darker };
        Look { name: Some(name.clone()), ..style.saying(&[name]) }
    }

    pub fn fullest(&self) -> &str {
        self.words.first().map_or("", String::as_str)
    }
}

/// Where each of these begins or ends.
pub fn bounds<S>(intervals: &Intervals<S>) -> Vec<When> {
    let ends = intervals.iter().flat_map(|interval| [Some(interval.from), interval.until]);
    ends.flatten().map(When::from).collect()
}

/// The state once everything that happens at a moment has happened.
pub fn state_at<S>(intervals: &Intervals<S>, when: When) -> Option<&S> {
    let begun = intervals.partition_point(|interval| When::from(interval.from) <= when);
    let last = intervals[..begun].last()?;
    last.until.is_none_or(|until| When::from(until) > when).then_some(&last.state)
}

/// The spans of a look that can change only at these moments.
pub fn chart(mut moments: Vec<When>, look_at: &dyn Fn(When) -> Option<Look>) -> Vec<Span> {
    moments.sort_unstable();
    moments.dedup();
    let mut spans: Vec<Span> = Vec::new();
    for when in moments {
        let (look, open) = (look_at(when), spans.last_mut().filter(|last| last.until.is_none()));
        if open.as_ref().map(|span| &span.look) == look.as_ref() {
            continue;
        }
        if let Some(open) = open {
            open.until = Some(when);
        }
        spans.extend(look.map(|look| Span { look, from: when, until: None }));
    }
    spans
}

pub fn of<S>(intervals: &Intervals<S>, look: impl Fn(&S) -> Look) -> Vec<Span> {
    chart(bounds(intervals), &|when| state_at(intervals, when).map(&look))
}

/// Leaves out each state that comes and goes at once within a line: the next begins in its place.
pub fn settled(spans: Vec<Span>) -> Vec<Span> {
    let mut kept: Vec<Span> = Vec::new();
    let mut skipped: Option<(When, When)> = None;
    for mut span in spans {
        let (own_start, earlier) = (span.from, skipped.take().filter(|(_, end)| *end == span.from));
        span.from = earlier.map_or(span.from, |(start, _)| start);
        if let Some(until) = span.until.filter(|until| own_start.is_just_before(*until)) {
            skipped = Some((span.from, until));
            continue;
        }
        match kept.last_mut().filter(|last| last.look == span.look && last.until == Some(span.from))
        {
            Some(last) => last.until = span.until,
            None => kept.push(span),
        }
    }
    kept
}
