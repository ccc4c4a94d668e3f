//! Makes all of a site's files, hands them to a sink, and checks that they fit together.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;

use super::catalogue::RunEntry;
use super::links::{Links, MEDIA};
use super::plan::{Plan, Planned};
use super::project::Project;
use super::scenario_files::Pictures;
use super::{files, pages, playground, search, terms, wayfinding};
use crate::diagnostic::Report;
use crate::walkthrough::Term;

/// Takes the files of a site as they are made.
pub trait Sink: Sync {
    fn put(&self, path: &str, bytes: &[u8]);

    /// Whether to make a file that no check needs, such as a picture.
    fn wants(&self, _path: &str) -> bool {
        true
    }
}

pub struct Discard;

impl Sink for Discard {
    fn put(&self, _: &str, _: &[u8]) {}

    fn wants(&self, _: &str) -> bool {
        false
    }
}

/// Is told how far a build has got.
pub trait Progress: Sync {
    fn start(&self, _task: &'static str, _steps: usize) {}
    fn advance(&self) {}
}

impl Progress for () {}

/// Files on their way to a sink, with what making them has found.
pub struct Batch<'a> {
    pub project: &'a Project,
    sink: &'a dyn Sink,
    /// What the next files are made from.
    pub origin: Arc<str>,
    pub made: Made,
}

#[derive(Default)]
pub struct Made {
    pub files: Vec<Planned>,
    pub links: Vec<Links>,
    pub report: Report,
}

/// What stays of a scenario once its files are made.
#[derive(Default)]
pub struct Digest {
    pub made: Made,
    pub runs: Vec<RunEntry>,
    /// An error for each run that lacks its mark without a reason.
    pub unchecked: Report,
    pub terms: Vec<Term>,
    /// Its entry in the search index.
    pub search: String,
}

impl<'a> Batch<'a> {
    pub fn new(project: &'a Project, sink: &'a dyn Sink, origin: &str) -> Batch<'a> {
        Batch { project, sink, origin: origin.into(), made: Made::default() }
    }

    pub fn add(&mut self, path: &str, bytes: impl AsRef<[u8]>) {
        self.sink.put(path, bytes.as_ref());
        self.made.files.push(Planned::new(path, &self.origin, bytes.as_ref()));
    }

    /// Adds a file unless the site has its own at that path, and makes it only if the sink wants it.
    pub fn offer<B: AsRef<[u8]>>(&mut self, path: &str, make: impl FnOnce() -> Result<B, Report>) {
        if self.project.theme.files.contains_key(path) {
            return;
        }
        if self.sink.wants(path) {
            self.made
                .report
                .keep(make())
                .into_iter()
                .for_each(|bytes| self.sink.put(path, bytes.as_ref()));
        }
        self.made.files.push(Planned::new(path, &self.origin, b""));
    }

    pub fn page(&mut self, template: &str, path: &str, context: &mut tera::Context) {
        let html = self.made.report.keep(self.project.render(template, path, context));
        self.add(path, html.unwrap_or_default());
    }

    /// A page that gives way to the site's own.
    pub fn offer_page(&mut self, template: &str, path: &str, context: &mut tera::Context) {
        if !self.project.theme.files.contains_key(path) {
            self.page(template, path, context);
        }
    }
}

impl Project {
    /// Makes each scenario's files, in the order of the catalogue.
    pub fn digests(&self, sink: &dyn Sink, progress: &dyn Progress) -> Vec<Arc<Digest>> {
        let (listed, pictures) = (Vec::from_iter(self.listed()), Pictures::new(self));
        progress.start("Building", listed.len());
        let digests = listed
            .par_iter()
            .with_max_len(4)
            .map(|listed| Arc::new(self.digest(*listed, &pictures, sink)));
        digests.inspect(|_| progress.advance()).collect()
    }

    /// Makes the files that belong to no scenario, and reports what is wrong with the whole.
    pub fn finish(&self, digests: &[Arc<Digest>], sink: &dyn Sink, report: &mut Report) -> Plan {
        let mut batch = Batch::new(self, sink, "");
        for (path, asset) in &self.theme.files {
            batch.origin = asset.origin.clone();
            batch.add(path, &asset.bytes);
        }
        pages::add(&mut batch, digests);
        terms::add(&mut batch, digests);
        if self.config.playground {
            playground::add(&mut batch);
        }
        search::add(&mut batch, digests);
        wayfinding::add(&mut batch, digests);
        let linked = digests
            .iter()
            .map(|digest| &digest.made)
            .chain([&batch.made])
            .flat_map(|made| &made.links);
        let media: BTreeSet<String> = linked.flat_map(|links| &links.media).cloned().collect();
        for file in media {
            let path = self.content.folder.join(&file);
            batch.origin = path.display().to_string().into();
            batch.offer(&format!("{MEDIA}{file}"), || {
                std::fs::read(&path).map_err(|error| files::unreadable(&path, error))
            });
        }

        let all = || [&batch.made].into_iter().chain(digests.iter().map(|digest| &digest.made));
        let mut plan = Plan::default();
        for made in all() {
            report.append(made.report.clone());
            // Two scenarios of one name clash in every file, and the first says it all.
            let mut clashes: Vec<_> =
                made.files.iter().filter_map(|file| plan.add(file.clone()).err()).collect();
            clashes.truncate(if std::ptr::eq(made, &batch.made) { usize::MAX } else { 1 });
            clashes.into_iter().for_each(|clash| report.append(clash));
        }
        // Where a page could not be made, links into it would only repeat that.
        let broken =
            self.content.scenarios().zip(digests).filter(|(_, digest)| digest.runs.is_empty());
        let broken: Vec<String> = broken
            .flat_map(|(scenario, _)| {
                ["scenarios", "embed"].map(|section| format!("{section}/{}/", scenario.slug))
            })
            .collect();
        all()
            .flat_map(|made| &made.links)
            .for_each(|links| report.append(links.check(&plan, &broken)));
        report.tidy();
        plan
    }
}
