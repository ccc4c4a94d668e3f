//! Makes an author's links relative to the page that shows them, and checks where they lead.

use std::collections::{BTreeMap, BTreeSet};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::content::Content;
use super::highlight;
use super::output::Plan;
use crate::diagnostic::{Diagnostic, Diagnostics, Report, Source, Span};
use crate::stage::{Scene, legend, markup};
use crate::walkthrough::Host;

pub fn encode(address: &str) -> String {
    const UNSAFE: &AsciiSet =
        &CONTROLS.add(b' ').add(b'"').add(b'%').add(b'<').add(b'>').add(b'?').add(b'`');
    utf8_percent_encode(address, UNSAFE).to_string()
}

/// The way from a page up to the site's root.
pub fn root_of(page: &str) -> String {
    "../".repeat(page.matches('/').count())
}

/// What links can lead to.
pub struct Atlas<'a> {
    content: &'a Content,
    addresses: BTreeMap<String, String>,
}

/// The links and mistakes found while rendering the prose of one source file.
pub struct Linker<'a> {
    atlas: &'a Atlas<'a>,
    source: &'a Source,
    /// The source's path below `content/`.
    file: &'a str,
    /// The page being rendered, which need not be the source's own.
    pub page: String,
    links: BTreeSet<Link>,
    found: Diagnostics,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Link {
    span: Span,
    path: String,
    anchor: String,
}

impl<'a> Atlas<'a> {
    pub fn new(content: &'a Content) -> Atlas<'a> {
        Atlas { content, addresses: content.addresses() }
    }

    pub fn linker(&'a self, source: &'a Source, file: &'a str, page: &str) -> Linker<'a> {
        Linker {
            atlas: self,
            source,
            file,
            page: page.to_owned(),
            links: BTreeSet::new(),
            found: Diagnostics::default(),
        }
    }
}

/// Follows a link from a file to another path, unless it leaves the root.
fn follow(from: &str, link: &str) -> Option<String> {
    let mut parts: Vec<&str> =
        if link.starts_with('/') { Vec::new() } else { from.split('/').collect() };
    parts.pop();
    for part in link.split('/') {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}

impl<'a> Linker<'a> {
    /// The output path that a link's path leads to, with an anchor if it is a module's.
    fn resolve(&self, path: &str, span: Span) -> Result<String, Diagnostic> {
        let own = &self.atlas.addresses[self.file];
        if path.is_empty() {
            return Ok(own.clone());
        }
        let outside = || {
            Diagnostic::error(span, "this link leads out of the site")
                .hint("use a full `https://` address")
        };
        if path.to_lowercase().ends_with(".md") {
            let file = follow(self.file, path).ok_or_else(outside)?;
            let known = self.atlas.addresses.keys().map(|file| format!("/{file}"));
            let unknown = || Diagnostic::unknown(span, "page", &format!("/{file}"), known);
            return self.atlas.addresses.get(&file).cloned().ok_or_else(unknown);
        }
        let target = follow(own, path).ok_or_else(outside)?;
        // A browser shows a folder on disk as a listing, so every link names a file.
        let is_folder =
            path.ends_with('/') || !target.rsplit('/').next().unwrap_or_default().contains('.');
        Ok(if is_folder {
            format!("{target}/index.html").trim_start_matches('/').to_owned()
        } else {
            target
        })
    }

    /// The step that `SLUG` or `SLUG#STEP` names, with its scenario's title and its address.
    pub fn scene(&mut self, name: &str, span: Span) -> Option<(Scene<'a>, &'a str, String)> {
        let (slug, step) =
            name.split_once('#').map_or((name, None), |(slug, step)| (slug, Some(step)));
        let scenarios = || self.atlas.content.scenarios();
        let known = scenarios().map(|scenario| scenario.slug.as_str()).chain(legend::NAMES);
        let scenario = scenarios().find(|scenario| scenario.slug == slug);
        let scenario = self
            .found
            .keep(scenario.ok_or_else(|| Diagnostic::unknown(span, "figure", slug, known)))?;
        let run = &scenario.walkthrough.scenario.runs[0];
        let unknown = || {
            Diagnostic::unknown(
                span,
                "step",
                step.unwrap_or_default(),
                run.steps.iter().map(|step| &step.id),
            )
        };
        let scene = self.found.keep(scenario.walkthrough.scene(step).ok_or_else(unknown))?;
        let address = format!(
            "{}#{}",
            scenario.address("scenarios", None),
            step.unwrap_or(&run.steps[run.key_step()].id)
        );
        Some((scene, scenario.walkthrough.title(), root_of(&self.page) + &encode(&address)))
    }

    fn figure(&mut self, name: &str, span: Span) -> Option<String> {
        legend::render(name).or_else(|| {
            let (scene, title, address) = self.scene(name, span)?;
            let link = format!("<a href=\"{}\">{}</a>", markup::escape(address), markup::escape(title));
            Some(format!("<figure><div class=\"state\">{}</div><figcaption>From {link}</figcaption></figure>\n", scene.diagrams()))
        })
    }

    /// Reports the links that lead nowhere, now that every page exists.
    pub fn finish(mut self, plan: &Plan) -> Report {
        for Link { span, path, anchor } in &self.links {
            match plan.get(path) {
                None => self.found.push(
                    Diagnostic::error(
                        *span,
                        format!("this link leads to `/{path}`, which the site does not have"),
                    )
                    .hint(
                        "link to a page by its `.md` file, and to a file in `static/` as `/NAME`",
                    ),
                ),
                Some(file) if !anchor.is_empty() && path.ends_with(".html") => {
                    let html = String::from_utf8_lossy(&file.bytes);
                    let ids =
                        || html.split(" id=\"").skip(1).filter_map(|rest| rest.split('"').next());
                    if ids().all(|id| id != anchor) {
                        self.found.push(Diagnostic::unknown(*span, "anchor", anchor, ids()));
                    }
                }
                Some(_) => {}
            }
        }
        Report::of(self.source, self.found)
    }
}

impl Host for Linker<'_> {
    fn link(&mut self, destination: &str, span: Span) -> String {
        let has_scheme =
            destination.split(['/', '?', '#']).next().is_some_and(|start| start.contains(':'));
        if has_scheme || destination.starts_with("//") {
            return destination.to_owned();
        }
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let (rest, anchor) = destination.split_once('#').unwrap_or((destination, ""));
        let (path, query) = rest.split_at(rest.find('?').unwrap_or(rest.len()));
        let resolved = self.resolve(&decode(path), span);
        let Some(target) = self.found.keep(resolved) else { return destination.to_owned() };
        let (path, module_anchor) = target.split_once('#').unwrap_or((&target, ""));
        let anchor = if anchor.is_empty() { module_anchor.to_owned() } else { decode(anchor) };
        let fragment =
            if anchor.is_empty() { String::new() } else { format!("#{}", encode(&anchor)) };
        let address = match path == self.page && query.is_empty() && !fragment.is_empty() {
            true => fragment,
            false => format!("{}{}{query}{fragment}", root_of(&self.page), encode(path)),
        };
        self.links.insert(Link { span, path: path.to_owned(), anchor });
        address
    }

    fn code_block(&mut self, language: &str, code: &str, span: Span) -> String {
        match language {
            "figure" => self.figure(code.trim(), span).unwrap_or_default(),
            _ => highlight::code_block(language, code),
        }
    }
}
