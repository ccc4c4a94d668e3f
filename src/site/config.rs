//! `stepmark.toml`.

use std::path::Path;

use serde::Serialize;

use super::files;
use crate::diagnostic::{Diagnostic, Diagnostics, Report, Severity};
use crate::scenario::front_matter::{self, Entry};

const KEYS: [&str; 6] =
    ["title", "description", "base-url", "language", "social-cards", "downloads"];
const ADDRESS: &str = "an address such as `https://example.org/kafka/`, without `?` or `#`";

#[derive(Serialize)]
pub struct Config {
    pub title: String,
    pub description: String,
    /// Ends in a slash.
    pub base_url: Option<String>,
    pub language: String,
}

impl Config {
    pub fn read(site: &Path, base_url: Option<&str>, report: &mut Report) -> Config {
        let mut config = Config {
            title: "Stepmark".to_owned(),
            description: "Apache Kafka, one step at a time.".to_owned(),
            base_url: None,
            language: "en".to_owned(),
        };
        let path = files::inside(site, "stepmark.toml");
        if let Some(source) =
            path.exists().then(|| report.keep(files::read_source(&path))).flatten()
        {
            let mut found = Diagnostics::default();
            for entry in found.keep(front_matter::read(&source.text, 0)).unwrap_or_default() {
                found.keep(config.set(&entry));
            }
            report.append(Report::of(&source, found));
        }
        if let Some(given) = base_url {
            config.base_url = normalise_base_url(given);
            if config.base_url.is_none() {
                report.add(
                    Severity::Error,
                    &format!("the base URL cannot be `{given}`"),
                    &format!("it takes {ADDRESS}"),
                );
            }
        }
        config
    }

    fn set(&mut self, entry: &Entry) -> Result<(), Diagnostic> {
        match entry.key.as_str() {
            "title" if entry.text()?.trim().is_empty() => return Err(entry.takes("some words")),
            "title" => self.title = entry.text()?.trim().to_owned(),
            "description" => self.description = entry.text()?.trim().to_owned(),
            "language" => self.language = entry.text()?.trim().to_owned(),
            "base-url" => {
                self.base_url =
                    Some(normalise_base_url(entry.text()?).ok_or_else(|| entry.takes(ADDRESS))?)
            }
            // Builds write neither social cards nor downloads yet, so there is nothing to switch.
            "social-cards" | "downloads" => _ = entry.flag()?,
            _ => return Err(entry.unknown(KEYS)),
        }
        Ok(())
    }
}

fn normalise_base_url(address: &str) -> Option<String> {
    let address = address.trim().trim_end_matches('/');
    let rest = address.strip_prefix("https://").or_else(|| address.strip_prefix("http://"))?;
    let is_plain = !rest.contains(|c: char| c.is_whitespace() || "?#\"<>".contains(c));
    is_plain.then(|| format!("{address}/"))
}
