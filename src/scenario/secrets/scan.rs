//! Finds secrets by their look, where no parser would: in scripts, comments, prose and files with
//! mistakes in them.

use crate::diagnostic::Span;
use crate::kafka::settings::is_secret;
use crate::kafka::verbs::{ProducerVerb, ScriptVerb};

/// A value in valid front matter.
pub struct Scalar {
    pub whole: Span,
    pub inside: Span,
    pub is_secret: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Region {
    FrontMatter,
    Script,
    Prose,
}

struct Line {
    span: Span,
    region: Region,
}

/// `scalars` are the values of the front matter, if that is valid.
pub fn secrets(text: &str, scalars: &[Scalar]) -> Vec<Span> {
    let mut secrets: Vec<Span> = Vec::new();
    for line in lines(text) {
        for (index, _) in text[line.span.range()].match_indices(['=', ':']) {
            let sign = line.span.start + index;
            if secrets.last().is_some_and(|last| sign < last.end) {
                continue;
            }
            let value = in_address(text, &line, sign).or_else(|| after_key(text, &line, sign));
            let value = value.filter(|value| {
                line.region != Region::Prose || !is_placeholder(&text[value.range()])
            });
            secrets.extend(value.and_then(|value| within_toml(text, &line, sign, value, scalars)));
        }
    }
    secrets
}

fn lines(text: &str) -> impl Iterator<Item = Line> {
    let (mut start, mut region, mut is_first) = (0, Region::Prose, true);
    text.split('\n').map(move |line| {
        let bare = line.trim_start_matches(['>', ' ', '\t']).trim_end();
        let is_mark = bare.starts_with("+++") || bare == "---";
        region = match region {
            _ if is_mark && is_first => Region::FrontMatter,
            Region::FrontMatter if bare.starts_with("+++") => Region::Prose,
            Region::FrontMatter => region,
            _ if !bare.starts_with("```") && !bare.starts_with("~~~") => region,
            _ if bare.to_lowercase().contains("kafka") => Region::Script,
            Region::Script | Region::Prose => Region::Prose,
        };
        is_first &= bare.is_empty();
        let span = Span::from(start..start + line.len());
        start = span.end + 1;
        Line { span, region }
    })
}

/// The password of `scheme://user:password@host`, if `sign` is the scheme's colon.
fn in_address(text: &str, line: &Line, sign: usize) -> Option<Span> {
    let rest = text[sign..line.span.end].strip_prefix("://")?;
    let authority = rest.split(|c: char| c.is_whitespace() || "/\"'`".contains(c)).next()?;
    let (user, password) = authority.rsplit_once('@')?.0.split_once(':')?;
    let start = sign + "://".len() + user.len() + 1;
    Some((start..start + password.len()).into())
}

/// The value of `key=value`, `"key" = "value"` or `key: value`, if the key is a secret's.
fn after_key(text: &str, line: &Line, sign: usize) -> Option<Span> {
    let before = text[line.span.start..sign].trim_end();
    let quote = before.chars().last().filter(|last| ['"', '\''].contains(last));
    let before = before.trim_end_matches(['"', '\'']);
    let lead = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "._-".contains(c));
    let key = &before[lead.len()..];
    if !is_secret(key) || (line.region == Region::Script && is_in_record(lead)) {
        return None;
    }
    let start = line.span.end - text[sign + 1..line.span.end].trim_start().len();
    let rest = &text[start..line.span.end];
    let opening = opening_quote(rest);
    let lead = quote.and_then(|quote| lead.strip_suffix(quote)).unwrap_or(lead);
    let starts_line = lead.trim_end().trim_end_matches("export").chars().all(is_line_opener);
    // A sentence can have `password:` in it, and a program `password = read()`.
    let is_sentence = text[sign..].starts_with(':')
        && opening.is_none()
        && (!starts_line || rest.trim_end().contains(' '));
    let is_program = !key.contains(['.', '_', '-']) && (opening.is_none() || start > sign + 1);
    if is_sentence || (line.region == Region::Prose && is_program) {
        return None;
    }
    Some(match opening {
        Some(opening) => quoted(text, line, start + opening.len(), opening),
        None if starts_line => (start..start + property_length(&text[start..])).into(),
        None => (start..start + words_length(rest, line.region)).into(),
    })
}

