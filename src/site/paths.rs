//! Paths, which are plain pages that list lessons, and where each walkthrough leads on to.

use serde::Serialize;

use super::address::encode;
use super::catalogue::{self, ScenarioEntry};
use super::config::Config;
use super::content::{Content, Scenario};
use super::files::stem;
use super::library;
use super::text::Text;
use crate::diagnostic::{Diagnostic, Diagnostics, Report};

#[derive(Serialize)]
pub struct PathEntry {
    title: String,
    description: Option<String>,
    address: String,
    /// The address of its first lesson.
    start: Option<String>,
    count: usize,
    minutes: usize,
}

/// A walkthrough's place in a path or, without one, in the catalogue.
#[derive(Serialize)]
pub struct Way {
    path: Option<PathEntry>,
    number: usize,
    previous: Option<ScenarioEntry>,
    next: Option<ScenarioEntry>,
}

fn paths(content: &Content) -> impl Iterator<Item = &Text> {
    content.pages.iter().filter(|page| page.is_path())
}

fn lessons<'a>(content: &'a Content, path: &Text) -> Vec<&'a Scenario> {
    path.lessons.iter().filter_map(|(slug, _)| content.scenario(slug).map(|it| &**it)).collect()
}

pub fn entry(content: &Content, path: &Text) -> PathEntry {
    let lessons = lessons(content, path);
    PathEntry {
        title: path.title(),
        description: path.description.clone(),
        address: encode(&path.address()),
        start: lessons.first().map(|first| encode(&first.address("scenarios", None))),
        count: lessons.len(),
        minutes: lessons.iter().map(|lesson| lesson.sketch.minutes).sum(),
    }
}

pub fn entries(content: &Content) -> Vec<PathEntry> {
    paths(content).map(|path| entry(content, path)).collect()
}

/// One for each path that has the scenario. The catalogue's comes last, unless a path goes the same way.
pub fn ways(content: &Content, scenario: &Scenario) -> Vec<Way> {
    let way = |path: Option<&Text>, all: Vec<&Scenario>| {
        let place = all.iter().position(|other| other.file == scenario.file)?;
        let (previous, next) =
            (place.checked_sub(1).map(|nth| all[nth]), all.get(place + 1).copied());
        let way = Way {
            path: path.map(|path| entry(content, path)),
            number: place + 1,
            previous: previous.map(catalogue::scenario),
            next: next.map(catalogue::scenario),
        };
        Some((next.map(|next| next.file.clone()), way))
    };
    let has_it = |path: &&Text| path.lessons.iter().any(|(slug, _)| *slug == scenario.slug);
    let mut ways = Vec::from_iter(
        paths(content).filter(has_it).filter_map(|path| way(Some(path), lessons(content, path))),
    );
    let onward = way(None, content.scenarios().map(|it| &**it).collect());
    ways.extend(onward.filter(|(next, _)| ways.iter().all(|(other, _)| other != next)));
    ways.into_iter().map(|(_, way)| way).collect()
}

/// Reports the lessons that the site does not have.
pub fn check(content: &Content, config: &Config, report: &mut Report) {
    for path in paths(content) {
        let mut found = Diagnostics::default();
        for (slug, span) in path.lessons.iter().filter(|(slug, _)| content.scenario(slug).is_none())
        {
            let own = content.scenarios().map(|scenario| scenario.slug.as_str());
            let known = own.chain(
                library::scenarios().map(|file| stem(file) as &str).filter(|_| config.library),
            );
            let error = Diagnostic::unknown(*span, "lesson", slug, known);
            found.push(match content.drafts.iter().find(|file| stem(file) == slug) {
                Some(file) => {
                    error.hint(format!("it is a draft; remove `draft = true` from {file}"))
                }
                None if slug.contains(['/', '.']) => {
                    error.hint(format!("a lesson goes by its slug alone: `{}`", stem(slug)))
                }
                None if library::scenarios().any(|file| stem(file) == slug) => {
                    error.hint(library::HINT)
                }
                None => error,
            });
        }
        report.append(Report::of(&path.source, found));
    }
}
