//! Writes drawings as SVG.

use std::fmt::{Arguments, Write};

use super::Point;
use super::glyph::Stroke;
use super::{Canvas, Drawing, Form, Glyph, Piece, Placement, Rect, Run, Shape};
use crate::stage::markup::{escape, push_escaped};

/// How elements come by their looks.
pub trait Styling {
    /// Writes the attributes that style an element inside those that are still open.
    fn open(&mut self, tag: &'static str, class: &str, out: &mut String);

    fn close(&mut self) {}

    /// Whether the innermost open element has been given this attribute.
    fn has_set(&self, _attribute: &str) -> bool {
        false
    }

    /// Pieces are named only where a script could move them.
    fn names_pieces(&self) -> bool;
}

/// Leaves the looks to a page's style sheets.
pub struct Classes;

impl Styling for Classes {
    fn open(&mut self, _: &'static str, class: &str, out: &mut String) {
        if !class.is_empty() {
            out.extend([" class=\"", class, "\""]);
        }
    }

    fn names_pieces(&self) -> bool {
        true
    }
}

impl Drawing {
    /// For a page.
    pub fn svg(&self) -> String {
        self.styled_svg(&mut Classes)
    }

    /// The same with a canvas's shapes in front of its own.
    pub fn svg_under(&self, front: Canvas) -> String {
        self.inline(&mut Classes, &front.shapes)
    }

    pub fn styled_svg(&self, styling: &mut dyn Styling) -> String {
        self.inline(styling, &[])
    }

