//! A site kept in memory, which follows its sources and makes a scenario's files when asked.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use rayon::prelude::*;

use super::batch::Batch;
use super::batch::{Digest, Discard, Sink};
use super::content::{Earlier, Scenario};
use super::options::BuildOptions;
use super::path_files;
use super::project::{Listed, Project};
use super::scenario_files::Pictures;
use super::wayfinding::NOT_FOUND;
use crate::diagnostic::Report;
use crate::small::SmallMap;

pub struct Preview {
    site: PathBuf,
    options: BuildOptions,
    project: Project,
    digests: Vec<Arc<Digest>>,
    /// The pages of scenarios that have just changed, which a browser is about to ask for.
    fresh: Files,
    /// What reading the sources has found.
    loading: Report,
    whole: OnceLock<Whole>,
}

type Files = SmallMap<String, Vec<u8>>;

/// What takes all of the site to make, and so need not hold up a saved scenario's page.
struct Whole {
    /// The files that belong to no scenario.
    shared: Files,
    report: Report,
}

/// A change to more scenarios than this is not an author's save.
const MOST_FRESH: usize = 4;

struct Keeper<'a> {
    keeps: Keeps<'a>,
    files: Mutex<Files>,
}

#[derive(PartialEq)]
enum Keeps<'a> {
    /// Those that the checks need, and that are made anyway.
    Checked,
    /// All that do not take playing several scenarios.
    Quick,
    Only(&'a str),
}

impl<'a> Keeper<'a> {
    fn new(keeps: Keeps<'a>) -> Keeper<'a> {
        Keeper { keeps, files: Mutex::default() }
    }

    fn into_files(self) -> Files {
        self.files.into_inner().unwrap_or_default()
    }
}

impl Sink for Keeper<'_> {
    fn put(&self, path: &str, bytes: &[u8]) {
        if (self.keeps == Keeps::Checked || self.wants(path))
            && let Ok(mut files) = self.files.lock()
        {
            files.insert(path.to_owned(), bytes.to_vec());
        }
    }

    fn wants(&self, path: &str) -> bool {
        self.keeps == Keeps::Quick || self.wants_slow(path)
    }

    fn wants_slow(&self, path: &str) -> bool {
        self.keeps == Keeps::Only(path)
    }
}

fn identity(scenario: &Arc<Scenario>) -> usize {
    Arc::as_ptr(scenario).addr()
}

impl Preview {
    pub fn open(site: &Path, options: BuildOptions) -> Preview {
        Preview::build(site, options, None)
    }

    /// The site as its sources now stand. Scenarios that have not changed are not played again.
    pub fn refreshed(&self) -> Preview {
        Preview::build(&self.site, self.options.clone(), Some(self))
    }

    fn build(site: &Path, options: BuildOptions, earlier: Option<&Preview>) -> Preview {
        let mut report = Report::default();
        let project = Project::load(
            site,
            &options,
            &Earlier::of(earlier.map(|earlier| &earlier.project.content)),
            &(),
            &mut report,
        );
        let known: SmallMap<_, _> = earlier
            .into_iter()
            .filter(|earlier| earlier.has_surroundings_of(&project))
            .flat_map(Preview::settled)
            .collect();
        let changed = project.content.scenarios().filter(|it| !known.contains_key(&identity(it)));
        let (pictures, keeper) = (Pictures::new(&project), Keeper::new(Keeps::Checked));
        let sink: &dyn Sink = if changed.count() <= MOST_FRESH { &keeper } else { &Discard };
        let digest = |listed: &Listed| match known.get(&identity(listed.scenario)) {
            Some(digest) => Arc::clone(digest),
            None => Arc::new(project.digest(*listed, &pictures, sink)),
        };
        let digests: Vec<_> = Vec::from_iter(project.listed()).par_iter().map(digest).collect();
        drop(pictures);
        let (site, fresh) = (site.to_owned(), keeper.into_files());
        Preview { site, options, project, digests, fresh, loading: report, whole: OnceLock::new() }
    }

    fn whole(&self) -> &Whole {
        self.whole.get_or_init(|| {
            let (keeper, mut report) = (Keeper::new(Keeps::Quick), self.loading.clone());
            self.project.finish(&self.digests, &keeper, &mut report);
            Whole { shared: keeper.into_files(), report }
        })
    }

    /// Makes the checks that are left.
    pub fn report(&self) -> &Report {
        &self.whole().report
    }

    /// Whether all is well but for those checks, such as of links.
    pub fn seems_sound(&self) -> bool {
        !self.loading.has_errors() && self.digests.iter().all(|it| !it.made.report.has_errors())
    }

    /// Nothing until those checks have been made.
    pub fn errors(&self) -> Option<&Report> {
        self.whole.get().map(|whole| &whole.report).filter(|report| report.has_errors())
    }

    /// Whether all that a scenario's checks see of the rest of the site is the same.
    fn has_surroundings_of(&self, new: &Project) -> bool {
        let old = &self.project;
        let aliases = |project: &'_ Project| {
            Vec::from_iter(
                project.content.scenarios().map(|scenario| scenario.meta.aliases.clone()),
            )
        };
        old.config == new.config
            && old.addresses == new.addresses
            && old.theme.own_templates == new.theme.own_templates
            && old.theme.files.keys().eq(new.theme.files.keys())
            && aliases(old) == aliases(new)
    }

    /// The digests that depend on no other file, by the identity of their scenario.
    fn settled(&self) -> impl Iterator<Item = (usize, &Arc<Digest>)> {
        let all = self.project.content.scenarios().map(identity).zip(&self.digests);
        all.filter(|(_, digest)| digest.is_settled())
    }

    pub fn scenarios(&self) -> usize {
        self.digests.len()
    }

    /// A file of the output, by its path there. No path leads to the disk.
    pub fn file(&self, path: &str) -> Option<Vec<u8>> {
        let asset = || self.project.theme.files.get(path).map(|asset| asset.bytes.to_vec());
        self.fresh.get(path).cloned().or_else(asset).or_else(|| self.make(path))
    }

    fn make(&self, path: &str) -> Option<Vec<u8>> {
        let has_it = |digest: &Arc<Digest>| digest.made.files.iter().any(|file| file.path == path);
        let keeper = Keeper::new(Keeps::Only(path));
        if let Some(nth) = self.digests.iter().position(has_it) {
            let listed = self.project.listed().nth(nth)?;
            self.project.digest(listed, &Pictures::new(&self.project), &keeper);
        } else if let Some(shared) = self.whole().shared.get(path) {
            return Some(shared.clone());
        } else {
            let ((slug, _), pages) = (path.split_once('/')?, &self.project.content.pages);
            let page = pages.iter().find(|it| it.is_path() && it.slug() == slug)?;
            path_files::add(&mut Batch::new(&self.project, &keeper, ""), page);
        }
        keeper.into_files().remove(path)
    }

    pub fn not_found(&self) -> Vec<u8> {
        self.file(NOT_FOUND).unwrap_or_default()
    }
}
