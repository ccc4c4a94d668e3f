//! What a properties file has brought into a table.
//!
//! Whoever reads a scenario from disk puts an inline table in place of the file's name. That has the
//! settings that the model follows and the names of the others, so the text stands alone and never
//! holds a secret or an address.

use super::front_matter::{Entry, flatten};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::kafka::settings::main_name;
use crate::kafka::words;

pub const KEY: &str = "properties";
/// The keys of the inline table that are no settings.
pub const FILE: &str = "file";
pub const UNREAD: &str = "unread";
/// How many more lines are unread, whose keys might not be keys at all.
pub const UNNAMED: &str = "unnamed";
/// The settings that it has under a framework's name.
pub const DISGUISED: &str = "disguised";

#[derive(Clone, Debug, Default)]
pub struct Unread {
    pub file: String,
    pub keys: Vec<String>,
    pub unnamed: usize,
}

impl Unread {
    pub fn count(&self) -> usize {
        self.keys.len() + self.unnamed
    }

    /// Every key, and how many others there are.
    pub fn list(&self) -> String {
        words::abridged_list(&self.keys, self.unnamed)
    }
}

/// Adds the file's settings that a table does not give itself, and sums up the rest.
pub fn merge(
    properties: &Entry,
    table: &mut Vec<Entry>,
    found: &mut Diagnostics,
) -> Option<Unread> {
    let Ok(entries) = properties.table() else {
        found.push(Diagnostic::error(properties.span, "this file cannot be read from here").hint(
            "`properties` names one file beside a scenario on disk, in the table of a client or a cluster; \
             elsewhere, write the settings into the table",
        ));
        return None;
    };
    let texts =
        |entry: &Entry| entry.items().iter().flat_map(Entry::text).map(str::to_owned).collect();
    let (mut unread, mut disguised) = (Unread::default(), Vec::new());
    for entry in flatten(entries) {
        match entry.key.as_str() {
            FILE => unread.file = found.keep(entry.text())?.to_owned(),
            UNREAD => unread.keys = texts(&entry),
            UNNAMED => unread.unnamed = found.keep(entry.parse::<u32>("a whole number"))? as usize,
            DISGUISED => disguised = texts(&entry),
            key if table.iter().any(|own| main_name(&own.key) == main_name(key)) => {}
            _ => table.push(entry),
        }
    }
    disguised.retain(|name| table.iter().all(|own| main_name(&own.key) != name));
    let count = words::count(unread.count(), "key");
    let summary =
        format!("the model does not read {count} of `{}`: {}", unread.file, unread.list());
    let told = match disguised.is_empty() {
        true => (unread.count() > 0).then(|| {
 Diagnostic::note(properties.key_span, summary).hint("this line is shown with what the file gave it, and is unchanged on disk")
}),
        false => Some(Diagnostic::warning(properties.key_span, summary).hint(format!(
            "some are a framework's names for settings that would count; to follow those, give this table `{}`",
            disguised.join("`, `")
        ))),
    };
    told.into_iter().for_each(|told| found.push(told));
    (unread.count() > 0).then_some(unread)
}
