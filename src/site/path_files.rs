//! One path's files: its page, its slides, its single-file copy and its book.

use rayon::prelude::*;
use tera::Context;

use super::address::encode;
use super::batch::{Batch, Discard};
use super::bundle::{self, Page};
use super::export::book;
use super::links::Linker;
use super::project::{Listed, Project};
use super::text::Text;
use super::{catalogue, glossary, pages, paths};
use crate::diagnostic::Report;
use crate::scenario::Lead;
use crate::walkthrough::{Passage, Slide, Walkthrough};

fn beside(path: &Text, name: &str) -> String {
    format!("{}/{name}", path.slug())
}

/// The addresses of its copy and its book.
fn downloads(path: &Text) -> [String; 2] {
    ["offline.html", "epub"].map(|ending| beside(path, &format!("{}.{ending}", path.slug())))
}

/// The addresses of those that take playing its lessons.
pub fn slow(project: &Project, path: &Text) -> Vec<String> {
    let downloads = downloads(path).into_iter().filter(|_| project.config.downloads);
    downloads.chain([beside(path, "slides.html")]).collect()
}

pub fn add(batch: &mut Batch, path: &Text) {
    let project = batch.project;
    batch.origin = path.source.name.as_str().into();
    let mut context = context(batch, path);
    batch.page("path.html", &path.address(), &mut context);
    batch
        .offer_slow(&beside(path, "slides.html"), || Ok(project.path_slides(path, None, "")?.html));
    if project.config.downloads {
        let [copy, book] = downloads(path);
        batch.offer_slow(&copy, || project.path_copy(path, None));
        batch.offer_slow(&book, || book::write(project, book::Contents::Path(path), None));
    }
}

/// What its page is rendered from.
pub fn context(batch: &mut Batch, path: &Text) -> Context {
    let (project, mut context) = (batch.project, pages::plain(batch, path));
    let lessons =
        project.lessons(path).into_iter().map(|listed| catalogue::scenario(listed.scenario));
    context.insert("lessons", &Vec::from_iter(lessons));
    context.insert("path", &paths::entry(&project.content, path));
    context.insert("slug", path.slug());
    context.insert(
        "downloads",
        &project.config.downloads.then(|| downloads(path).map(|it| encode(&it))),
    );
    context
}

impl Project {
    pub fn path_slides(&self, path: &Text, show: Option<Lead>, copy: &str) -> Result<Page, Report> {
        let address = beside(path, "slides.html");
        let lesson = |Listed { scenario, .. }: &Listed| {
            let mut linker = Linker::new(self, &scenario.source, &scenario.file, &address);
            let slides = Walkthrough::sketch(scenario.source.clone())?
                .showing(show)
                .slides(0, &mut linker)
                .into_iter();
            Ok(Vec::from_iter(slides.map(|slide| slide.within(&scenario.slug))))
        };
        let lessons =
            self.lessons(path).par_iter().map(lesson).collect::<Result<Vec<_>, Report>>()?;
        let mut linker = Linker::new(self, &path.source, &path.file, &address);
        let opening = Passage::plain(&path.opening()).without_anchors().html(&mut linker);
        let title =
            Slide::title(path.description.as_deref().unwrap_or_default(), &path.title(), opening);
        let mut context = Context::new();
        context.insert("title", &path.title());
        context.insert("copy", copy);
        context.insert(
            "slides",
            &Vec::from_iter([title].into_iter().chain(lessons.into_iter().flatten())),
        );
        Ok(Page { html: self.render("slides.html", &address, &mut context)?, path: address })
    }

    /// Its page, its slides, its lessons and the glossary in one file.
    pub fn path_copy(&self, path: &Text, show: Option<Lead>) -> Result<String, Report> {
        let mut batch = Batch::new(self, &Discard, "");
        let mut own = vec![("path.html", path.address(), context(&mut batch, path))];
        let glossary = self.content.pages.iter().find(|page| page.file == glossary::FILE);
        own.extend(
            glossary.map(|page| ("page.html", page.address(), pages::plain(&mut batch, page))),
        );
        let mut all = self.copy_pages(own, "path")?;
        all.push(self.path_slides(path, show, "path")?);
        let lessons = self.lessons(path);
        let lessons = lessons.par_iter().map(|listed| {
            self.walkthrough_pages(
                *listed,
                &listed.scenario.play_everywhere()?.showing(show),
                "path",
            )
        });
        all.extend(lessons.collect::<Result<Vec<_>, _>>()?.into_iter().flatten());
        bundle::join(self, &all, None)
    }
}
