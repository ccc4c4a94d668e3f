//! Reads `content/`: the home page, plain pages, and modules of scenarios.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::files::{self, Found, stem};
use super::fingerprint::Fingerprint;
use super::library;
use super::progress::Progress;
use super::recordings::Recordings;
use super::text::{Text, title_from};
use crate::diagnostic::{Diagnostic, Diagnostics, Report, Severity, Source};
use crate::kafka::Release;
use crate::scenario::{Meta, is_slug, secrets};
use crate::small::SmallMap;
use crate::walkthrough::{Verification, Walkthrough};

#[derive(Default)]
pub struct Content {
    /// Where the paths of its files start.
    pub folder: PathBuf,
    pub home: Option<Text>,
    pub pages: Vec<Text>,
    pub modules: Vec<Module>,
    /// The files that were left out as drafts.
    pub drafts: Vec<String>,
}

pub struct Module {
    pub slug: String,
    pub introduction: Option<Text>,
    pub scenarios: Vec<Arc<Scenario>>,
}

pub struct Scenario {
    /// Its path below `content/`.
    pub file: String,
    pub slug: String,
    pub source: Source,
    pub recordings: Recordings,
    /// Of its text and its own recording.
    pub fingerprint: Fingerprint,
    pub meta: Meta,
    pub sketch: Sketch,
}

/// What other pages show of a scenario. It is blank for one that cannot be played.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Sketch {
    pub minutes: usize,
    pub checked: bool,
    pub release: Release,
    #[serde(skip)]
    verification: Option<Verification>,
    /// Why it cannot be played.
    #[serde(skip)]
    failure: Option<Report>,
    pub thumbnail: String,
}

impl Sketch {
    fn of(source: &Source, recordings: &Recordings) -> Sketch {
        let mut walkthrough = match Walkthrough::sketch(source.clone()) {
            Ok(walkthrough) => walkthrough,
            Err(failure) => return Sketch { failure: Some(failure), ..Sketch::default() },
        };
        recordings.own.iter().for_each(|recording| walkthrough.compare_sketch(recording));
        Sketch {
            minutes: walkthrough.reading_minutes(&walkthrough.scenario.runs[0]),
            checked: walkthrough.is_checked(),
            release: walkthrough.scenario.runs[0].release(),
            verification: walkthrough.verifications.first().cloned(),
            failure: None,
            thumbnail: walkthrough.key_scene().thumbnail().svg(),
        }
    }

    pub fn is_whole(&self) -> bool {
        self.failure.is_none()
    }
}

pub type Sketches = std::collections::BTreeMap<Fingerprint, Sketch>;

/// What need not be played again.
#[derive(Default)]
pub struct Earlier<'a> {
    /// Those of the preview's last reading, by their files.
    pub scenarios: SmallMap<&'a str, &'a Arc<Scenario>>,
    /// Those of the last build.
    pub sketches: Option<&'a Sketches>,
}