fn is_line_opener(character: char) -> bool {
    character.is_whitespace() || "#>-".contains(character)
}

/// Whether what follows `lead` is in a quoted record, which is there to be shown.
fn is_in_record(lead: &str) -> bool {
    let has_records = lead.split_whitespace().take(2).any(|word| {
        [ProducerVerb::Send.name(), ScriptVerb::Expect.name(), ScriptVerb::Wait.name()]
            .contains(&word)
    });
    let open = |open: Option<char>, next: char| match open {
        None => ['"', '\''].contains(&next).then_some(next),
        Some(quote) => (quote != next).then_some(quote),
    };
    has_records && lead.chars().fold(None, open).is_some()
}

pub fn opening_quote(value: &str) -> Option<&'static str> {
    ["\"\"\"", "'''", "\\\"", "\"", "'"].into_iter().find(|quote| value.starts_with(quote))
}

/// Up to the quote that closes it. A pasted JAAS line has others of the same kind inside.
fn quoted(text: &str, line: &Line, start: usize, quote: &str) -> Span {
    let rest = &text[start..if quote.len() == 3 { text.len() } else { line.span.end }];
    let closes = |at: &usize| {
        let is_escaped = line.region != Region::Script && rest[..*at].ends_with('\\');
        let next = rest[at + quote.len()..].chars().next();
        !is_escaped && next.is_none_or(|next| next.is_whitespace() || ",;)]}#`'\"".contains(next))
    };
    let length = rest.match_indices(quote).map(|(at, _)| at).find(closes);
    (start..start + length.unwrap_or(rest.len())).into()
}

/// A line of a properties file, with those that a backslash joins to it.
fn property_length(rest: &str) -> usize {
    let ends = |at: &usize| !rest[..*at].trim_end_matches(' ').ends_with('\\');
    rest.match_indices('\n').map(|(at, _)| at).find(ends).unwrap_or(rest.len())
}

/// One word or, in a script, all up to the next setting: the quotes may have been forgotten.
fn words_length(rest: &str, region: Region) -> usize {
    let mut words = rest.split_inclusive(char::is_whitespace);
    let first = words.next().unwrap_or_default();
    let more = words.take_while(|word| !word.contains('=') && !word.starts_with('#'));
    let length = match region {
        Region::Script => first.len() + more.map(str::len).sum::<usize>(),
        Region::FrontMatter => first.len(),
        Region::Prose => first.find('`').unwrap_or(first.len()),
    };
    rest[..length].trim_end().len()
}

fn is_placeholder(value: &str) -> bool {
    let is_call = value.trim_end_matches([',', ';']).ends_with([')', ']']);
    let stands_in = |value: &str| {
        value.starts_with(['<', '$', '{', '%'])
            || !value.contains(char::is_alphanumeric)
            || ["password", "pass", "secret"].contains(&&*value.to_lowercase())
    };
    let in_jaas = value.split_once("password=\"").and_then(|(_, rest)| rest.split('"').next());
    is_call || stands_in(value) || in_jaas.is_some_and(stands_in)
}

/// Keeps valid front matter valid. Its keys are judged already, which leaves what stands in its
/// strings and comments.
fn within_toml(
    text: &str,
    line: &Line,
    sign: usize,
    value: Span,
    scalars: &[Scalar],
) -> Option<Span> {
    if line.region != Region::FrontMatter || scalars.is_empty() {
        return Some(value);
    }
    let last = scalars[..scalars.partition_point(|scalar| scalar.whole.start <= sign)].last();
    match last {
        Some(string) if sign < string.whole.end => {
            let end = value.end.min(string.inside.end);
            (value.start < end).then(|| (value.start..end).into())
        }
        _ => {
            let since = last.map_or(0, |last| last.whole.end).max(line.span.start);
            text[since..sign]
                .contains('#')
                .then(|| (value.start..value.end.min(line.span.end)).into())
        }
    }
}
