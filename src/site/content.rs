//! Reads `content/`: the home page, plain pages, and modules of scenarios.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::files::{self, Found};
use crate::diagnostic::{Diagnostic, Diagnostics, Report, Severity, Source, Span};
use crate::kafka::words;
use crate::scenario::front_matter::{self, Entry};
use crate::scenario::{Prose, is_slug, plain_prose};
use crate::walkthrough::Walkthrough;

#[derive(Default)]
pub struct Content {
    pub home: Option<Text>,
    pub pages: Vec<Text>,
    pub modules: Vec<Module>,
}

/// A Markdown file with no model behind it.
pub struct Text {
    /// Its path below `content/`.
    pub file: String,
    pub source: Source,
    pub title: Option<String>,
    pub description: Option<String>,
    weight: Option<i64>,
    draft: bool,
    /// On the home page, the step that it shows as `SLUG#STEP`.
    pub figure: Option<(String, Span)>,
    pub prose: Prose,
}

pub struct Module {
    pub slug: String,
    pub introduction: Option<Text>,
    pub scenarios: Vec<Scenario>,
}

pub struct Scenario {
    pub file: String,
    pub slug: String,
    pub walkthrough: Walkthrough,
}

enum Item {
    Text(Box<Text>),
    Scenario(Box<Scenario>),
}

/// A file's name without its folder and `.md`.
fn stem(file: &str) -> &str {
    let name = file.rsplit('/').next().unwrap_or(file);
    &name[..name.len() - ".md".len()]
}

fn markdown_files(site: &Path, report: &mut Report) -> Vec<Found> {
    let folder = files::inside(site, "content");
    if !folder.is_dir() {
        let message = format!("there is no folder {}", folder.display());
        report.add(
            Severity::Error,
            &message,
            "name a site's folder, which has its scenarios in `content/MODULE/`",
        );
    }
    let mut sources = files::walk(&folder, report);
    sources.retain(|file| file.relative.to_lowercase().ends_with(".md"));
    sources
}

/// The files of a site's scenarios, drafts included.
pub fn scenario_files(site: &Path, report: &mut Report) -> Vec<PathBuf> {
    let files = markdown_files(site, report).into_iter();
    files.filter(|file| is_scenario(&file.relative)).map(|file| file.path).collect()
}

fn is_scenario(file: &str) -> bool {
    file.contains('/') && stem(file) != "_index"
}

pub fn recording_path(scenario: &Path) -> PathBuf {
    scenario.with_extension("kafka.json")
}

impl Content {
    pub fn read(site: &Path, report: &mut Report) -> Content {
        let sources = markdown_files(site, report);
        let mut content = Content::default();
        for (item, found) in sources.par_iter().map(read_item).collect::<Vec<_>>() {
            report.append(found);
            item.into_iter().for_each(|item| content.add(item));
        }
        // Whatever has no weight comes last, in the order of its file's name.
        let rank = |weight: Option<i64>| (weight.is_none(), weight);
        content.pages.sort_by_key(|page| rank(page.weight));
        content.modules.retain(|module| !module.scenarios.is_empty());
        content
            .modules
            .sort_by_key(|module| rank(module.introduction.as_ref().and_then(|text| text.weight)));
        for module in &mut content.modules {
            module
                .scenarios
                .sort_by_key(|scenario| rank(scenario.walkthrough.scenario.meta.weight));
        }
        content
    }

    fn add(&mut self, item: Item) {
        match item {
            Item::Text(text) if text.draft => {}
            Item::Scenario(scenario) if scenario.walkthrough.scenario.meta.draft => {}
            Item::Scenario(scenario) => self.module(&scenario.file).scenarios.push(*scenario),
            Item::Text(text) if text.file.contains('/') => {
                _ = self.module(&text.file).introduction.insert(*text)
            }
            Item::Text(text) if text.slug() == "_index" => self.home = Some(*text),
            Item::Text(text) => self.pages.push(*text),
        }
    }

    /// The module that a file is in. Files arrive folder by folder.
    fn module(&mut self, file: &str) -> &mut Module {
        let slug = file.split('/').next().unwrap_or_default();
        if self.modules.last().is_none_or(|module| module.slug != slug) {
            self.modules.push(Module {
                slug: slug.to_owned(),
                introduction: None,
                scenarios: Vec::new(),
            });
        }
        self.modules.last_mut().expect("a module was just added")
    }

    pub fn scenarios(&self) -> impl Iterator<Item = &Scenario> {
        self.modules.iter().flat_map(|module| &module.scenarios)
    }

