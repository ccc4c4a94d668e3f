//! Spares a build the slides, copy and book of each path whose lessons have not changed.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::batch::{Batch, Digest, Discard, Sink};
use super::fingerprint::Fingerprint;
use super::plan::Plan;
use super::project::Project;
use super::text::Text;
use super::{glossary, pages, path_files};

/// Each path's files with their sizes, under a fingerprint of all that they were made from.
pub type PathFiles = BTreeMap<Fingerprint, Vec<(String, u64)>>;

/// A sink that does not ask for what it still has.
pub struct Sparing<'a> {
    sink: &'a dyn Sink,
    kept: PathFiles,
    /// The files that are to be made, and can be kept for the next build.
    due: Vec<(Fingerprint, Vec<String>)>,
}

impl<'a> Sparing<'a> {
    /// `keys` and `digests` are those of the scenarios, in the order of the catalogue.
    pub fn new(
        project: &Project,
        (keys, digests): (&[Fingerprint], &[Arc<Digest>]),
        mut earlier: PathFiles,
        sink: &'a dyn Sink,
    ) -> Sparing<'a> {
        let mut sparing = Sparing { sink, kept: PathFiles::new(), due: Vec::new() };
        let is_there =
            |files: &Vec<(String, u64)>| files.iter().all(|(path, bytes)| sink.has(path, *bytes));
        for path in project.content.pages.iter().filter(|page| page.is_path()) {
            let Some(key) = key(project, path, keys, digests) else { continue };
            match earlier.remove(&key).filter(is_there) {
                Some(files) => _ = sparing.kept.insert(key, files),
                None => sparing.due.push((key, path_files::slow(project, path))),
            }
        }
        sparing
    }

    pub fn into_files(mut self, plan: &Plan) -> PathFiles {
        let sized = |path: String| plan.get(&path).map(|file| (path, file.bytes));
        let made = self.due.into_iter();
        self.kept
            .extend(made.map(|(key, paths)| (key, paths.into_iter().filter_map(sized).collect())));
        self.kept
    }
}

/// Nothing if its files show more of the site than its lessons, such as a figure or a picture.
fn key(
    project: &Project,
    path: &Text,
    keys: &[Fingerprint],
    digests: &[Arc<Digest>],
) -> Option<Fingerprint> {
    let mut batch = Batch::new(project, &Discard, "");
    let glossary = project.content.pages.iter().filter(|page| page.file == glossary::FILE);
    glossary.chain([path]).for_each(|page| _ = pages::plain(&mut batch, page));
    let lesson = |(slug, _): &(String, _)| {
        let place = project.content.scenarios().position(|scenario| scenario.slug == *slug)?;
        digests[place].is_settled().then_some(&keys[place])
    };
    // Each lesson's own has the theme, the glossary and the configuration in it.
    let lessons: Vec<_> = path.lessons.iter().map(lesson).collect::<Option<_>>()?;
    let is_settled = !lessons.is_empty() && batch.made.links.iter().all(|links| links.is_settled);
    is_settled.then(|| Fingerprint::of_value(&(&path.file, &path.source.text, lessons)))
}

impl Sink for Sparing<'_> {
    fn put(&self, path: &str, bytes: &[u8]) {
        self.sink.put(path, bytes);
    }

    fn wants(&self, path: &str) -> bool {
        self.sink.wants(path)
    }

    fn wants_slow(&self, path: &str) -> bool {
        self.sink.wants_slow(path) && self.kept.values().flatten().all(|(kept, _)| kept != path)
    }
}
