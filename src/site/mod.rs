//! Sources become pages, and pages an output folder. Nothing here knows about Kafka.
//!
//! A build makes two passes, so that its memory does not grow with the site. The first sketches
//! each scenario for the catalogue. The second plays each in full, hands on its files and drops it.

mod address;
mod batch;
mod borrowing;
mod bundle;
mod cache;
mod catalogue;
mod comparing;
mod config;
mod content;
mod export;
mod figure;
mod files;
mod fingerprint;
mod glossary;
mod highlight;
mod library;
mod links;
mod options;
mod output;
mod pages;
mod path_cache;
mod path_files;
mod paths;
mod plan;
mod playground;
mod preview;
mod progress;
mod project;
mod properties;
mod publish;
mod raster;
mod raw_html;
mod recordings;
mod scenario_files;
mod search;
mod sharing;
mod terms;
mod text;
mod theme;
mod upgrading;
mod wayfinding;

use std::path::{Path, PathBuf};

use crate::diagnostic::{Report, Severity};
use crate::kafka::Release;
use batch::{Discard, Sink};
use cache::Cache;
use content::Earlier;
pub use content::{is_module_name, scenario_files};
pub use export::{Export, Format, export};
pub use files::{create, inside, is_litter, read_source, save};
pub use library::LIBRARY;
pub use options::BuildOptions;
use output::Staging;
use path_cache::Sparing;
pub use preview::Preview;
pub use progress::Progress;
use project::Project;
pub use recordings::recording_path;
pub use theme::built_in;

/// What a successful build or check found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Summary {
    /// How many scenarios were built.
    pub scenarios: usize,
    /// How many of them agree with a recording of real Kafka.
    pub checked: usize,
    /// The releases that they are written for, such as `4.3.1`.
    pub versions: String,
    /// How many files it comes to.
    pub files: usize,
    /// The folder that a build writes them to.
    pub out: PathBuf,
    /// What deserves a look but stops nothing.
    pub warnings: Report,
}

/// Runs every scenario of the site in this folder and writes its pages.
///
/// Nothing is written unless every check passes.
pub fn build(site: &Path, options: &BuildOptions) -> Result<Summary, Report> {
    build_showing(site, options, &())
}

pub fn build_showing(
    site: &Path,
    options: &BuildOptions,
    progress: &dyn Progress,
) -> Result<Summary, Report> {
    // A file has no room for the staging folder, which would hide the real mistake.
    if site.is_file() {
        return check_showing(site, options, progress);
    }
    let staging = Staging::open(site, &out_folder(site, options))?;
    let earlier = staging.cache().and_then(|bytes| Cache::read(&bytes)).unwrap_or_default();
    let (plan, cache, summary) = prepare(site, options, earlier, &staging, progress)?;
    staging.commit(&plan, &cache.render())?;
    Ok(summary)
}

/// Makes the checks that [`build`] makes, and writes nothing.
pub fn check(site: &Path) -> Result<Summary, Report> {
    check_showing(site, &BuildOptions::default(), &())
}

pub fn check_showing(
    site: &Path,
    options: &BuildOptions,
    progress: &dyn Progress,
) -> Result<Summary, Report> {
    Ok(prepare(site, options, Cache::default(), &Discard, progress)?.2)
}

fn out_folder(site: &Path, options: &BuildOptions) -> PathBuf {
    options.out.clone().unwrap_or_else(|| files::inside(site, "public"))
}

fn prepare(
    site: &Path,
    options: &BuildOptions,
    mut earlier: Cache,
    sink: &dyn Sink,
    progress: &dyn Progress,
) -> Result<(plan::Plan, Cache, Summary), Report> {
    let mut report = Report::default();
    let known = Earlier { sketches: Some(&earlier.sketches), ..Earlier::default() };
    let project = Project::load(site, options, &known, progress, &mut report);
    let (keys, paths) = (cache::keys(&project), std::mem::take(&mut earlier.paths));
    let mut kept = earlier.into_digests(&project, &keys, sink);
    if options.require_checked {
        // Why a mark is missing is not kept.
        kept.iter_mut()
            .for_each(|it| _ = it.take_if(|it| it.runs.iter().any(|run| run.model_only.is_some())));
    }
    let digests = project.digests(kept, sink, progress);
    let sparing = Sparing::new(&project, (&keys, &digests), paths, sink);
    let plan = project.finish(&digests, &sparing, &mut report);
    if options.require_checked {
        digests.iter().for_each(|digest| report.append(digest.unchecked.clone()));
        report.tidy();
    }
    if options.deny_warnings && !report.is_empty() && !report.has_errors() {
        let hint = "mend those above, or leave out `--deny-warnings`";
        report.add(Severity::Error, "warnings are denied", hint);
    }
    if report.has_errors() {
        return Err(report);
    }
    let summary = Summary {
        scenarios: digests.len(),
        checked: project.content.scenarios().filter(|scenario| scenario.sketch.checked).count(),
        versions: Release::versions(
            project.content.scenarios().map(|scenario| scenario.sketch.release),
        ),
        files: plan.paths().count(),
        out: out_folder(site, options),
        warnings: report,
    };
    let cache = Cache::of(&project, keys, &digests, sparing.into_files(&plan));
    Ok((plan, cache, summary))
}
