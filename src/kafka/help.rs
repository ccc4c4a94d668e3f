//! The tables of verbs and fields in words, for the reference and the playground.

use serde::Serialize;
use strum::IntoEnumIterator;

use super::verbs::Role;
use super::{FieldType, SubjectKind, words};

#[derive(Serialize)]
pub struct Topic {
    pub title: String,
    pub entries: Vec<Entry>,
}

#[derive(Serialize)]
pub struct Entry {
    pub name: String,
    /// What follows a verb, or what a field holds.
    pub form: String,
    pub about: &'static str,
}

pub fn verbs() -> Vec<Topic> {
    let topic = |role: Role| Topic {
        title: if role == Role::Script {
            "Without an actor".to_owned()
        } else {
            words::capitalise(&role.to_string())
        },
        entries: role
            .verbs()
            .into_iter()
            .map(|verb| Entry {
                name: verb.to_string(),
                form: verb.usage().arguments.to_owned(),
                about: verb.usage().about,
            })
            .collect(),
    };
    Role::iter().map(topic).collect()
}

pub fn fields() -> Vec<Topic> {
    let topic = |kind: SubjectKind| Topic {
        title: kind.to_string(),
        entries: kind
            .fields()
            .map(|spec| Entry {
                name: spec.field.to_string(),
                form: form(spec.holds),
                about: spec.about,
            })
            .collect(),
    };
    SubjectKind::iter().map(topic).collect()
}

fn form(holds: FieldType) -> String {
    let form = match holds {
        FieldType::Choice(choices) if choices.len() <= 8 => return choices.join("|"),
        FieldType::Choice(_) | FieldType::Text => "TEXT",
        FieldType::Number => "N",
        FieldType::Size => "SIZE",
        FieldType::Duration => "DURATION",
        FieldType::Numbers => "N,…",
        FieldType::Names => "NAME,…",
        FieldType::Values => "VALUE,…",
    };
    form.to_owned()
}
