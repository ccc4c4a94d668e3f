//! A step of some scenario, shown on another page.

use serde::Serialize;

use super::address::{encode, root_of};
use super::content::Scenario;
use super::project::Project;
use crate::diagnostic::{Diagnostic, Span};
use crate::scenario::{Lead, Run};
use crate::stage::{Scene, Venue, legend, markup};
use crate::walkthrough::Walkthrough;

pub struct Figure<'a> {
    scenario: &'a Scenario,
    walkthrough: Walkthrough,
    run: usize,
    step: usize,
    /// The way to it from that page.
    pub address: String,
}

#[derive(Serialize)]
pub struct PictureView {
    wide_html: String,
    narrow_html: String,
}

/// The slug that a line of a `figure` or `compare` block starts with.
pub fn slug_in(line: &str) -> &str {
    Reference::read(line).slug
}

/// What `SLUG/VARIANT#STEP show=PICTURE` says. Only the slug is needed.
struct Reference<'a> {
    slug: &'a str,
    variant: Option<&'a str>,
    step: Option<&'a str>,
    show: Option<&'a str>,
}

impl<'a> Reference<'a> {
    fn read(text: &'a str) -> Reference<'a> {
        let split = |text: &'a str, mark| match text.split_once(mark) {
            Some((before, after)) => (before.trim(), Some(after.trim())),
            None => (text.trim(), None),
        };
        let (text, show) = split(text, "show=");
        let (text, step) = split(text, "#");
        let (slug, variant) = split(text, "/");
        Reference { slug, variant, step, show }
    }
}

impl<'a> Figure<'a> {
    /// Gives none for a scenario that cannot be played, which reports that itself.
    pub fn find(
        project: &'a Project,
        (text, span): (&str, Span),
        page: &str,
    ) -> Result<Option<Figure<'a>>, Diagnostic> {
        let Reference { slug, variant, step, show } = Reference::read(text);
        let show = show.map(|name| Lead::read(name, span)).transpose()?;
        let scenarios = || project.content.scenarios();
        let known = scenarios().map(|scenario| scenario.slug.as_str()).chain(legend::NAMES);
        let scenario = scenarios().find(|scenario| scenario.slug == slug);
        let scenario = scenario.ok_or_else(|| Diagnostic::unknown(span, "figure", slug, known))?;
        let play = if variant.is_some() { Walkthrough::play } else { Walkthrough::sketch };
        let Ok(walkthrough) = play(scenario.source.clone()) else { return Ok(None) };

        let runs = &walkthrough.scenario.runs;
        let run = runs.iter().position(|run| run.variant_id() == variant).ok_or_else(|| {
            let known = runs.iter().filter_map(Run::variant_id);
            Diagnostic::unknown(span, "variant", variant.unwrap_or_default(), known)
        })?;
        let steps = &runs[run].steps;
        let step = runs[run].find_step(step).ok_or_else(|| {
            let known = steps.iter().map(|step| &step.id);
            Diagnostic::unknown(span, "step", step.unwrap_or_default(), known)
        })?;
        let address = format!("{}#{}", scenario.address("scenarios", variant), steps[step].id);
        let address = root_of(page) + &encode(&address);
        Ok(Some(Figure { scenario, walkthrough: walkthrough.showing(show), run, step, address }))
    }

    pub fn run(&self) -> (&Walkthrough, usize) {
        (&self.walkthrough, self.run)
    }

    pub fn scene(&self) -> Scene<'_> {
        self.walkthrough.scene(self.run, self.step)
    }

    /// The scenario's, also for a variant.
    pub fn title(&self) -> &str {
        &self.scenario.meta.title
    }

    pub fn picture(&self) -> PictureView {
        let [wide_html, narrow_html] =
            Venue::Page.rooms().map(|room| self.scene().draw_lead(room).svg());
        PictureView { wide_html, narrow_html }
    }

    /// As it stands in prose.
    pub fn html(&self) -> String {
        let PictureView { wide_html, narrow_html } = self.picture();
        let widths = markup::element("div", "wide", wide_html)
            + &markup::element("div", "narrow", narrow_html);
        let state = markup::element("div", "state", markup::element("div", "pane", widths));
        let (address, title) = (markup::escape(&self.address), markup::escape(self.title()));
        let caption = format!("<figcaption>From <a href=\"{address}\">{title}</a></figcaption>");
        format!("<figure>{state}{caption}</figure>\n")
    }
}