    fn inline(&self, styling: &mut dyn Styling, front: &[Shape]) -> String {
        let mut writer = Writer::new(styling);
        writer.root("diagram", self);
        match &*self.description {
            "" => writer.out += r#" aria-hidden="true">"#,
            words => writer.write(format_args!(r#" role="img" aria-label="{}">"#, escape(words))),
        }
        writer.shapes(&self.shapes);
        writer.finish(front)
    }

    /// As a file of its own.
    pub fn document(&self, title: &str, styling: &mut dyn Styling) -> String {
        let mut writer = Writer::new(styling);
        writer.root("diagram picture", self);
        let (title, description) = (escape(title), escape(&self.description));
        writer
            .write(format_args!(r#" role="img"><title>{title}</title><desc>{description}</desc>"#));
        writer.finish(&self.shapes) + "\n"
    }
}

impl Glyph {
    /// By itself, to stand in a line of HTML.
    pub fn svg(self, tone: impl std::fmt::Display) -> String {
        let mut classes = Classes;
        let mut writer = Writer::new(&mut classes);
        writer.open("svg", &format!("glyph {tone}"));
        writer.out += r#" width="12" height="12" aria-hidden="true">"#;
        self.strokes().iter().for_each(|stroke| writer.stroke(stroke));
        writer.finish(&[])
    }
}

struct Writer<'a> {
    styling: &'a mut dyn Styling,
    out: String,
}

impl<'a> Writer<'a> {
    fn new(styling: &'a mut dyn Styling) -> Writer<'a> {
        Writer { styling, out: String::new() }
    }

    fn write(&mut self, markup: Arguments) {
        _ = self.out.write_fmt(markup);
    }

    /// Leaves the tag open for more attributes.
    fn open(&mut self, tag: &'static str, class: &str) {
        self.out.extend(["<", tag]);
        self.styling.open(tag, class, &mut self.out);
    }

    /// Ends the opening tag, and writes any content and the closing tag.
    fn close(&mut self, tag: &str, content: impl FnOnce(&mut Self)) {
        self.out.push('>');
        let start = self.out.len();
        content(self);
        if self.out.len() == start {
            self.out.insert(start - 1, '/');
        } else {
            self.out.extend(["</", tag, ">"]);
        }
        self.styling.close();
    }

    fn root(&mut self, class: &str, Drawing { width, height, .. }: &Drawing) {
        self.open("svg", class);
        self.write(format_args!(
            r#" width="{width}" height="{height}" viewBox="0 0 {width} {height}""#
        ));
    }

    fn finish(mut self, shapes: &[Shape]) -> String {
        self.shapes(shapes);
        self.styling.close();
        self.out + "</svg>"
    }

    fn shapes(&mut self, shapes: &[Shape]) {
        shapes.iter().for_each(|shape| self.shape(shape));
    }

    fn shape(&mut self, Shape { class, piece, form }: &Shape) {
        let tag = match form {
            Form::Box { .. } => "rect",
            Form::Circle { .. } => "circle",
            Form::Path(_) | Form::Route(_) => "path",
            Form::Group(Placement::Within(_), _) => "svg",
            Form::Text(..) => "text",
            Form::Glyph(..) | Form::Group(..) => "g",
        };
        self.open(tag, class);
        if let Some(piece) = piece.as_ref().filter(|_| self.styling.names_pieces()) {
            self.piece(piece);
        }
        self.geometry(form);
        self.close(tag, |writer| match form {
            Form::Box { .. } | Form::Circle { .. } | Form::Path(_) | Form::Route(_) => {}
            Form::Text(_, runs) => runs.iter().for_each(|run| writer.run(run)),
            Form::Glyph(_, glyph) => glyph.strokes().iter().for_each(|one| writer.stroke(one)),
            Form::Group(_, shapes) => writer.shapes(shapes),
        });
    }

    fn geometry(&mut self, form: &Form) {
        match form {
            Form::Box { area: Rect { x, y, width, height }, radius } => self.write(format_args!(
                r#" x="{x}.5" y="{y}.5" width="{}" height="{}" rx="{radius}""#,
                width - 1,
                height - 1
            )),
            Form::Circle { centre: (x, y), radius } => {
                self.write(format_args!(r#" cx="{x}" cy="{y}" r="{radius}""#))
            }
            Form::Path(path) => self.out.extend([" d=\"", path, "\""]),
            Form::Text((x, y), _) => self.write(format_args!(r#" x="{x}" y="{y}""#)),
            Form::Glyph((x, y), _) | Form::Group(Placement::Moved((x, y)), _) => {
                self.write(format_args!(r#" transform="translate({x} {y})""#))
            }
            Form::Group(Placement::Scaled((x, y), scale), _) => {
                self.write(format_args!(r#" transform="translate({x} {y}) scale({scale:.3})""#))
            }
            Form::Group(Placement::Within((x, y)), _) => {
                self.write(format_args!(r#" width="{x}" height="{y}""#))
            }
            Form::Group(Placement::InPlace, _) => {}
            Form::Route(points) => self.route(points),
        }
    }

    fn route(&mut self, points: &[Point]) {
        let [(x, y), .., (end_x, end_y)] = *points else { return };
        self.write(format_args!(r#" d="M{x}.5 {y}.5"#));
        for corner in points.windows(3) {
            let (x, y) = corner[1];
            let length = |(other_x, other_y): Point| (other_x - x).abs().max((other_y - y).abs());
            let radius = (length(corner[0]).min(length(corner[2])) / 2).min(6);
            let [(in_x, in_y), (out_x, out_y)] =
                [corner[0], corner[2]].map(|(other_x, other_y)| {
                    (x + radius * (other_x - x).signum(), y + radius * (other_y - y).signum())
                });
            self.write(format_args!("L{in_x}.5 {in_y}.5Q{x}.5 {y}.5 {out_x}.5 {out_y}.5"));
        }
        self.write(format_args!(r#"L{end_x}.5 {end_y}.5""#));
    }

    fn piece(&mut self, piece: &Piece) {
        match piece {
            Piece::Record(id) => self.write(format_args!(r#" data-record="{id}""#)),
            Piece::Flag(boundaries) => {
                let ids: Vec<String> = boundaries.iter().map(escape).collect();
                self.write(format_args!(r#" data-flag="{}""#, ids.join(" ")));
            }
        }
    }

    fn run(&mut self, run: &Run) {
        match run {
            Run::Plain(text) => push_escaped(&mut self.out, text),
            Run::Styled(class, text) => {
                self.open("tspan", class);
                self.close("tspan", |writer| push_escaped(&mut writer.out, text));
            }
        }
    }

    fn stroke(&mut self, stroke: &Stroke) {
        let class = match stroke {
            Stroke::Line(_) | Stroke::Ring(_) | Stroke::DashedRing(_) => "",
            Stroke::Thick(_) => "thick",
            Stroke::Solid(_) | Stroke::Disc(_) => "solid",
        };
        match stroke {
            Stroke::Line(path) | Stroke::Thick(path) | Stroke::Solid(path) => {
                self.open("path", class);
                self.out.extend([" d=\"", path, "\""]);
            }
            Stroke::Ring(radius) | Stroke::DashedRing(radius) | Stroke::Disc(radius) => {
                self.open("circle", class);
                self.write(format_args!(r#" cx="6" cy="6" r="{radius}""#));
            }
        }
        if matches!(stroke, Stroke::DashedRing(_)) && !self.styling.has_set("stroke-dasharray") {
            self.out += r#" stroke-dasharray="2.6 2.1""#;
        }
        self.out += "/>";
        self.styling.close();
    }
}
