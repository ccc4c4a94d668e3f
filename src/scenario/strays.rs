//! Warns of text that looks like a script or a step's marks, and that Markdown reads as prose.

use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};

use super::document::{NOT_RUN, Part, lines};
use super::script::Script;
use super::setup::Setup;
use super::words;
use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::kafka::verbs::Verb;

/// The languages in which an author shows a script on purpose.
const SHOWN: [&str; 5] = ["text", "txt", "plain", "markdown", "md"];

/// Where some text stands that is not played.
#[derive(Clone, Copy)]
enum Place {
    Html,
    Indented,
    Fenced,
    Paragraph,
}

impl Place {
    fn remedy(self) -> &'static str {
        match self {
            Place::Html => "HTML lasts up to a blank line, so put one above the block or heading",
            Place::Indented => "four spaces or a tab make it plain code, so take them away",
            Place::Fenced => {
                "did you mean `kafka`? To show a script without running it, mark it `text`"
            }
            Place::Paragraph => "put it between a line of ```kafka and a line of ```",
        }
    }
}

pub fn check(text: &str, parts: &[Part], setups: &[Setup], found: &mut Diagnostics) {
    for part in parts {
        let mut events = part.events.iter().peekable();
        while let Some((event, span)) = events.next() {
            let stray = match event {
                Event::Start(Tag::CodeBlock(kind)) => {
                    events.find(|(event, _)| *event == Event::End(TagEnd::CodeBlock));
                    in_code(text, kind, *span, setups)
                }
                Event::Start(Tag::HtmlBlock) if !is_comment(&text[span.range()]) => {
                    script_in(text, *span, Place::Html, setups)
                        .or_else(|| heading_in_html(text, *span))
                }
                Event::Start(Tag::Paragraph) => script_in(text, *span, Place::Paragraph, setups),
                Event::Start(Tag::Heading { classes, attrs, .. }) => {
                    let is_marked = classes.iter().any(|class| Part::CLASSES.contains(&&**class))
                        || attrs.iter().any(|(key, _)| &**key == "from");
                    let misplaced = is_marked.then(|| misplaced_marks(*span, text));
                    misplaced.or_else(|| sunken_step(text, part, *span))
                }
                Event::Text(_) => marks_in(text, *span),
                _ => None,
            };
            found.extend(stray);
        }
    }
}

fn not_run(line: Span, place: Place) -> Diagnostic {
    let message = match place {
        Place::Fenced => "this block is shown as code, and not run",
        Place::Html | Place::Indented | Place::Paragraph => NOT_RUN,
    };
    Diagnostic::warning(line, message).hint(place.remedy())
}

fn is_comment(html: &str) -> bool {
    html.trim_start().starts_with("<!--") && html.trim_end().ends_with("-->")
}

fn in_code(text: &str, kind: &CodeBlockKind, block: Span, setups: &[Setup]) -> Option<Diagnostic> {
    let CodeBlockKind::Fenced(info) = kind else {
        return script_in(text, block, Place::Indented, setups);
    };
    let language = info.split([' ', ',']).next().unwrap_or_default().to_lowercase();
    let opening = lines(text, block).next()?;
    let own = fence(&text[opening.range()]);
    // A block that quotes another on purpose has a longer fence.
    let swallowed = lines(text, block).skip(1).find(|line| {
        let line = &text[line.range()];
        opens_script(line) && fence(line).starts_with(own)
    });
    if let Some(swallowed) = swallowed {
        let warning = not_run(swallowed, Place::Paragraph).related(opening, "this block is open");
        return Some(warning.hint("close the earlier block with a line of three backticks"));
    }
    let is_script = |line: Span| {
        let is_belief = text[line.range()].trim_start().starts_with("expect ");
        (language.is_empty() && is_belief) || is_statement(text, line, setups)
    };
    let is_meant = is_near_kafka(&language)
        || (!SHOWN.contains(&&*language) && lines(text, block).any(is_script));
    // One that is marked exactly so stands in a footnote, and has its warning.
    (is_meant && !info.trim().eq_ignore_ascii_case("kafka"))
        .then(|| not_run(opening, Place::Fenced))
}

