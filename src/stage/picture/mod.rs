//! A step as one SVG that needs no page around it.

mod lines;
mod paint;
mod poster;
mod sheet;
mod typeset;

use super::drawing::{Canvas, Drawing, fit, text_width, wrap};
use super::{Room, Scene, Venue, changes};
pub use paint::Paint;
pub use poster::{Film, Size};
pub use sheet::{Scheme, light_colours};
use typeset::WIDTH;

const MARGIN: i32 = 24;
/// In the proportions that sites ask of a social card, and as wide as a picture with its margins.
const CARD: (i32, i32) = (720, 378);

/// How much of a step a picture has.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Lead,
    /// Also the panels that a page folds away.
    Everything,
}

impl Scene<'_> {
    /// The lead picture under the scenario's title.
    pub fn picture(self, title: &str, paint: &Paint) -> String {
        self.picture_of(Extent::Lead, title, paint)
    }

    pub fn picture_of(self, extent: Extent, title: &str, paint: &Paint) -> String {
        let (bands, description) = self.bands(extent);
        let mut canvas = Canvas::default();
        let mut y = 12;
        for line in wrap(title, 20, WIDTH, 3) {
            y += 26;
            canvas.text("title", (MARGIN, y), line);
        }
        y += 24;
        let heading = fit(&self.heading(), 14, WIDTH - 120).unwrap_or_default();
        canvas.text("heading now", (MARGIN, y), heading);
        canvas.text(
            "setting end",
            (MARGIN + WIDTH, y),
            self.trace.clock.show(self.trace.time(self.step.end())),
        );
        y += 14;
        for band in bands {
            canvas.path("rule", format!("M0 {y}.5H{}", WIDTH + 2 * MARGIN));
            let top = y + 14;
            y = top + band.height + 14;
            canvas.insert(band, (MARGIN, top));
        }
        canvas.path("rule", format!("M0 {y}.5H{}", WIDTH + 2 * MARGIN));
        let origin = format!("From a model of Apache Kafka {}", self.run.versions());
        canvas.text("small aside", (MARGIN, y + 20), origin);
        self.frame(canvas.finish(WIDTH + 2 * MARGIN, y + 32, &description), title, paint)
    }

    /// The drawings that stand beneath each other, and what they show in words.
    fn bands(self, extent: Extent) -> (Vec<Drawing>, String) {
        let mut bands = vec![Drawing::clone(&self.draw_lead(Room::WIDE))];
        let mut description = bands[0].description.clone();
        if extent == Extent::Everything {
            for panel in self.panels(Venue::Page) {
                description.extend([" ", &panel.description()]);
                bands.push(typeset::panel(&panel));
            }
            bands.push(typeset::run_on(changes::LABEL, &changes::list(&self.changes())));
        }
        (bands, description)
    }

    /// The lead picture alone, for a text that has just named the step.
    pub fn illustration(self, title: &str, paint: &Paint) -> String {
        let (lead, mut canvas) = (self.draw_lead(Room::WIDE), Canvas::default());
        let (height, description) = (lead.height + MARGIN, lead.description.clone());
        canvas.insert(Drawing::clone(&lead), (MARGIN, MARGIN / 2));
        self.frame(canvas.finish(WIDTH + 2 * MARGIN, height, &description), title, paint)
    }

    /// The title over the lead picture, for a link's preview.
    pub fn card(self, title: &str, site: &str, paint: &Paint) -> String {
        let mut canvas = Canvas::default();
        canvas.path("accent", format!("M0 0H{}v5H0z", CARD.0));
        let site = fit(site, 14, WIDTH / 2).unwrap_or_default();
        let heading = fit(&self.heading(), 12, WIDTH - text_width(&site, 14) - 32);
        canvas.text("heading", (MARGIN, CARD.1 - 13), site);
        canvas.text("aside end", (MARGIN + WIDTH, CARD.1 - 13), heading.unwrap_or_default());
        let mut top = 12;
        for line in wrap(title, 22, WIDTH, 2) {
            top += 28;
            canvas.text("title large", (MARGIN, top), line);
        }
        let (top, bottom) = (top + 16, CARD.1 - 35);
        canvas.path("rule", format!("M{MARGIN} {bottom}.5h{WIDTH}"));

        let (lead, room) = (self.draw_lead(Room::WIDE_EMBED), bottom - top - 8);
        let scale = (f64::from(room) / f64::from(lead.height.max(1))).min(1.0);
        let left = MARGIN + (f64::from(WIDTH) * (1.0 - scale) / 2.0) as i32;
        let (top, description) = (top + (room - lead.height).max(0) / 2, lead.description.clone());
        canvas.insert_scaled(Drawing::clone(&lead), (left, top), scale);
        self.frame(canvas.finish(CARD.0, CARD.1, &description), title, paint)
    }

    /// `Step 2 of 6 · Its title`.
    fn heading(self) -> String {
        let number = self.index() + 1;
        format!("Step {number} of {} · {}", self.run.steps.len(), self.step.title)
    }

    /// What the lead picture shows, in words.
    pub fn description(self) -> String {
        self.draw_lead(Room::WIDE).description.clone()
    }

    /// As a file, on a ground of its own.
    fn frame(self, content: Drawing, title: &str, paint: &Paint) -> String {
        let (width, height) = (content.width, content.height);
        let (mut canvas, description) = (Canvas::default(), content.description.clone());
        canvas.path("backing", format!("M0 0H{width}V{height}H0z"));
        canvas.insert(content, (0, 0));
        let title = format!("{title}. {}", self.heading());
        canvas.finish(width, height, &description).document(&title, &mut paint.painter())
    }
}
