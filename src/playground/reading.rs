//! Reads the story on show from a text that a build would refuse.
//!
//! A changed setting can upset another variant, an expectation, a callout, a value or a late line.
//! None of them should keep the story from starting, so each is blanked and the text read again.

use std::ops::Range;

use crate::diagnostic::{Diagnostic, Diagnostics, Severity, Span};
use crate::scenario::edit::{self, Role, Section};
use crate::scenario::{self, Scenario};

/// A line that is blanked can leave later ones without a name that they use.
const MOST_ROUNDS: usize = 4;

pub struct Reading {
    /// The story's run ends before a step with an action that cannot be read.
    pub scenario: Option<Scenario>,
    pub problems: Vec<Diagnostic>,
    /// Where expectations and `point` lines cannot be read.
    pub unmet: Vec<Span>,
}

/// An error that the rest of the story can do without.
struct Flaw<'a> {
    error: Diagnostic,
    section: &'a Section,
    kind: Kind,
    blanked: Range<usize>,
}

#[derive(PartialEq)]
enum Kind {
    Action,
    Expectation,
    Pointer,
    Value,
}

impl Reading {
    pub fn of(text: &str, sections: &[Section], variant: Option<&str>) -> Reading {
        let (scenario, in_file) = parse(text);
        if scenario.is_some() {
            return Reading { scenario, problems: in_file, unmet: Vec::new() };
        }
        let is_other = |one: &&Section| one.role == Role::Variant && Some(&*one.id) != variant;
        let others = sections.iter().filter(is_other).map(|section| section.place.clone());
        let excuses = edit::excuses(text).into_iter().map(|(_, place)| place);
        let alone = blank(text, others.chain(excuses));
        let (scenario, in_story) = parse(&alone);
        let elsewhere = in_file.into_iter().filter(|problem| !in_story.contains(problem));
        let elsewhere = Vec::from_iter(elsewhere.map(|problem| {
            let message = format!("in another story: {}", problem.message);
            Diagnostic { message, severity: Severity::Warning, ..problem }
        }));
        let as_it_is = Reading { scenario, problems: in_story, unmet: Vec::new() };
        let mut reading = as_it_is.around_flaws(alone, sections, variant).unwrap_or(as_it_is);
        reading.problems.extend(elsewhere);
        reading
    }

    /// Nothing if it has no error, or one that no story can do without.
    fn around_flaws(
        &self,
        mut text: String,
        sections: &[Section],
        variant: Option<&str>,
    ) -> Option<Reading> {
        let (mut problems, mut flaws) = (self.problems.clone(), Vec::new());
        problems.iter().find(|problem| problem.is_error())?;
        for _ in 0..MOST_ROUNDS {
            for error in problems.into_iter().filter(Diagnostic::is_error) {
                flaws.push(Flaw::of(error, &text, sections)?);
            }
            text = blank(&text, flaws.iter().map(|flaw| flaw.blanked.clone()));
            problems = match parse(&text) {
                (Some(scenario), warnings) => {
                    return Reading::despite(scenario, warnings, flaws, variant);
                }
                (None, problems) => problems,
            };
        }
        None
    }

    fn despite(
        mut scenario: Scenario,
        mut problems: Vec<Diagnostic>,
        flaws: Vec<Flaw>,
        variant: Option<&str>,
    ) -> Option<Reading> {
        let run = scenario.runs.iter_mut().find(|run| run.variant_id() == variant)?;
        let (mut end, mut unmet) = (run.steps.len(), Vec::new());
        for Flaw { error, section, kind, .. } in flaws {
            let mut severity = Severity::Warning;
            match (kind, run.find_step(Some(&section.id))) {
                (Kind::Action, Some(index)) => (end, severity) = (end.min(index), Severity::Error),
                (Kind::Value, Some(index)) => run.steps[index].prose = None,
                (Kind::Expectation | Kind::Pointer, _) => unmet.push(error.span),
                (_, None) => {}
            }
            problems.push(Diagnostic { severity, ..error });
        }
        run.steps.truncate(end);
        Some(Reading { scenario: Some(scenario), problems, unmet })
    }
}

impl<'a> Flaw<'a> {
    fn of(error: Diagnostic, text: &str, sections: &'a [Section]) -> Option<Flaw<'a>> {
        let at = error.span.start;
        let section = sections.iter().find(|section| section.place.contains(&at))?;
        let line = section.lines.iter().find(|line| (line.start..=line.end).contains(&at));
        let (kind, blanked) = match line {
            Some(line) => match text[line.range()].split_whitespace().next()? {
                "with" => return None,
                "expect" => (Kind::Expectation, line.range()),
                "point" | "ask" | "choice" => (Kind::Pointer, line.range()),
                _ => (Kind::Action, line.range()),
            },
            None => {
                let open = text[..text.floor_char_boundary(at + 2)].rfind("{{")?;
                let is_inside = open >= section.place.start && !text.get(open..at)?.contains("}}");
                is_inside.then_some((Kind::Value, open..open + 2))?
            }
        };
        Some(Flaw { error, section, kind, blanked })
    }
}

fn parse(text: &str) -> (Option<Scenario>, Vec<Diagnostic>) {
    let mut found = Diagnostics::default();
    (scenario::parse(text, &mut found), found.into_sorted())
}

/// The text with spaces in some places, so that all else stays where it is.
fn blank(text: &str, places: impl Iterator<Item = Range<usize>>) -> String {
    let spaces = |place: Range<usize>| {
        let bytes = text[place.clone()].bytes();
        (place, bytes.map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect())
    };
    edit::replace(text, places.map(spaces).collect())
}
