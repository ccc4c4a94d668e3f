//! Finds the properties files that a scenario's front matter names.

use super::front_matter::{self, Entry, Toml, flatten};
use super::properties;
use crate::diagnostic::Span;
use crate::kafka::settings::Scope;

pub struct Reference {
    pub file: String,
    /// Of the name, with its quotes.
    pub span: Span,
    pub scope: Scope,
    /// The keys that the table has itself, which win.
    pub own_keys: Vec<String>,
}

/// In the order of the text. A mistake in the front matter is left to the parser.
pub fn find(text: &str) -> Vec<Reference> {
    let entries = front_matter::split(text).map(|(entries, _)| entries).unwrap_or_default();
    let mut all = Vec::new();
    for kind in &entries {
        let tables = match kind.key.as_str() {
            "cluster" => std::slice::from_ref(kind),
            _ => kind.table().unwrap_or_default(),
        };
        all.extend(tables.iter().filter_map(|table| reference(&kind.key, table)));
    }
    all.sort_by_key(|reference| reference.span);
    all
}

fn reference(kind: &str, table: &Entry) -> Option<Reference> {
    let entries = table.table().ok()?;
    let get = |key: &str| entries.iter().find(|entry| entry.key == key);
    let Entry { value: Toml::Scalar(file), span, .. } = get(properties::KEY)? else { return None };
    let is_java = get("client").is_none_or(|client| client.text().ok() != Some("librdkafka"));
    let scope = match (kind, is_java) {
        ("cluster" | "clusters", _) => Scope::Broker,
        ("topics", _) => Scope::Topic,
        ("groups", _) => Scope::Group,
        ("producers", true) => Scope::Producer,
        ("producers", false) => Scope::RdkafkaProducer,
        ("consumers", true) => Scope::Consumer,
        ("consumers", false) => Scope::RdkafkaConsumer,
        ("share-consumers", _) => Scope::ShareConsumer,
        _ => return None,
    };
    let own_keys = flatten(entries).into_iter().map(|entry| entry.key).collect();
    Some(Reference { file: file.clone(), span: *span, scope, own_keys })
}
