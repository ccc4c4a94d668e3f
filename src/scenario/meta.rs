//! The front matter that describes a scenario rather than its cluster.

use strum::{Display, EnumString};

use super::clock;
use super::front_matter::Entry;
use super::ids::is_slug;
use super::pointing::Lead;
use super::tables::TABLES;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::kafka::Clock;

#[derive(Clone, Debug, Default)]
pub struct Meta {
    pub title: String,
    pub question: Option<String>,
    pub summary: Option<String>,
    pub level: Option<Level>,
    pub weight: Option<i64>,
    pub tags: Vec<String>,
    pub aliases: Vec<String>,
    pub draft: bool,
    pub show: Option<Lead>,
    pub is_basic: bool,
    pub clock: Clock,
    pub assumptions: Vec<String>,
    pub reading: Vec<FurtherReading>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(ascii_case_insensitive)]
pub enum Level {
    Introductory,
    Intermediate,
    Advanced,
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct FurtherReading {
    pub title: String,
    pub url: String,
}

const KEYS: [&str; 14] = [
    "title",
    "question",
    "summary",
    "level",
    "weight",
    "tags",
    "aliases",
    "draft",
    "show",
    "basic",
    "starts",
    "assumptions",
    "reading",
    "model-only",
];

impl Meta {
    pub(super) fn read(entries: &[Entry], found: &mut Diagnostics) -> Meta {
        let mut meta = Meta::default();
        for entry in entries.iter().filter(|entry| !TABLES.contains(&entry.key.as_str())) {
            found.keep(meta.set(entry));
        }
        if !entries.iter().any(|entry| entry.key == "title") {
            found.push(
                Diagnostic::error((0..0).into(), "this scenario has no title")
                    .hint("start the file with `title = \"…\"` between two `+++` lines"),
            );
        }
        meta
    }

    /// As much as can be read of a file that may have mistakes.
    pub fn glean(text: &str) -> Meta {
        let (entries, _) = super::front_matter::split(text).unwrap_or_default();
        Meta::read(&entries, &mut Diagnostics::default())
    }

    fn set(&mut self, entry: &Entry) -> Result<(), Diagnostic> {
        let texts = || -> Result<Vec<String>, Diagnostic> {
            entry.items().iter().map(|item| item.text().map(str::to_owned)).collect()
        };
        match entry.key.as_str() {
            "title" if entry.text()?.trim().is_empty() => return Err(entry.takes("some words")),
            "title" => self.title = entry.text()?.trim().to_owned(),
            "question" => self.question = Some(entry.text()?.trim().to_owned()),
            "summary" => self.summary = Some(entry.text()?.trim().to_owned()),
            "level" => {
                self.level = Some(entry.parse("`introductory`, `intermediate` or `advanced`")?);
            }
            "weight" => self.weight = Some(entry.parse("a whole number")?),
            "tags" => self.tags = texts()?,
            "aliases" => {
                self.aliases = texts()?;
                if !self.aliases.iter().all(|alias| is_slug(alias)) {
                    return Err(entry.takes("earlier slugs: letters, digits, `-` and `_`"));
                }
            }
            // It names variants, so it is read once they are known.
            "model-only" => {}
            "draft" => self.draft = entry.flag()?,
            "show" => self.show = Some(Lead::read(entry.text()?, entry.span)?),
            "basic" => self.is_basic = entry.flag()?,
            "starts" => self.clock = clock::starts(entry)?,
            "assumptions" => self.assumptions = texts()?,
            "reading" => {
                self.reading = entry.items().iter().map(reading).collect::<Result<_, _>>()?;
            }
            _ => return Err(entry.unknown(KEYS.into_iter().chain(TABLES))),
        }
        Ok(())
    }
}

/// Whether the entry is meant to declare names and cannot, as `[consumer.a]` or `[[consumers]]`.
pub(super) fn is_lost_table(entry: &Entry) -> bool {
    let key = entry.key.as_str();
    match entry.table() {
        Ok(_) => !TABLES.contains(&key) && !KEYS.contains(&key),
        Err(_) => TABLES.contains(&key),
    }
}

fn reading(item: &Entry) -> Result<FurtherReading, Diagnostic> {
    let shape = || item.takes("a list of `{ title = \"…\", url = \"https://…\" }`");
    let (mut title, mut url) = (None, None);
    for entry in item.table().map_err(|_| shape())? {
        let text = entry.text()?.trim().to_owned();
        match entry.key.as_str() {
            "title" => title = Some(text),
            "url" if text.starts_with("https://") || text.starts_with("http://") => {
                url = Some(text)
            }
            "url" => return Err(entry.takes("an address that starts with `https://`")),
            _ => return Err(entry.unknown(["title", "url"])),
        }
    }
    title.zip(url).map(|(title, url)| FurtherReading { title, url }).ok_or_else(shape)
}