fn script_in(text: &str, block: Span, place: Place, setups: &[Setup]) -> Option<Diagnostic> {
    let is_script =
        |line: &Span| opens_script(&text[line.range()]) || is_statement(text, *line, setups);
    lines(text, block).find(is_script).map(|line| not_run(line, place))
}

/// The backticks or tildes that a line starts with.
fn fence(line: &str) -> &str {
    let line = line.trim_start_matches(['>', ' ', '\t']);
    &line[..line.len() - line.trim_start_matches(['`', '~']).len()]
}

/// Also with too few backticks, or with the quotes that some keyboards give for them.
fn opens_script(line: &str) -> bool {
    let line = line.trim_start_matches(['>', ' ', '\t']);
    let language = line.trim_start_matches(['`', '~', '\'', '´', '‘', '’']);
    line.len() - language.len() >= 2 && is_near_kafka(&language.trim().to_lowercase())
}

fn is_near_kafka(language: &str) -> bool {
    let language = language.trim_matches(['{', '}', '.']);
    language.len() < 16 && strsim::osa_distance(language, "kafka") <= 1
}

/// Whether the line would be accepted in a script.
fn is_statement(text: &str, line: Span, setups: &[Setup]) -> bool {
    let quoting =
        text[line.range()].len() - text[line.range()].trim_start_matches(['>', ' ']).len();
    let line = Span::from(line.start + quoting..line.end);
    let is_verb = |word: &str| Verb::all().any(|(_, verb)| verb.name() == word);
    if !text[line.range()].split_whitespace().take(2).any(is_verb) {
        return false;
    }
    let Ok(words) = words::split_line(text, line) else { return false };
    let mut rehearsal = Script {
        setups: &mut setups.to_vec(),
        budget: Default::default(),
        found: &mut Diagnostics::default(),
        moves_replicas: true,
        clock: Default::default(),
    };
    !words.is_empty() && rehearsal.statement(&words).is_ok()
}

fn heading_in_html(text: &str, block: Span) -> Option<Diagnostic> {
    let line = lines(text, block).find(|line| text[line.range()].starts_with("## "))?;
    Some(Diagnostic::warning(line, "this line is not a heading").hint(Place::Html.remedy()))
}

/// Braces such as `{#id .variant}` that open in some words of prose.
fn marks_in(text: &str, words: Span) -> Option<Diagnostic> {
    text[words.range()].match_indices('{').find_map(|(index, _)| {
        let open = words.start + index;
        let nearby = &text[open + 1..text.ceil_char_boundary(open + 300)];
        let inside = nearby.split_once('}').map(|(inside, _)| inside)?;
        let is_class =
            |word: &str| word.strip_prefix('.').is_some_and(|own| Part::CLASSES.contains(&own));
        let is_alone = text[..open].ends_with('\n') && inside.starts_with('#');
        let is_marks =
            !inside.contains('\n') && (is_alone || inside.split_whitespace().any(is_class));
        (is_marks && !text[..open].ends_with('\\'))
            .then(|| misplaced_marks((open..open + inside.len() + 2).into(), text))
    })
}

/// A heading with a written id between two scripts, as when a step has one `#` too many.
fn sunken_step(text: &str, part: &Part, heading: Span) -> Option<Diagnostic> {
    let line = lines(text, heading).next()?;
    let is_between = part.lines.first()?.start < line.start && line.end < part.lines.last()?.start;
    (is_between && text[line.range()].contains("{#")).then(|| {
        Diagnostic::warning(line, "this heading starts no step, so its script joins the one above")
            .hint("a step's heading has two `#`; if this is only a subheading, leave its id out")
    })
}

fn misplaced_marks(span: Span, text: &str) -> Diagnostic {
    let line = lines(text, span).next().unwrap_or(span);
    Diagnostic::warning(line, "these braces mark no step or variant").hint(
        "they count only at the end of a `## ` heading's own line, outside lists and quotes; \
         a block below them belongs to the step above",
    )
}