    /// The page that each source file becomes, by its path below `content/`.
    pub fn addresses(&self) -> BTreeMap<String, String> {
        let mut addresses = BTreeMap::from([("_index.md".to_owned(), "index.html".to_owned())]);
        addresses.extend(self.pages.iter().map(|page| (page.file.clone(), page.address())));
        addresses.extend(
            self.modules
                .iter()
                .map(|module| (format!("{}/_index.md", module.slug), module.address())),
        );
        addresses.extend(
            self.scenarios()
                .map(|scenario| (scenario.file.clone(), scenario.address("scenarios", None))),
        );
        addresses
    }
}

fn read_item(found: &Found) -> (Option<Item>, Report) {
    let file = found.relative.clone();
    let misplaced = |message: &str, hint: &str| {
        (None, Report::failure(format!("{}: {message}", found.path.display()), hint))
    };
    let folders: Vec<&str> = file.split('/').rev().skip(1).collect();
    if folders.len() > 1 {
        return misplaced("this file is too deep", "scenarios go in `content/MODULE/`");
    }
    if !is_slug(stem(&file)) || !folders.iter().all(|folder| is_slug(folder)) {
        return misplaced(
            "this name cannot be part of an address",
            "use letters, digits, `-` and `_`",
        );
    }
    let source = match files::read_source(&found.path) {
        Ok(source) => source,
        Err(report) => return (None, report),
    };
    if !is_scenario(&file) {
        let (text, report) = Text::read(file, source);
        return (Some(Item::Text(Box::new(text))), report);
    }
    match Walkthrough::play(source) {
        Err(report) => (None, report),
        Ok(mut walkthrough) => {
            let path = recording_path(&found.path);
            match std::fs::read_to_string(&path) {
                Ok(text) => {
                    walkthrough.compare_with_file(&Source::new(path.display().to_string(), &text))
                }
                Err(error) if error.kind() == std::io::ErrorKind::NotFound => {}
                Err(error) => walkthrough.report.append(files::unreadable(&path, error)),
            }
            let report = walkthrough.report.clone();
            (
                Some(Item::Scenario(Box::new(Scenario {
                    slug: stem(&file).to_owned(),
                    file,
                    walkthrough,
                }))),
                report,
            )
        }
    }
}

impl Text {
    fn read(file: String, source: Source) -> (Text, Report) {
        let mut found = Diagnostics::default();
        let (entries, body) = found
            .keep(front_matter::split(&source.text))
            .unwrap_or((Vec::new(), source.text.len()));
        let prose = plain_prose(&source.text, body, &mut found);
        let mut text = Text {
            file,
            source,
            title: None,
            description: None,
            weight: None,
            draft: false,
            figure: None,
            prose,
        };
        for entry in &entries {
            found.keep(text.set(entry));
        }
        let report = Report::of(&text.source, found);
        (text, report)
    }

    fn set(&mut self, entry: &Entry) -> Result<(), Diagnostic> {
        match entry.key.as_str() {
            "title" => self.title = Some(entry.text()?.trim().to_owned()),
            "description" => self.description = Some(entry.text()?.trim().to_owned()),
            "weight" => self.weight = Some(entry.parse("a whole number")?),
            "draft" => self.draft = entry.flag()?,
            "figure" if self.file == "_index.md" => {
                self.figure = Some((entry.text()?.to_owned(), entry.span))
            }
            "question" | "cluster" | "topics" | "producers" | "consumers" | "share-consumers" => {
                return Err(entry
                    .unknown([])
                    .hint("this is a plain page; a scenario goes in `content/MODULE/SLUG.md`"));
            }
            _ => return Err(entry.unknown(["title", "description", "weight", "draft"])),
        }
        Ok(())
    }

    pub fn slug(&self) -> &str {
        stem(&self.file)
    }

    pub fn title(&self) -> String {
        self.title.clone().unwrap_or_else(|| title_from(self.slug()))
    }

    pub fn address(&self) -> String {
        format!("{}/index.html", self.slug())
    }
}

fn title_from(slug: &str) -> String {
    words::capitalise(&slug.replace(['-', '_'], " "))
}

impl Module {
    pub fn title(&self) -> String {
        self.introduction
            .as_ref()
            .and_then(|text| text.title.clone())
            .unwrap_or_else(|| title_from(&self.slug))
    }

    pub fn anchor(&self) -> String {
        format!("sm-module-{}", self.slug)
    }

    pub fn address(&self) -> String {
        format!("index.html#{}", self.anchor())
    }
}

impl Scenario {
    /// The page of the scenario or one of its variants, below `scenarios` or `embed`.
    pub fn address(&self, section: &str, variant: Option<&str>) -> String {
        let variant = variant.map(|id| format!("{id}/")).unwrap_or_default();
        format!("{section}/{}/{variant}index.html", self.slug)
    }
}
