//! What a build leaves for the next, so that a scenario that has not changed is not played again.
//!
//! Each entry lies under a fingerprint of all that it was made from, and the whole under one of its
//! own bytes and of the program. Whatever does not match is simply not found.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::batch::{Digest, Sink};
use super::content::{Scenario, Sketches};
use super::fingerprint::Fingerprint;
use super::path_cache::PathFiles;
use super::project::{Listed, Project};
use super::{catalogue, glossary, library, paths};

#[derive(Default, Serialize, Deserialize)]
pub struct Cache {
    pub sketches: Sketches,
    digests: BTreeMap<Fingerprint, Arc<Digest>>,
    pub paths: PathFiles,
}

fn seal(body: &[u8]) -> Fingerprint {
    Fingerprint::of([env!("STEPMARK_SOURCES").as_bytes(), body])
}

impl Cache {
    /// `keys` and `digests` are in the order of the catalogue.
    pub fn of(
        project: &Project,
        keys: Vec<Fingerprint>,
        digests: &[Arc<Digest>],
        paths: PathFiles,
    ) -> Cache {
        let playable = project.content.scenarios().filter(|it| it.sketch.is_whole());
        let all = keys.into_iter().zip(digests.iter().cloned());
        Cache {
            paths,
            sketches: playable.map(|it| (it.fingerprint.clone(), it.sketch.clone())).collect(),
            // A warning has to be given again, and is not kept.
            digests: all.filter(|(_, it)| it.is_settled() && it.made.report.is_empty()).collect(),
        }
    }

    pub fn read(bytes: &[u8]) -> Option<Cache> {
        let (first, body) = bytes.split_at(memchr::memchr(b'\n', bytes)?);
        (first == seal(body).as_bytes()).then(|| serde_json::from_slice(body).ok())?
    }

    pub fn render(&self) -> Vec<u8> {
        let mut body = b"\n".to_vec();
        serde_json::to_writer(&mut body, self).expect("its keys are text");
        [seal(&body).as_bytes(), &body].concat()
    }

    /// For each scenario its digest, if that still holds and the sink still has all its files.
    pub fn into_digests(
        mut self,
        project: &Project,
        keys: &[Fingerprint],
        sink: &dyn Sink,
    ) -> Vec<Option<Digest>> {
        let take = |(key, scenario): (_, &Arc<Scenario>)| {
            let mut digest = Arc::into_inner(self.digests.remove(key)?)?;
            digest.made.trace_to(&scenario.source);
            Some(digest)
        };
        let kept = Vec::from_iter(keys.iter().zip(project.content.scenarios()).map(take));
        let is_there =
            |digest: &Digest| digest.made.files.iter().all(|it| sink.has(&it.path, it.bytes));
        kept.into_par_iter().map(|digest| digest.filter(is_there)).collect()
    }
}

/// For each scenario, of all that its files are made from.
pub fn keys(project: &Project) -> Vec<Fingerprint> {
    let (surroundings, content) = (surroundings(project), &project.content);
    let key = |Listed { scenario, module, position }: &Listed| {
        let own = &content.modules[*module];
        Fingerprint::of_value(&(
            &surroundings,
            (&scenario.file, library::is_source(&scenario.source)),
            (&scenario.fingerprint, scenario.recordings.elsewhere()),
            (module, own.title(), catalogue::neighbours(own, *position)),
            paths::ways(content, scenario),
        ))
    };
    Vec::from_iter(project.listed()).par_iter().map(key).collect()
}

/// What every scenario's files can show of the rest of the site.
fn surroundings(project: &Project) -> Fingerprint {
    let Project { config, content, theme, addresses, .. } = project;
    let assets = theme.files.iter().flat_map(|(path, asset)| [path.as_bytes(), &asset.bytes]);
    let glossary = content.pages.iter().find(|page| page.file == glossary::FILE);
    // The built-in templates show only neighbours. A site's own can show anything.
    let catalogue = (!theme.own_templates.is_empty())
        .then(|| (catalogue::modules(content), paths::entries(content)));
    Fingerprint::of_value(&(
        (config, &config.colours, &theme.own_templates, Fingerprint::of(assets)),
        (addresses, &content.drafts, catalogue::pages(content), catalogue),
        Vec::from_iter(content.scenarios().map(|scenario| &scenario.meta.aliases)),
        (glossary.map(|page| &page.source.text), content.has_other_releases()),
    ))
}
