//! The names and counts that tables give.

use std::ops::RangeInclusive;

use super::front_matter::Entry;
use super::tables::{Kind, Table};
use crate::diagnostic::Diagnostic;
use crate::kafka::Name;
use crate::kafka::verbs::ScriptVerb;

pub fn plain_name(entry: &Entry) -> Result<Name, Diagnostic> {
    let name = entry.text()?;
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "._-@".contains(c));
    match is_plain && !name.is_empty() {
        true => Ok(name.into()),
        false => Err(entry.takes("a name of letters, digits, `.`, `_`, `-` and `@`")),
    }
}

pub fn name(table: &Table) -> Result<Name, Diagnostic> {
    let name = table.name.as_str();
    let error = |why: &str| {
        Err(Diagnostic::error(table.span, format!("`{name}` cannot be a name here")).hint(why))
    };
    let is_topic = table.kind == Kind::Topic;
    let letter = |c: char| if is_topic { c.is_ascii_alphanumeric() } else { c.is_alphanumeric() };
    if !(1..=249).contains(&name.len())
        || !name.chars().all(|c| letter(c) || "._-".contains(c))
        || [".", ".."].contains(&name)
    {
        return error("use up to 249 letters, digits, `.`, `_` and `-`; a topic's are ASCII");
    }
    let numbered =
        |prefix| name.strip_prefix(prefix).is_some_and(|n: &str| n.parse::<u32>().is_ok());
    let is_subject = ["admin", "clock", "cluster", "group", "invariant", "quorum"].contains(&name);
    // Released files may have a client called `point`, `ask` or `choice`.
    let is_verb = !is_topic && ScriptVerb::named(name).is_some_and(|verb| !verb.is_for_reader());
    let is_taken = if table.kind == Kind::Broker {
        ["rack", "point", "ask", "choice"].contains(&name)
    } else {
        numbered("broker-")
    };
    if is_subject || is_verb || is_taken || numbered("controller-") {
        return error("scripts use that word for something else, so choose another");
    }
    Ok(name.into())
}

pub fn number(
    table: &Table,
    key: &str,
    range: RangeInclusive<u32>,
    default: u32,
) -> Result<u32, Diagnostic> {
    let Some(entry) = table.get(key) else { return Ok(default) };
    let what = format!("a whole number from {} to the limit of {}", range.start(), range.end());
    let number = entry.parse(&what)?;
    if range.contains(&number) { Ok(number) } else { Err(entry.takes(&what)) }
}
