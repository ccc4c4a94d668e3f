//! `stepmark.toml`.

use std::path::Path;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::Serialize;

use super::files;
use crate::diagnostic::{Diagnostic, Diagnostics, Report, Severity};
use crate::scenario::front_matter::{self, Entry};
use crate::scenario::secrets;

const KEYS: [&str; 11] = [
    "title",
    "description",
    "base-url",
    "language",
    "social-cards",
    "downloads",
    "playground",
    "library",
    "terms",
    "logo",
    "colours",
];
const COLOURS: [&str; 16] = [
    "paper", "surface", "wash", "rule", "line", "ink", "ink-2", "ink-3", "now", "now-bg", "open",
    "open-bg", "done", "done-bg", "loss", "loss-bg",
];
const ADDRESS: &str = "an address such as `https://example.org/kafka/`, without `?` or `#`";

#[derive(Clone, PartialEq, Serialize)]
pub struct Config {
    pub title: String,
    pub description: String,
    /// Ends in a slash.
    pub base_url: Option<String>,
    pub language: String,
    pub social_cards: bool,
    pub downloads: bool,
    pub playground: bool,
    /// Whether it can name Stepmark's own scenarios and pages.
    pub library: bool,
    /// Whether the first use of a glossary's term is marked.
    pub terms: bool,
    /// A file of `static/`, as an address.
    pub logo: Option<String>,
    /// Declarations of CSS variables.
    #[serde(skip)]
    pub colours: String,
}

impl Config {
    /// The full address of a path, if the site has one.
    pub fn url(&self, path: &str) -> Option<String> {
        self.base_url.as_ref().map(|base| format!("{base}{}", super::address::encode(path)))
    }

    /// Without a site, it is the default one.
    pub fn read(site: Option<&Path>, base_url: Option<&str>, report: &mut Report) -> Config {
        let mut config = Config {
            title: "Stepmark".to_owned(),
            description: "Apache Kafka, one step at a time.".to_owned(),
            base_url: None,
            language: "en".to_owned(),
            social_cards: true,
            downloads: true,
            playground: true,
            library: false,
            terms: true,
            logo: None,
            colours: String::new(),
        };
        if let Some(site) = site
            && let path = files::inside(site, "stepmark.toml")
            && path.exists()
            && let Some(source) = report.keep(files::read_source(&path))
        {
            let mut found = Diagnostics::default();
            for entry in found.keep(front_matter::read(&source.text, 0)).unwrap_or_default() {
                config.set(&entry, site, &mut found).unwrap_or_else(|error| found.push(error));
            }
            secrets::warn(&source.text, &mut found);
            found.explain_invisible(&source.text);
            report.append(Report::of(&source, found));
        }
        if let Some(given) = base_url {
            config.base_url = normalise_base_url(given);
            if config.base_url.is_none() {
                report.add(
                    Severity::Error,
                    &format!("the base URL cannot be `{}`", secrets::publishable(given)),
                    &format!("it takes {ADDRESS}"),
                );
            }
        }
        config
    }

    fn set(
        &mut self,
        entry: &Entry,
        site: &Path,
        found: &mut Diagnostics,
    ) -> Result<(), Diagnostic> {
        match entry.key.as_str() {
            "title" if entry.text()?.trim().is_empty() => return Err(entry.takes("some words")),
            "title" => self.title = entry.text()?.trim().to_owned(),
            "description" => self.description = entry.text()?.trim().to_owned(),
            "language" => match entry.text()?.trim().replace('_', "-") {
                tag if is_language_tag(&tag) => self.language = tag,
                // Sites have been built with such a value, so it stops none.
                _ => found.push(Diagnostic {
                    severity: Severity::Warning,
                    ..entry.takes("a tag such as `en` or `pt-BR`; until it has one, pages say `en`")
                }),
            },
            "base-url" => {
                self.base_url =
                    Some(normalise_base_url(entry.text()?).ok_or_else(|| entry.takes(ADDRESS))?)
            }
            "social-cards" => self.social_cards = entry.flag()?,
            "downloads" => self.downloads = entry.flag()?,
            "playground" => self.playground = entry.flag()?,
            "library" => self.library = entry.flag()?,
            "terms" => self.terms = entry.flag()?,
            "logo" => {
                let name = entry.text()?.trim().trim_start_matches('/');
                if name.split('/').any(|part| part.starts_with('.'))
                    || !site.join("static").join(name).is_file()
                {
                    return Err(
                        entry.takes("the name of a picture in `static/`, such as `logo.svg`")
                    );
                }
                self.logo = Some(super::address::encode(name));
            }
            "colours" | "colors" => self
                .colours
                .extend(entry.table()?.iter().filter_map(|entry| found.keep(colour(entry)))),
            _ => return Err(entry.unknown(KEYS)),
        }
        Ok(())
    }
}

/// One colour for both themes, or a list of the light and the dark.
fn colour(entry: &Entry) -> Result<String, Diagnostic> {
    if !COLOURS.contains(&entry.key.as_str()) {
        return Err(entry.unknown(COLOURS));
    }
    let shape =
        || entry.takes("a colour such as `\"#1d52b8\"`, or a light and a dark one in a list");
    let hex = |item: &Entry| {
        let digits = item.text().ok()?.trim().strip_prefix('#')?;
        ([3, 6].contains(&digits.len()) && digits.chars().all(|digit| digit.is_ascii_hexdigit()))
            .then(|| format!("#{digits}"))
    };
    let value = match entry.items().iter().map(hex).collect::<Option<Vec<_>>>().as_deref() {
        Some([both]) => both.clone(),
        Some([light, dark]) => format!("light-dark({light}, {dark})"),
        _ => return Err(shape()),
    };
    Ok(format!("  --{}: {value};\n", entry.key))
}

/// Whether it has the shape that BCP 47 asks for.
fn is_language_tag(tag: &str) -> bool {
    let mut parts = tag.split('-');
    let first = parts.next().unwrap_or_default();
    let is_part = |part: &str| {
        (1..=8).contains(&part.len()) && part.chars().all(|c| c.is_ascii_alphanumeric())
    };
    (2..=3).contains(&first.len())
        && first.chars().all(|c| c.is_ascii_alphabetic())
        && parts.all(is_part)
}

/// Leaves out a user and password, and leaves alone what is percent-encoded already.
fn normalise_base_url(address: &str) -> Option<String> {
    const UNSAFE: &AsciiSet =
        &CONTROLS.add(b'`').add(b'{').add(b'}').add(b'|').add(b'^').add(b'\\');
    let (scheme, rest) = address.trim().trim_end_matches('/').split_once("://")?;
    let authority = rest.split('/').next().unwrap_or_default();
    let rest = &rest[authority.rfind('@').map_or(0, |at| at + 1)..];
    let is_plain = !rest.contains(|c: char| c.is_whitespace() || "?#\"<>".contains(c));
    (is_plain && ["https", "http"].contains(&scheme))
        .then(|| format!("{scheme}://{}/", utf8_percent_encode(rest, UNSAFE)))
}
