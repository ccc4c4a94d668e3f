//! Makes the reader's text a file that a build accepts in any site.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Tag};
use serde::Serialize;

use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::scenario::{self, Piece, Scenario, edit};
use crate::stage::legend;
use crate::{check, engine};

/// Each round plays the whole file, and sets aside at least one line.
const MOST_ROUNDS: usize = 60;

#[derive(Serialize)]
pub struct Download {
    text: String,
    /// Whether lines or links had to be set aside.
    mended: bool,
    /// False if the text has mistakes that only its author can mend.
    accepted: bool,
}

pub fn acceptable(typed: &str) -> Download {
    let mut text = typed.to_owned();
    for _ in 0..MOST_ROUNDS {
        let Some(scenario) = scenario::parse(&text, &mut Diagnostics::default()) else { break };
        let links = unlink(&text, &scenario);
        let mended = if links.is_empty() {
            mend_first_failing_run(&text, &scenario)
        } else {
            Some(edit::replace(&text, links))
        };
        match mended {
            None => return Download { mended: text != typed, text, accepted: true },
            Some(same) if same == text => break,
            Some(mended) => text = mended,
        }
    }
    Download { text: typed.to_owned(), mended: false, accepted: false }
}

/// Makes comments of the lines that fail. Gives nothing if none does.
fn mend_first_failing_run(text: &str, scenario: &Scenario) -> Option<String> {
    scenario.runs.iter().find_map(|run| {
        let mut found = Diagnostics::default();
        if let Some(trace) = found.keep(engine::run(run)) {
            check::check(text, run, &trace, &mut found);
        }
        let failures: Vec<Span> = found
            .into_sorted()
            .into_iter()
            .filter(Diagnostic::is_error)
            .map(|error| error.span)
            .collect();
        let first = failures.first()?;
        // A variant must not take a line away from the steps that it shares.
        let own =
            if run.variant.is_some() { &run.steps[run.steps.len() - 1..] } else { &run.steps };
        let mut spans = own.iter().flat_map(|step| {
            step.actions
                .iter()
                .map(|line| line.span)
                .chain(step.expectations.iter().map(|claim| claim.span))
        });
        if !spans.any(|span| span == *first) {
            return run
                .variant_id()
                .and_then(|id| edit::set_aside(text, id))
                .or_else(|| Some(text.to_owned()));
        }
        let comment = |span: &Span| {
            let line = edit::line_of(text, *span);
            (line.clone(), format!("# {}", &text[line]))
        };
        Some(edit::replace(text, failures.iter().map(comment).collect()))
    })
}

/// Leaves just the words of whatever refers to another file of the site that the text came from.
fn unlink(text: &str, scenario: &Scenario) -> Vec<(Range<usize>, String)> {
    let steps =
        scenario.runs.iter().flat_map(|run| &run.steps).filter_map(|step| step.prose.as_ref());
    let prose = steps
        .chain(scenario.sections.iter().map(|section| &section.prose))
        .chain([&scenario.introduction]);
    let ids = || {
        scenario.runs[0]
            .steps
            .iter()
            .map(|step| &step.id)
            .chain(scenario.sections.iter().map(|section| &section.id))
    };
    let stays = |address: &str| {
        address.contains(':') || ids().any(|id| address.strip_prefix('#') == Some(id))
    };
    let change = |piece: &Piece| match piece {
        Piece::Markdown(
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }),
            span,
        ) if !stays(dest_url) => {
            let inside = text[span.range()].trim_start_matches('!').strip_prefix('[')?;
            let end = inside.rfind("](").or(inside.rfind("][")).or(inside.rfind(']'))?;
            Some((span.range(), inside[..end].to_owned()))
        }
        Piece::Markdown(Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))), span)
            if &**language == "figure" =>
        {
            (!text[span.range()].lines().any(|line| legend::NAMES.contains(&line.trim())))
                .then(|| (span.range(), String::new()))
        }
        _ => None,
    };
    prose.flat_map(|prose| &prose.0).filter_map(change).collect()
}
