//! The front matter's tables before they are checked, which is when a variant changes them.

use super::front_matter::{Entry, Toml, flatten};
use super::properties::{self, Unread};
use super::words::Word;
use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::kafka::settings::main_name;

pub const TABLES: [&str; 9] = [
    "cluster",
    "brokers",
    "clusters",
    "topics",
    "producers",
    "consumers",
    "share-consumers",
    "groups",
    "mirrors",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Kind {
    Cluster,
    Broker,
    Topic,
    Producer,
    Consumer,
    ShareConsumer,
    Group,
    Mirror,
}

#[derive(Clone, Debug)]
pub struct Table {
    pub kind: Kind,
    pub name: String,
    pub span: Span,
    pub entries: Vec<Entry>,
    /// What the model leaves unread of its properties file.
    pub unread: Option<Unread>,
}

impl Table {
    fn empty(kind: Kind, name: &str, span: Span) -> Table {
        Table { kind, name: name.to_owned(), span, entries: Vec::new(), unread: None }
    }

    pub fn get(&self, key: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.key == key)
    }
}

/// The tables in the order of the file. There is always a cluster's.
pub fn read(entries: &[Entry], found: &mut Diagnostics) -> Vec<Table> {
    let mut tables = vec![Table::empty(Kind::Cluster, "cluster", Span::default())];
    for entry in entries {
        let kind = match entry.key.as_str() {
            "cluster" => {
                tables[0] = table(Kind::Cluster, entry, found);
                continue;
            }
            "clusters" => Kind::Cluster,
            "brokers" => Kind::Broker,
            "mirrors" => Kind::Mirror,
            "topics" => Kind::Topic,
            "producers" => Kind::Producer,
            "consumers" => Kind::Consumer,
            "share-consumers" => Kind::ShareConsumer,
            "groups" => Kind::Group,
            _ => continue,
        };
        let mut shape = format!("tables such as `[{}.NAME]`", entry.key);
        shape.extend((kind == Kind::Broker).then_some(", and a number belongs under `[cluster]`"));
        let named = entry.table().map_err(|_| entry.takes(&shape));
        for entry in found.keep(named).unwrap_or_default() {
            tables.push(table(kind, entry, found));
        }
    }
    tables[1..].sort_by_key(|table| table.span);
    if tables[1..].iter().any(|table| table.kind == Kind::Cluster) {
        let unnamed = tables.remove(0);
        if unnamed.span != Span::default() {
            found.push(
                Diagnostic::error(
                    unnamed.span,
                    "this file has both `[cluster]` and `[clusters.NAME]`",
                )
                .hint("give this cluster a name too"),
            );
        }
    }
    tables
}

fn table(kind: Kind, entry: &Entry, found: &mut Diagnostics) -> Table {
    let mut entries = found.keep(entry.table()).unwrap_or_default().to_vec();
    let file = entries.extract_if(.., |entry| entry.key == properties::KEY).next();
    let mut entries = flatten(&entries);
    let unread = file.and_then(|file| properties::merge(&file, &mut entries, found));
    Table { entries, unread, ..Table::empty(kind, &entry.key, entry.key_span) }
}

/// A script's `key=value` as if it stood in the front matter.
pub fn entry(word: &Word) -> Result<Entry, Diagnostic> {
    let Some((key, _)) = &word.key else {
        return Err(word.items[0].expected("`key=value`"));
    };
    let scalar = |text: &str, span| Entry {
        key: key.text.clone(),
        key_span: key.span,
        value: Toml::Scalar(text.to_owned()),
        span,
    };
    let mut items: Vec<Entry> =
        word.items.iter().map(|item| scalar(&item.text, item.span)).collect();
    Ok(match items.len() {
        1 => items.remove(0),
        _ => Entry { value: Toml::List(items), ..scalar("", word.span) },
    })
}

/// Applies the words after `with`: a name, which `group` or `topic` may precede, and changes.
pub fn change(tables: &mut Vec<Table>, words: &[Word], line: Span) -> Result<(), Diagnostic> {
    let (names, changes) =
        words.split_at(words.iter().take_while(|word| word.key.is_none()).count());
    let (kind, name) = match names {
        [name] if !changes.is_empty() => (None, name.plain()?),
        [kind, name] if kind.plain()?.is("group") => (Some(Kind::Group), name.plain()?),
        [kind, name] if kind.plain()?.is("topic") => (Some(Kind::Topic), name.plain()?),
        _ => {
            return Err(Diagnostic::error(line, "this `with` line is incomplete")
                .hint("write `with NAME key=value…`"));
        }
    };
    // A group needs no table of its own: a client's `group.id` declares it.
    let used_groups = tables.iter().filter_map(|table| table.get("group.id")?.text().ok());
    let is_group = used_groups.into_iter().any(|group| group == name.text);
    if is_group && !tables.iter().any(|table| table.kind == Kind::Group && table.name == name.text)
    {
        tables.push(Table::empty(Kind::Group, &name.text, name.span));
    }
    let known: Vec<String> = tables.iter().map(|table| table.name.clone()).collect();
    // A plain name means the client if there is one, then the topic, then the group.
    let rank = |kind| [Kind::Topic, Kind::Group].iter().position(|later| *later == kind);
    let table = tables
        .iter_mut()
        .filter(|table| table.name == name.text && kind.is_none_or(|kind| kind == table.kind))
        .min_by_key(|table| rank(table.kind))
        .ok_or_else(|| Diagnostic::unknown(name.span, "name", &name.text, known))?;
    for word in changes {
        let entry = entry(word)?;
        if entry.key == properties::KEY {
            return Err(Diagnostic::error(
                word.span,
                "a variant cannot take another properties file",
            )
            .hint("give the settings that differ, as `key=value`"));
        }
        table.entries.retain(|old| main_name(&old.key) != main_name(&entry.key));
        table.entries.push(entry);
    }
    Ok(())
}
