//! The two runs of a `compare` block, shown in some page's prose.

use tera::Context;

use super::address::root_of;
use super::figure::{self, Figure};
use super::project::Project;
use crate::diagnostic::{Diagnostic, Span};
use crate::stage::markup::escape;
use crate::walkthrough::Comparison;

const USAGE: &str = "a `compare` block has two lines, each `SLUG` or `SLUG/VARIANT`";

/// Gives none if a scenario cannot be played, which reports that itself.
pub fn find<'a>(
    project: &'a Project,
    (text, span): (&str, Span),
    page: &str,
) -> Result<Option<[Figure<'a>; 2]>, Diagnostic> {
    let lines = Vec::from_iter(text.lines().map(str::trim).filter(|line| !line.is_empty()));
    // A block of this name can also be meant for another tool.
    if lines.iter().all(|line| project.content.scenario(figure::slug_in(line)).is_none()) {
        return Err(Diagnostic::warning(
            span,
            "this block is shown as code, as it names no scenario",
        )
        .hint(USAGE));
    }
    let [left, right] = lines[..] else {
        return Err(Diagnostic::error(span, "this block does not name two runs").hint(USAGE));
    };
    if let Some(slug) = [left, right]
        .map(figure::slug_in)
        .into_iter()
        .find(|slug| project.content.scenario(slug).is_none())
    {
        return Err(Diagnostic::unknown(
            span,
            "scenario",
            slug,
            project.content.scenarios().map(|it| &it.slug),
        ));
    }
    if left == right {
        return Err(Diagnostic::error(span, "this block names one run twice").hint(USAGE));
    }
    let [left, right] = [left, right].map(|line| Figure::find(project, (line, span), page));
    Ok(left?.zip(right?).map(<[_; 2]>::from))
}

/// It brings its own style sheet and script, so that any template can show it.
pub fn html(project: &Project, both: &[Figure; 2], page: &str) -> String {
    let links = both.each_ref().map(|figure| {
        let (walkthrough, run) = figure.run();
        let title = walkthrough.title_of(&walkthrough.scenario.runs[run]);
        format!("<a href=\"{}\">{}</a>", escape(&figure.address), escape(title))
    });
    let caption = links.join(" beside ");
    // An embed and a slide have no room for it.
    if page.starts_with("embed/") || page.ends_with("slides.html") {
        return format!("<p>See {caption}</p>\n");
    }
    let mut context = Context::new();
    context.insert("comparison", &Comparison::of(both.each_ref().map(Figure::run)));
    let (root, inside) = (
        root_of(page),
        project.render_as_is("parts/comparison.html", &context).unwrap_or_default(),
    );
    format!(
        "<figure class=\"compared\"><link rel=\"stylesheet\" href=\"{root}css/controls.css\">\
         <link rel=\"stylesheet\" href=\"{root}css/compare.css\">{inside}<figcaption>{caption}</figcaption>\
         <script src=\"{root}js/compare.js\" defer></script></figure>\n"
    )
}