impl<'a> Earlier<'a> {
    pub fn of(content: Option<&'a Content>) -> Earlier<'a> {
        let scenarios = content.into_iter().flat_map(Content::scenarios);
        Earlier { scenarios: scenarios.map(|it| (&*it.file, it)).collect(), sketches: None }
    }
}

pub(super) enum Item {
    Text(Box<Text>),
    Scenario(Arc<Scenario>),
    Draft(String),
}

fn markdown_files(site: &Path, report: &mut Report) -> Vec<Found> {
    let folder = files::inside(site, "content");
    if !folder.is_dir() {
        let here = site.canonicalize().unwrap_or_default();
        let above = here.ancestors().find(|above| above.join("content").is_dir());
        let hint = match above {
            _ if site.is_file() => "this is a file, which `stepmark run` plays; name its site's folder here".to_owned(),
            Some(above) => format!("name the site's folder, which may be {}", above.display()),
            None => "name a site's folder, which has its scenarios in `content/MODULE/`, or start one with `stepmark init DIR`".to_owned(),
        };
        report.add(Severity::Error, &format!("there is no folder `{}`", folder.display()), &hint);
    }
    let mut sources = files::walk(&folder, report);
    let ends_in = |file: &Found, ending| file.relative.to_lowercase().ends_with(ending);
    for file in sources.iter().filter(|file| ends_in(file, ".md.txt")) {
        report.add_about(
            &file.path.display().to_string(),
            Severity::Warning,
            "this file makes no page",
            "its editor may have added `.txt`; rename it so that it ends in `.md`",
        );
    }
    sources.retain(|file| ends_in(file, ".md"));
    sources
}

/// The files of a site's scenarios, drafts included.
pub fn scenario_files(site: &Path, report: &mut Report) -> Vec<PathBuf> {
    let files = markdown_files(site, report).into_iter();
    files.filter(|file| is_scenario(&file.relative)).map(|file| file.path).collect()
}

pub(super) fn is_scenario(file: &str) -> bool {
    file.contains('/') && stem(file) != "_index"
}

/// A module's name is in no page's address, so it can have spaces.
pub fn is_module_name(folder: &str) -> bool {
    is_slug(&folder.trim().replace(' ', "-"))
}

impl Content {
    /// A scenario whose files are as in `earlier` is taken from there. One that `borrows` gets what it names of the library.
    pub fn read(
        site: &Path,
        (drafts, borrows): (bool, bool),
        earlier: &Earlier,
        progress: &dyn Progress,
        report: &mut Report,
    ) -> Content {
        let sources = markdown_files(site, report);
        progress.start("Reading", sources.len());
        let read = |found: &Found| {
            let mut report = Report::default();
            let item = read_item(found, drafts, earlier, &mut report);
            progress.advance();
            (item, report)
        };
        let mut content = Content { folder: files::inside(site, "content"), ..Content::default() };
        for (item, found) in sources.par_iter().map(read).collect::<Vec<_>>() {
            report.append(found);
            item.into_iter().for_each(|item| content.add(item));
        }
        if borrows {
            content.borrow(earlier, report);
        }
        // Whatever has no weight comes last, in the order of its file's name.
        let rank = |weight: Option<i64>| (weight.is_none(), weight);
        content.pages.sort_by_key(|page| (library::is_source(&page.source), rank(page.weight)));
        content.modules.retain(|module| !module.scenarios.is_empty());
        content.modules.sort_by_key(|module| {
            let is_borrowed = module.scenarios.iter().all(|it| library::is_source(&it.source));
            (is_borrowed, rank(module.introduction.as_ref().and_then(|text| text.weight)))
        });
        for module in &mut content.modules {
            module.scenarios.sort_by_key(|scenario| rank(scenario.meta.weight));
        }
        content
    }

    /// A scenario that is in no site, as if its folder were a module.
    pub fn of_one(path: &Path, report: &mut Report) -> Content {
        let whole = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let name = |path: Option<&Path>| {
            path.and_then(Path::file_name).unwrap_or_default().to_string_lossy().into_owned()
        };
        let found = Found {
            path: path.to_owned(),
            relative: format!("{}/{}", name(whole.parent()), name(Some(&whole))),
        };
        let mut content = Content {
            folder: whole.ancestors().nth(2).unwrap_or(&whole).to_owned(),
            ..Content::default()
        };
        let source = report.keep(files::read_source(path));
        if let Some(item) =
            source.map(|source| read_scenario(&found, source, true, &Earlier::default(), report))
        {
            content.add(item);
        }
        content
    }

    pub(super) fn add(&mut self, item: Item) {
        match item {
            Item::Draft(file) => self.drafts.push(file),
            Item::Scenario(scenario) => self.module(&scenario.file).scenarios.push(scenario),
            Item::Text(text) if text.file.contains('/') => {
                _ = self.module(&text.file).introduction.insert(*text)
            }
            Item::Text(text) if text.slug() == "_index" => self.home = Some(*text),
            Item::Text(text) => self.pages.push(*text),
        }
    }

    /// The module that a file is in.
    fn module(&mut self, file: &str) -> &mut Module {
        let slug = file.split('/').next().unwrap_or_default();
        let known = self.modules.iter().rposition(|module| module.slug == slug);
        let index = known.unwrap_or_else(|| {
            self.modules.push(Module {
                slug: slug.to_owned(),
                introduction: None,
                scenarios: Vec::new(),
            });
            self.modules.len() - 1
        });
        &mut self.modules[index]
    }

    pub fn scenario(&self, slug: &str) -> Option<&Arc<Scenario>> {
        self.scenarios().find(|scenario| scenario.slug == slug)
    }

    /// Whether any scenario has a recording on a release that it is not written for.
    pub fn has_other_releases(&self) -> bool {
        self.scenarios().any(|scenario| !scenario.recordings.others.is_empty())
    }

    pub fn scenarios(&self) -> impl Iterator<Item = &Arc<Scenario>> {
        self.modules.iter().flat_map(|module| &module.scenarios)
    }

