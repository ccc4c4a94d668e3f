//! A step as one SVG that needs no page around it.

mod lines;
mod paint;
mod sheet;
mod typeset;

pub use paint::Paint;
pub use sheet::{Scheme, light_colours};

use super::Scene;
use super::Venue;
use super::changes;
use super::drawing::{Canvas, Drawing, fit, text_width, wrap};
use super::panel::Panel;
use crate::kafka;
use typeset::WIDTH;

const MARGIN: i32 = 24;
/// Half of the size that sites ask of a social card, so that diagrams keep their own scale.
const CARD: (i32, i32) = (720, 378);

impl Scene<'_> {
    /// Every panel of the step, under the scenario's title.
    pub fn picture(self, title: &str, paint: &Paint) -> String {
        let panels = self.panels(Venue::Page);
        let mut bands: Vec<Drawing> = panels.iter().map(typeset::panel).collect();
        bands.push(typeset::run_on(changes::LABEL, &changes::list(&self.changes())));
        let mut canvas = Canvas::default();
        let mut y = 12;
        for line in wrap(title, 20, WIDTH, 3) {
            y += 26;
            canvas.text("title", (MARGIN, y), line);
        }
        y += 24;
        canvas.text(
            "heading now",
            (MARGIN, y),
            fit(&self.heading(), 14, WIDTH - 120).unwrap_or_default(),
        );
        canvas.text("setting end", (MARGIN + WIDTH, y), self.trace.time(self.step.end()));
        y += 14;
        for band in bands {
            canvas.path("rule", format!("M0 {y}.5H{}", WIDTH + 2 * MARGIN));
            y = place(&mut canvas, band, y + 12, 1.0) + 14;
        }
        canvas.path("rule", format!("M0 {y}.5H{}", WIDTH + 2 * MARGIN));
        canvas.text(
            "small aside",
            (MARGIN, y + 20),
            format!("From a model of Apache Kafka {}", kafka::VERSION),
        );
        self.frame(canvas, (WIDTH + 2 * MARGIN, y + 32), title, paint)
    }

    /// The title over as much of the step's news as fits, for a link's preview.
    pub fn card(self, title: &str, site: &str, paint: &Paint) -> String {
        let mut canvas = Canvas::default();
        canvas.path("accent", format!("M0 0H{}v5H0z", CARD.0));
        let site = fit(site, 14, WIDTH / 2).unwrap_or_default();
        let room = WIDTH - text_width(&site, 14) - 32;
        canvas.text("heading", (MARGIN, CARD.1 - 18), site);
        canvas.text(
            "aside end",
            (MARGIN + WIDTH, CARD.1 - 18),
            fit(&self.heading(), 12, room).unwrap_or_default(),
        );
        let mut top = 16;
        for line in wrap(title, 26, WIDTH, 2) {
            top += 34;
            canvas.text("title large", (MARGIN, top), line);
        }
        let (top, bottom) = (top + 18, CARD.1 - 44);
        canvas.path("rule", format!("M{MARGIN} {bottom}.5h{WIDTH}"));

        let mut panels = self.panels(Venue::Embed);
        panels.sort_by_key(|panel| (!panel.is_leading, !panel.changed, !panel.is_tape()));
        let room = bottom - top - 10;
        let (mut bands, mut height) = (Vec::new(), -14);
        for band in panels.iter().map(typeset::panel) {
            if bands.is_empty() || height + 14 + band.height <= room + room / 4 {
                height += 14 + band.height;
                bands.push(band);
            }
        }
        let scale = (f64::from(room) / f64::from(height.max(1))).min(1.0);
        let mut y = top + (room - height).max(0) / 2;
        for band in bands {
            y = place(&mut canvas, band, y, scale) + (14.0 * scale) as i32;
        }
        self.frame(canvas, CARD, title, paint)
    }

    /// `Step 2 of 6 · Its title`.
    fn heading(self) -> String {
        let number = self.index() + 1;
        format!("Step {number} of {} · {}", self.run.steps.len(), self.step.title)
    }

    /// What the step's diagrams show, in words.
    pub fn description(self) -> String {
        Vec::from_iter(self.panels(Venue::Page).iter().map(Panel::description)).join(" ")
    }

    fn frame(
        self,
        content: Canvas,
        (width, height): (i32, i32),
        title: &str,
        paint: &Paint,
    ) -> String {
        let mut canvas = Canvas::default();
        canvas.path("backing", format!("M0 0H{width}V{height}H0z"));
        canvas.append(content);
        let title = format!("{title}. {}", self.heading());
        canvas.finish(width, height, &self.description()).document(&title, &mut paint.painter())
    }
}

/// Puts a band at `y`, centred, and returns where it ends.
fn place(canvas: &mut Canvas, band: Drawing, y: i32, scale: f64) -> i32 {
    let x = MARGIN + (f64::from(WIDTH) * (1.0 - scale) / 2.0) as i32;
    let end = y + (f64::from(band.height) * scale) as i32;
    canvas.insert_scaled(band, (x, y), scale);
    end
}
