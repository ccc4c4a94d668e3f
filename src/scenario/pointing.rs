//! Reads where an author wants the reader to look: a step's lead picture and its `point` line.

use strum::{Display, EnumIter, EnumString, VariantNames};

use super::prose::Prose;
use super::setup::Setup;
use super::words::{Item, Word};
use super::{clusters, query};
use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::kafka::verbs::ScriptVerb;
use crate::kafka::{Aspect, Subject, Target};

const USAGE: &str =
    "write `point SUBJECT [FIELD] \"TEXT\"`, such as `point orders-0 hw \"Readers stop here.\"`";

/// The picture that tells a step.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Display,
    EnumIter,
    EnumString,
    VariantNames,
    serde::Serialize,
    serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Lead {
    Map,
    Log,
    Timeline,
}

/// A step's `point` line.
#[derive(Debug)]
pub struct Pointer {
    pub target: Target,
    pub target_span: Span,
    pub text: Prose,
    pub text_span: Span,
}

impl Lead {
    pub fn read(name: &str, span: Span) -> Result<Lead, Diagnostic> {
        let name = name.trim().trim_matches(['"', '\'']);
        name.parse().map_err(|_| {
            Diagnostic::error(span, format!("there is no picture `{name}`"))
                .hint("`show` takes `map`, `log` or `timeline`")
        })
    }
}

/// Whether these words are a `point` line. A client may have that name, and keeps its verbs.
pub fn is_pointer(words: &[Word], setups: &[Setup]) -> bool {
    let name = ScriptVerb::Point.name();
    let verbs =
        setups.iter().find_map(|setup| setup.client(name)).map(|client| client.role.verbs());
    let is_call = verbs.is_some_and(|verbs| {
        !has_shape(words) || verbs.iter().any(|verb| words[1].items[0].is(verb.name()))
    });
    words[0].key.is_none() && words[0].items[0].is(name) && !is_call
}

/// Whether a line has words between its first and a quoted last one.
fn has_shape(words: &[Word]) -> bool {
    matches!(words, [_, _, .., last] if last.items[0].quoted)
}

/// Reads a step's `point` lines, of which it may have one.
pub fn of_step(
    text: &str,
    lines: &[&Vec<Word>],
    setups: &[Setup],
    found: &mut Diagnostics,
) -> Option<Pointer> {
    if let [first, second, ..] = lines {
        found.push(
            Diagnostic::error(second[0].span, "this step has two `point` lines")
                .related(first[0].span, "the first")
                .hint("a step has one callout; give the other a step of its own"),
        );
    }
    let pointer = read(text, lines.first()?, setups, found);
    found.keep(pointer)
}

fn read(
    text: &str,
    words: &[Word],
    setups: &[Setup],
    found: &mut Diagnostics,
) -> Result<Pointer, Diagnostic> {
    let last = words.len() - 1;
    if !has_shape(words) {
        let line = words[0].span.to(words[last].span);
        let message = "this line needs a subject, and then one sentence in quotes";
        return Err(Diagnostic::error(line, message).hint(USAGE));
    }
    let sentence = words[last].plain()?;
    if sentence.text.trim().is_empty() {
        return Err(Diagnostic::error(sentence.span, "this callout has no words").hint(USAGE));
    }
    let mut names = words[1..last].to_vec();
    let attempts = clusters::candidates(setups, &mut names).into_iter();
    let attempts = attempts.map(|cluster| (cluster, target(&names, &setups[cluster]))).collect();
    let is_global = |(subject, _): &(Subject, Aspect)| *subject == Subject::Clock;
    let (cluster, (subject, aspect)) = clusters::only(setups, &names, attempts, is_global)?;
    let inside = Span::from(sentence.span.start + 1..sentence.span.end - 1);
    Ok(Pointer {
        target: Target { cluster, subject, aspect },
        target_span: words[1].span.to(words[last - 1].span),
        text: Prose::sentence(text, inside, setups, found),
        text_span: sentence.span,
    })
}

fn target(words: &[Word], setup: &Setup) -> Result<(Subject, Aspect), Diagnostic> {
    let names: Vec<&Item> = words.iter().map(Word::plain).collect::<Result<_, _>>()?;
    let whole = query::subject(&names, "", setup).map(|subject| (subject, Aspect::Whole));
    let [owner @ .., last] = &names[..] else { return whole };
    if whole.is_ok() || owner.is_empty() {
        return whole;
    }
    let subject = query::subject(owner, &last.text, setup)?;
    let offset = last.offset().ok().filter(|_| matches!(subject, Subject::Replica(..)));
    let named = offset.map(Aspect::Record).or(last.text.parse().ok().map(Aspect::Timer)).or(last
        .text
        .parse()
        .ok()
        .map(Aspect::Message));
    let aspect = match named {
        Some(aspect) => aspect,
        None => Aspect::Field(query::resolve(&words[..owner.len()], last, setup)?.0.field),
    };
    Ok((subject, aspect))
}