    /// The page that each source file becomes, by its path below `content/`.
    pub fn addresses(&self) -> SmallMap<String, String> {
        let mut addresses = SmallMap::from([("_index.md".to_owned(), "index.html".to_owned())]);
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

fn read_item(found: &Found, drafts: bool, earlier: &Earlier, report: &mut Report) -> Option<Item> {
    let file = &found.relative;
    let folders: Vec<&str> = file.split('/').rev().skip(1).collect();
    let misplaced = |message, hint| Err(Report::about(found.path.display(), message, hint));
    let source = report.keep(if folders.len() > 1 {
        misplaced("this file is too deep", "scenarios go in `content/MODULE/`")
    } else if !is_slug(stem(file)) || !folders.iter().all(|folder| is_module_name(folder)) {
        misplaced("this name cannot be part of an address", "use letters, digits, `-` and `_`")
    } else {
        // Looking for secrets in every file again would hold up each save.
        let known = earlier.scenarios.get(&**file).map(|old| &old.source);
        let is_same =
            |old: &&Source| std::fs::read(&found.path).is_ok_and(|it| it == old.text.as_bytes());
        known.filter(is_same).cloned().map_or_else(|| files::read_source(&found.path), Ok)
    })?;
    if is_scenario(file) {
        return Some(read_scenario(found, source, drafts, earlier, report));
    }
    let (text, mistakes) = Text::read(file.clone(), source);
    if let Some(mark) = text.draft.filter(|_| !drafts) {
        if !folders.is_empty() {
            let mut found = Diagnostics::default();
            found.push(
                Diagnostic::warning(mark, "this hides only the module's title and introduction")
                    .hint("its scenarios are published, unless each has `draft = true` too"),
            );
            report.append(Report::of(&text.source, found));
        }
        return Some(Item::Draft(text.file));
    }
    report.append(mistakes);
    Some(Item::Text(Box::new(text)))
}

fn read_scenario(
    found: &Found,
    source: Source,
    drafts: bool,
    earlier: &Earlier,
    report: &mut Report,
) -> Item {
    let recordings =
        Recordings::read(&found.path, |path| report.keep(files::read_recording(path)).flatten());
    sketch(&found.relative, source, recordings, drafts, earlier)
}

pub(super) fn sketch(
    file: &str,
    source: Source,
    recordings: Recordings,
    drafts: bool,
    earlier: &Earlier,
) -> Item {
    if let Some(same) = earlier
        .scenarios
        .get(file)
        .copied()
        .filter(|old| old.source == source && old.recordings == recordings)
    {
        return Item::Scenario(same.clone());
    }
    let (file, meta) = (file.to_owned(), Meta::glean(&source.text));
    if meta.draft && !drafts {
        return Item::Draft(file);
    }
    // The cache is published, and must not tell how long a secret is.
    let (text, own) = (secrets::publishable(&source.text), recordings.own.as_ref());
    let fingerprint =
        Fingerprint::of([&text].into_iter().chain(own.map(|it| &it.text)).map(String::as_bytes));
    let kept = earlier.sketches.and_then(|all| all.get(&fingerprint)).cloned();
    let (sketch, slug) =
        (kept.unwrap_or_else(|| Sketch::of(&source, &recordings)), stem(&file).to_owned());
    Item::Scenario(Arc::new(Scenario { file, slug, source, recordings, fingerprint, meta, sketch }))
}

impl Module {
    pub fn title(&self) -> String {
        self.introduction
            .as_ref()
            .and_then(|text| text.title.clone())
            .unwrap_or_else(|| title_from(&self.slug))
    }

    pub fn anchor(&self) -> String {
        // No name has a dot, so two modules never share an anchor.
        format!("sm-module-{}", self.slug.replace(' ', "."))
    }

    pub fn address(&self) -> String {
        format!("index.html#{}", self.anchor())
    }
}

impl Scenario {
    /// Plays it in full. The result's report may still hold errors.
    pub fn play(&self) -> Result<Walkthrough, Report> {
        self.sketch.failure.clone().map_or(Ok(()), Err)?;
        let mut walkthrough = Walkthrough::play(self.source.clone())?;
        if let Some(verification) =
            self.sketch.verification.as_ref().filter(|_| self.sketch.checked)
        {
            walkthrough.verifications[0] = verification.clone();
        }
        self.recordings.own.iter().for_each(|recording| walkthrough.compare_with_file(recording));
        Ok(walkthrough)
    }

    /// The same, and its main run on the other releases that it has recordings of.
    pub fn play_everywhere(&self) -> Result<Walkthrough, Report> {
        let mut walkthrough = self.play()?;
        walkthrough.compare_elsewhere(&self.recordings.others);
        Ok(walkthrough)
    }

    /// A file beside the page of the scenario or one of its variants.
    pub fn path(&self, variant: Option<&str>, name: &str) -> String {
        let variant = variant.map(|id| format!("{id}/")).unwrap_or_default();
        format!("scenarios/{}/{variant}{name}", self.slug)
    }

    /// The page of the scenario or one of its variants, below `scenarios` or `embed`.
    pub fn address(&self, section: &str, variant: Option<&str>) -> String {
        let variant = variant.map(|id| format!("{id}/")).unwrap_or_default();
        format!("{section}/{}/{variant}index.html", self.slug)
    }
}
