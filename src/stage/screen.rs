//! A step as a page shows it: one picture, who knows what, and the panels folded under a line.

use serde::Serialize;
use strum::IntoEnumIterator;

use super::markup::{element, escape};
use super::panel::{Panel, html, summary};
use super::{Scene, Venue, changes, telling};
use crate::kafka::words;
use crate::scenario::Lead;

/// One of a step's three pictures, in both of a venue's rooms.
#[derive(Clone, Serialize)]
pub struct Picture {
    name: Lead,
    /// What it shows, in words.
    description: String,
    wide_html: String,
    narrow_html: String,
}

/// What a template gets of a step's stage.
#[derive(Serialize)]
pub struct Screen {
    /// The picture that shows first.
    lead: Lead,
    callout: String,
    pictures: Vec<Picture>,
    /// Has only the lead of the pictures.
    stage_html: String,
    /// Every panel, and no picture.
    state_html: String,
}

/// What stands beneath the picture, as HTML.
struct Panes {
    context: String,
    knows: String,
    changes: String,
    panels: String,
    /// Says what the changes and panels hold.
    summary: String,
    /// Whether the picture stands alone.
    is_basic: bool,
}

impl Scene<'_> {
    pub fn screen(self, venue: Venue) -> Screen {
        let (lead, callout, pictures) = (self.lead(), self.callout().text, self.pictures(venue));
        let leading = pictures.iter().filter(|picture| picture.name == lead);
        let leading: String = leading.map(|picture| picture.html(lead, venue)).collect();
        let (stage_html, state_html) = match venue {
            Venue::Page => {
                let panes = self.panes(&self.panels(venue));
                (panes.under(lead, &leading), panes.panels + &panes.changes + &panes.knows)
            }
            Venue::Embed => (leading, String::new()),
        };
        Screen { lead, callout, pictures, stage_html, state_html }
    }

    /// A page's stage with all three pictures, and a mark on each panel that `other` does not have.
    pub fn render_against(self, other: Option<Scene>) -> String {
        let mut panels = self.panels(Venue::Page);
        if let Some(others) = other.map(|other| other.panels(Venue::Page)) {
            for panel in &mut panels {
                panel.differs = !others.iter().any(|other| panel.looks_like(other));
            }
        }
        let (lead, pictures) = (self.lead(), self.pictures(Venue::Page));
        let pictures: String = pictures.iter().map(|one| one.html(lead, Venue::Page)).collect();
        self.panes(&panels).under(lead, &pictures)
    }

    /// As a page has it.
    pub fn lead_picture(self) -> Picture {
        self.picture_named(self.lead(), Venue::Page)
    }

    /// Who knows what, as HTML. It has words that a newcomer has not met.
    pub fn knows(self) -> String {
        if self.run.is_basic { String::new() } else { html::viewpoints(&telling::who_knows(self)) }
    }

    fn pictures(self, venue: Venue) -> Vec<Picture> {
        let is_offered = |name: &Lead| !self.run.is_basic || *name == self.lead();
        Lead::iter().filter(is_offered).map(|name| self.picture_named(name, venue)).collect()
    }

    fn picture_named(self, name: Lead, venue: Venue) -> Picture {
        let [wide, narrow] = venue.rooms().map(|room| self.draw(name, room));
        let (wide_html, narrow_html) = (wide.svg(), narrow.svg());
        Picture { name, description: wide.description.clone(), wide_html, narrow_html }
    }

    fn panes(self, panels: &[Panel]) -> Panes {
        let changes = self.changes();
        Panes {
            context: summary::context(panels).html(),
            knows: self.knows(),
            is_basic: self.run.is_basic,
            changes: html::changes(changes::LABEL, &changes::list(&changes)),
            panels: panels.iter().map(Panel::html).collect(),
            summary: summary::contents(changes.len(), panels).html(),
        }
    }
}

impl Screen {
    /// An embed has its `state_html` only on request, since Stepmark's own template shows none.
    pub fn add_embed_panels(&mut self, scene: Scene) {
        self.state_html = scene.panels(Venue::Embed).iter().map(Panel::html).collect();
    }
}

impl Picture {
    fn html(&self, lead: Lead, venue: Venue) -> String {
        let Picture { name, description, wide_html, narrow_html } = self;
        // For paper and pages without scripts. A screen reader has the picture's own label.
        let words = match venue == Venue::Page && *name == lead {
            true => {
                format!(r#"<p class="in-words" aria-hidden="true">{}</p>"#, escape(description))
            }
            false => String::new(),
        };
        format!(
            r#"<div data-picture="{name}" {}>{}{}{words}</div>"#,
            if *name == lead { r#"class="leading""# } else { r#"hidden="""# },
            element("div", "wide", wide_html),
            element("div", "narrow", narrow_html),
        )
    }
}

impl Panes {
    fn under(&self, lead: Lead, pictures: &str) -> String {
        let Panes { context, knows, changes, panels, summary, is_basic } = self;
        if *is_basic {
            return element("div", "pictures bare", pictures);
        }
        let head =
            element("div", "pictures-head", switch(lead) + &element("p", "context", context));
        let summary = format!("<summary><b>Everything else</b> <span>{summary}</span></summary>");
        element("div", "pictures", head + pictures)
            + knows
            + &element("details", "folded", summary + changes + panels)
    }
}

fn switch(lead: Lead) -> String {
    let button = |name: Lead| {
        format!(
            r#"<button type="button" data-show="{name}" aria-pressed="{}">{}</button>"#,
            name == lead,
            words::capitalise(&name.to_string())
        )
    };
    let buttons = Vec::from_iter(Lead::iter().map(button)).join(" ");
    format!(r#"<div class="switch if-scripted" role="group" aria-label="Picture">{buttons}</div>"#)
}
