//! One scenario's files: pages, embeds, its trace, pictures and its single-file copy.

use std::sync::OnceLock;

use tera::Context;

use super::address::encode;
use super::batch::{Batch, Digest, Sink};
use super::bundle::{self, Page};
use super::content::Scenario;
use super::links::Linker;
use super::project::{Listed, Project};
use super::sharing::{Snippet, full_title};
use super::{catalogue, playground, raster, search, wayfinding};
use crate::diagnostic::Report;
use crate::stage::{Paint, Scheme};
use crate::walkthrough::Walkthrough;

/// Draws a site's pictures, and reads its style sheets only once one is wanted.
pub struct Pictures<'a> {
    project: &'a Project,
    paint: OnceLock<Paint<'a>>,
}

impl<'a> Pictures<'a> {
    pub fn new(project: &'a Project) -> Pictures<'a> {
        Pictures { project, paint: OnceLock::new() }
    }

    pub fn paint(&self) -> &Paint<'a> {
        self.paint.get_or_init(|| self.project.theme.paint(Scheme::Light))
    }
}

fn copy_path(scenario: &Scenario) -> String {
    // A slug could be `index`.
    scenario.path(None, &format!("{}.offline.html", scenario.slug))
}

impl Project {
    pub fn digest(&self, listed: Listed, pictures: &Pictures, sink: &dyn Sink) -> Digest {
        let scenario = listed.scenario;
        let mut batch = Batch::new(self, sink, &scenario.source.name);
        let Some(walkthrough) = batch.made.report.keep(scenario.play()) else {
            return Digest { made: batch.made, ..Digest::default() };
        };
        batch.made.report.append(walkthrough.report.clone());
        let mut linker = Linker::new(self, &scenario.source, &scenario.file, "");
        let mut contexts = Vec::new();
        for (index, run) in walkthrough.scenario.runs.iter().enumerate() {
            let [page, embed] =
                ["scenarios", "embed"].map(|section| scenario.address(section, run.variant_id()));
            let mut context = self.page_context(listed, &walkthrough, index, &mut linker);
            batch.page("scenario.html", &page, &mut context);
            contexts.push((page, context.clone()));

            linker.page.clone_from(&embed);
            let wants_panels = !self.theme.own_templates.is_empty();
            context.insert("scenario", &walkthrough.embed(index, wants_panels, &mut linker));
            batch.page("embed.html", &embed, &mut context);
            self.add_for_other_sites(&mut batch, scenario, &walkthrough, index, pictures);
        }
        batch.made.links.push(linker.finish(&mut batch.made.report));
        let trace = walkthrough.trace_json();
        batch.add(&scenario.path(None, "trace.json"), &trace);
        if self.config.downloads {
            batch.offer(&copy_path(scenario), || {
                bundle::join(self, &self.copy_pages(contexts, "scenario")?, None)
            });
        }
        if self.config.playground {
            playground::add_source(&mut batch, scenario, &walkthrough);
        }
        wayfinding::add_redirects(&mut batch, scenario, &walkthrough, &trace);
        let terms = walkthrough.terms();
        Digest {
            made: batch.made,
            unchecked: walkthrough.unchecked(),
            runs: catalogue::runs(scenario, &walkthrough),
            search: search::scenario(scenario, walkthrough.excerpts(&terms)),
            terms,
        }
    }

    /// What the page of one run is rendered from.
    pub fn page_context(
        &self,
        listed: Listed,
        walkthrough: &Walkthrough,
        index: usize,
        linker: &mut Linker,
    ) -> Context {
        let Listed { scenario, module, position } = listed;
        let variant = walkthrough.scenario.runs[index].variant_id();
        let beside = |is_there: bool, name| is_there.then(|| encode(&scenario.path(variant, name)));
        linker.page = scenario.address("scenarios", variant);
        let mut context = Context::new();
        context.insert("slug", &scenario.slug);
        context.insert("position", &position);
        context.insert("draft", &scenario.meta.draft);
        context.insert_value("module", self.modules[module].clone());
        context.insert("page_address", &encode(&linker.page));
        context.insert("embed_address", &encode(&scenario.address("embed", variant)));
        context
            .insert("copy_address", &self.config.downloads.then(|| encode(&copy_path(scenario))));
        context.insert("card_address", &beside(self.config.social_cards, "card.png"));
        context.insert("oembed_address", &beside(self.config.base_url.is_some(), "oembed.json"));
        let variant_query =
            variant.map(|id| format!("&variant={}", encode(id))).unwrap_or_default();
        let playground =
            format!("playground/index.html?scenario={}{variant_query}", encode(&scenario.slug));
        context.insert("playground_address", &self.config.playground.then_some(playground));
        context.insert("snippet", &Snippet::new(&self.config, scenario, walkthrough, index));
        context.insert("scenario", &walkthrough.page(index, linker));
        context
    }

    /// Walkthroughs as they stand in a single-file copy of the `scenario` or the `site`.
    pub fn copy_pages(
        &self,
        contexts: Vec<(String, Context)>,
        copy: &str,
    ) -> Result<Vec<Page>, Report> {
        let page = |(path, mut context): (String, Context)| {
            context.insert("copy", copy);
            context.insert("playground_address", "");
            Ok(Page { html: self.render("scenario.html", &path, &mut context)?, path })
        };
        contexts.into_iter().map(page).collect()
    }

    fn add_for_other_sites(
        &self,
        batch: &mut Batch,
        scenario: &Scenario,
        walkthrough: &Walkthrough,
        index: usize,
        pictures: &Pictures,
    ) {
        let (run, config) = (&walkthrough.scenario.runs[index], &self.config);
        let (title, path) =
            (walkthrough.title_of(run), |name: &str| scenario.path(run.variant_id(), name));
        let scene = |step| walkthrough.scene(index, step);
        if config.social_cards {
            let card = || scene(run.key_step()).card(title, &config.title, pictures.paint());
            // Only an author's words can have such letters, and most files have none.
            if !raster::missing_letters(&format!("{}{}", config.title, scenario.source.text))
                .is_empty()
            {
                let remedy =
                    "to do without social cards, put `social-cards = false` in stepmark.toml";
                batch.made.report.append(raster::check_letters(&card(), &scenario.source, remedy));
            }
            batch.offer(&path("card.png"), || raster::png(&card(), raster::CARD.0));
        }
        if config.base_url.is_some() {
            let card = config.url(&path("card.png")).filter(|_| config.social_cards);
            batch.offer(&path("oembed.json"), || {
                let title = full_title(walkthrough, run);
                Ok(Snippet::new(config, scenario, walkthrough, index).oembed(config, &title, card))
            });
        }
        for (nth, step) in run.steps.iter().enumerate().filter(|_| config.downloads) {
            batch.offer(&path(&format!("{}.svg", step.id)), || {
                Ok(scene(nth).picture(title, pictures.paint()))
            });
        }
    }
}
