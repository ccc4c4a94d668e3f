//! One band of the stage: a heading, then a drawing or some facts.

use std::fmt::Display;

use super::grid::Frame;
use super::markup::{element, escape, text};
use crate::kafka::Name;

#[derive(Default)]
pub struct Panel {
    label: &'static str,
    name: String,
    note: String,
    body: String,
    /// Whether the step touched what it shows.
    pub changed: bool,
    /// Whether another run shows something else in its place.
    pub differs: bool,
    /// Whether it draws offsets along a log.
    pub is_tape: bool,
    /// Whether its heading sits in the drawing's gutter, to save height.
    slim: bool,
    /// Whether it tells in a line or two how readers fared.
    is_brief: bool,
    /// Whether it carries the story wherever it appears.
    pub is_leading: bool,
}

impl Panel {
    pub fn new(label: &'static str) -> Panel {
        Panel { label, ..Panel::default() }
    }

    pub fn name(self, name: impl Display) -> Panel {
        Panel { name: text("b", "", name), ..self }
    }

    pub fn note(self, note: impl Display) -> Panel {
        self.note_html(escape(note))
    }

    pub fn note_html(self, note: String) -> Panel {
        Panel { note, ..self }
    }

    /// Says which cluster it is of, if the clusters have names.
    pub fn in_cluster(self, cluster: Option<&Name>) -> Panel {
        let name = cluster.map_or(self.name.clone(), |cluster| {
            format!("{} {}", text("span", "aside", format!("in {cluster}")), self.name)
        });
        Panel { name, slim: self.slim && cluster.is_none(), ..self }
    }

    pub fn slim(self) -> Panel {
        Panel { slim: true, ..self }
    }

    pub fn changed(self, changed: bool) -> Panel {
        Panel { changed, ..self }
    }

    /// Adds a drawing in both widths. The style sheet shows the one that fits.
    pub fn tape(self, draw: impl Fn(Frame) -> String) -> Panel {
        let [wide, narrow] = [Frame::WIDE, Frame::NARROW].map(draw);
        let drawings =
            [r#"<div class="wide">"#, &wide, r#"</div><div class="narrow">"#, &narrow, "</div>"]
                .concat();
        Panel { is_tape: true, ..self.html(drawings) }
    }

    pub fn html(self, html: String) -> Panel {
        Panel { body: if self.body.is_empty() { html } else { self.body + &html }, ..self }
    }

    /// Its place where height is short: what readers got, then the tapes, then the rest.
    pub fn rank(&self) -> u8 {
        if self.is_brief || self.is_leading {
            0
        } else if self.is_tape {
            1
        } else {
            2
        }
    }

    pub fn leading(self) -> Panel {
        Panel { is_leading: true, ..self }
    }

    pub fn brief(self) -> Panel {
        Panel { is_brief: true, ..self }
    }

    pub fn looks_like(&self, other: &Panel) -> bool {
        (self.label, &self.name, &self.note, &self.body)
            == (other.label, &other.name, &other.note, &other.body)
    }

    pub fn render(&self) -> String {
        let note =
            if self.note.is_empty() { String::new() } else { element("span", "note", &self.note) };
        let heading = element(
            "p",
            "pane-head",
            format!("{} {} {note}", text("span", "label", self.label), self.name),
        );
        let classes = [
            ("pane", true),
            ("slim", self.slim),
            ("changed", self.changed),
            ("differs", self.differs),
        ];
        let classes: Vec<&str> =
            classes.iter().filter(|(_, applies)| *applies).map(|(class, _)| *class).collect();
        ["<div class=\"", &classes.join(" "), "\">", &heading, &self.body, "</div>"].concat()
    }
}

/// A named value. `tone` is a class for the value.
pub fn fact(name: impl Display, value: impl Display, tone: &str) -> String {
    element("div", "", text("dt", "", name) + &text("dd", tone, value))
}

/// A named value that stands out if the step changed it.
pub fn changing_fact<T: PartialEq + Display>(
    name: &str,
    before: Option<T>,
    after: Option<T>,
) -> String {
    let tone = if before == after { "number" } else { "number now" };
    fact(name, after.map_or("none".to_owned(), |value| value.to_string()), tone)
}
