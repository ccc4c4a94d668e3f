//! Reads a step's `ask` line, and the `choice` lines that answer it.

use super::clusters;
use super::prose::Prose;
use super::query::{self, Assertion};
use super::setup::Setup;
use super::words::Word;
use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::kafka::limits;
use crate::kafka::verbs::ScriptVerb;

const USAGE: &str =
    "write `ask \"QUESTION\"`, then for each answer `choice \"TEXT\" SUBJECT FIELD=VALUE…`";

/// What a reader is asked before a step shows. Its values are those from before the step.
#[derive(Debug)]
pub struct Question {
    pub text: Prose,
    pub span: Span,
    pub choices: Vec<Choice>,
}

#[derive(Debug)]
pub struct Choice {
    pub text: Prose,
    pub span: Span,
    /// It is the answer if all of these hold at the step's end.
    pub claims: Vec<Assertion>,
}

/// Whether these words are an `ask` or a `choice` line. A client may have either name, and keeps its verbs.
pub fn is_part(words: &[Word], setups: &[Setup]) -> bool {
    let first = &words[0].items[0];
    let client = setups.iter().find_map(|setup| setup.client(&first.text));
    let is_call = client.is_some_and(|client| {
        let second = words.get(1).map(|word| &word.items[0]);
        second.is_none_or(|item| {
            !item.quoted || client.role.verbs().iter().any(|verb| verb.name() == item.text)
        })
    });
    words[0].key.is_none() && (is_ask(words) || first.is(ScriptVerb::Choice.name())) && !is_call
}

fn is_ask(words: &[Word]) -> bool {
    words[0].items[0].is(ScriptVerb::Ask.name())
}

fn span_of(words: &[Word]) -> Span {
    words[0].span.to(words[words.len() - 1].span)
}

/// Reads all such lines of a step.
pub fn of_step(
    text: &str,
    lines: &[&Vec<Word>],
    setups: &[Setup],
    found: &mut Diagnostics,
) -> Option<Question> {
    let (ask, answers) = lines.split_first()?;
    found.keep(check_order(ask, answers))?;
    let question = sentence(text, ask, setups, found);
    let choice = |words: &&Vec<Word>| {
        let text = sentence(text, words, setups, found)?;
        Some(Choice { text, span: span_of(words), claims: found.keep(claims(words, setups))? })
    };
    let choices = Vec::from_iter(answers.iter().map(choice));
    Some(Question {
        text: question?,
        span: span_of(ask),
        choices: choices.into_iter().collect::<Option<_>>()?,
    })
}

fn check_order(ask: &[Word], answers: &[&Vec<Word>]) -> Result<(), Diagnostic> {
    let error =
        |words: &[Word], message: &str| Err(Diagnostic::error(span_of(words), message).hint(USAGE));
    if !is_ask(ask) {
        return error(ask, "this choice answers no question");
    }
    if let Some(second) = answers.iter().find(|words| is_ask(words)) {
        return Err(Diagnostic::error(span_of(second), "this step has two questions")
            .related(span_of(ask), "the first")
            .hint("give the other a step of its own"));
    }
    match answers.get(limits::CHOICES) {
        Some(extra) => Err(Diagnostic::past_limit(span_of(extra), limits::CHOICES, "choices")),
        None if ask.len() > 2 => error(&ask[1..], "a question is one sentence in quotes"),
        None if answers.len() < 2 => error(ask, "this question needs at least two choices"),
        None => Ok(()),
    }
}

/// The quoted words that follow the verb.
fn sentence(
    text: &str,
    words: &[Word],
    setups: &[Setup],
    found: &mut Diagnostics,
) -> Option<Prose> {
    let item = words.get(1).and_then(|word| word.plain().ok());
    let item = item.filter(|item| item.quoted && !item.text.trim().is_empty());
    let missing =
        || Diagnostic::error(span_of(words), "this line needs some words in quotes").hint(USAGE);
    let Span { start, end } = found.keep(item.ok_or_else(missing))?.span;
    Some(Prose::sentence(text, (start + 1..end - 1).into(), setups, found))
}

fn claims(line: &[Word], setups: &[Setup]) -> Result<Vec<Assertion>, Diagnostic> {
    let (mut words, span) = (line[2..].to_vec(), span_of(line));
    if words.first().is_none_or(|word| word.key.is_some())
        || words.iter().all(|word| word.key.is_none())
    {
        return Err(
            Diagnostic::error(span, "this choice does not say when it is right").hint(USAGE)
        );
    }
    let attempts = clusters::candidates(setups, &mut words).into_iter();
    let attempts = attempts
        .map(|cluster| (cluster, query::assertions(&words, span, &setups[cluster])))
        .collect();
    let is_global = |all: &Vec<(Span, Assertion)>| all.iter().all(|(_, claim)| claim.is_global());
    let (_, claims) = clusters::only(setups, &words, attempts, is_global)?;
    Ok(claims.into_iter().map(|(_, claim)| claim).collect())
}
