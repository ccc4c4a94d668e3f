//! A step as one SVG that needs no page around it.

mod paint;
mod typeset;

pub use paint::{Paint, Scheme, light_colours};

use super::markup::escape;
use super::panel::Panel;
use super::svg::{Svg, fit, text_width, wrap};
use super::{Scene, Venue, changes};
use crate::kafka;
use typeset::WIDTH;

const MARGIN: i32 = 24;
/// Half of the size that sites ask of a social card, so that diagrams keep their own scale.
const CARD: (i32, i32) = (720, 378);

/// A band of a picture: a panel, as SVG of this height.
struct Band {
    svg: Svg,
    height: i32,
}

impl Scene<'_> {
    /// Every panel of the step, under the scenario's title.
    pub fn picture(self, title: &str, paint: &Paint) -> String {
        let mut svg = Svg::default();
        let mut y = 12;
        for line in wrap(title, 20, WIDTH, 3) {
            y += 26;
            svg.text("title", (MARGIN, y), line);
        }
        y += 24;
        svg.text(
            "heading now",
            (MARGIN, y),
            fit(&self.heading(), 14, WIDTH - 120).unwrap_or_default(),
        );
        svg.text("setting end", (MARGIN + WIDTH, y), self.trace.time(self.step.end()));
        y += 14;
        let mut panels: Vec<String> = self.panels(Venue::Page).iter().map(Panel::render).collect();
        panels.push(changes::render(&self.changes()));
        for band in panels.iter().map(|html| typeset::band(html)) {
            svg.path("rule", format!("M0 {y}.5H{}", WIDTH + 2 * MARGIN));
            y = band.place(&mut svg, y + 12, 1.0) + 14;
        }
        svg.path("rule", format!("M0 {y}.5H{}", WIDTH + 2 * MARGIN));
        svg.text(
            "small aside",
            (MARGIN, y + 20),
            format!("From a model of Apache Kafka {}", kafka::VERSION),
        );
        self.frame(svg, (WIDTH + 2 * MARGIN, y + 32), title, paint)
    }

    /// The title over as much of the step's news as fits, for a link's preview.
    pub fn card(self, title: &str, site: &str, paint: &Paint) -> String {
        let mut svg = Svg::default();
        svg.raw(format!(r#"<path class="accent" d="M0 0H{}v5H0z"/>"#, CARD.0));
        let site = fit(site, 14, WIDTH / 2).unwrap_or_default();
        let room = WIDTH - text_width(&site, 14) - 32;
        svg.text("heading", (MARGIN, CARD.1 - 18), site);
        svg.text(
            "aside end",
            (MARGIN + WIDTH, CARD.1 - 18),
            fit(&self.heading(), 12, room).unwrap_or_default(),
        );
        let mut top = 16;
        for line in wrap(title, 26, WIDTH, 2) {
            top += 34;
            svg.text("title large", (MARGIN, top), line);
        }
        let (top, bottom) = (top + 18, CARD.1 - 44);
        svg.path("rule", format!("M{MARGIN} {bottom}.5h{WIDTH}"));

        let mut panels = self.panels(Venue::Embed);
        panels.sort_by_key(|panel| (!panel.is_leading, !panel.changed, !panel.is_tape));
        let room = bottom - top - 10;
        let (mut bands, mut height) = (Vec::new(), -14);
        for band in panels.iter().map(|panel| typeset::band(&panel.render())) {
            if bands.is_empty() || height + 14 + band.height <= room + room / 4 {
                height += 14 + band.height;
                bands.push(band);
            }
        }
        let scale = (f64::from(room) / f64::from(height.max(1))).min(1.0);
        let mut y = top + (room - height).max(0) / 2;
        for band in bands {
            y = band.place(&mut svg, y, scale) + (14.0 * scale) as i32;
        }
        self.frame(svg, CARD, title, paint)
    }

    /// `Step 2 of 6 · Its title`.
    fn heading(self) -> String {
        let number = self.run.steps.element_offset(self.step).unwrap_or_default() + 1;
        format!("Step {number} of {} · {}", self.run.steps.len(), self.step.title)
    }

    /// What the step's diagrams show, in words.
    pub fn description(self) -> String {
        let panels = self.panels(Venue::Page);
        let told: Vec<String> =
            panels.iter().map(|panel| typeset::describe(&panel.render())).collect();
        told.join(" ")
    }

    fn frame(
        self,
        content: Svg,
        (width, height): (i32, i32),
        title: &str,
        paint: &Paint,
    ) -> String {
        let name = escape(format!("{title}. {}", self.heading()));
        paint.apply(&format!(
            r#"<svg class="diagram picture" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img"><title>{name}</title><desc>{}</desc><path class="backing" d="M0 0H{width}V{height}H0z"/>{}</svg>"#,
            escape(self.description()),
            content.into_markup()
        ))
    }
}

impl Band {
    /// Puts it at `y`, centred, and returns where it ends.
    fn place(self, svg: &mut Svg, y: i32, scale: f64) -> i32 {
        let x = MARGIN + (f64::from(WIDTH) * (1.0 - scale) / 2.0) as i32;
        let place = format!(r#" transform="translate({x} {y}) scale({scale:.3})""#);
        svg.group("", &place, |svg| svg.raw(self.svg.into_markup()));
        y + (f64::from(self.height) * scale) as i32
    }
}
