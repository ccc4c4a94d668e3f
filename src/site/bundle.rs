//! Joins pages, with all that they load, into one HTML file.
//!
//! The first page is the file's own, and reads without scripts. The others are data in it, and
//! `js/bundle.js` shows the one that `?page=` names.

use std::borrow::Cow;
use std::cell::RefCell;

use base64::Engine;
use lol_html::html_content::Element;
use lol_html::{RewriteStrSettings, element, rewrite_str};
use serde_json::json;

use super::address::{Address, MEDIA, encode};
use super::project::Project;
use super::raw_html::attribute;
use super::search;
use crate::diagnostic::Report;
use crate::small::{SmallMap, SmallSet};

/// By name, as a selector without one has the attributes of every shape of every diagram read.
const LOADING: &str = "link[href], script[src], img[src], source[src], video[src], audio[src], \
                       track[src], iframe[src], embed[src], input[src]";

pub struct Page {
    pub path: String,
    pub html: String,
}

/// The paths of what a page loads, in order.
#[derive(Default)]
struct Needs {
    styles: Vec<String>,
    scripts: Vec<String>,
}

impl Project {
    /// A static file, or one that lies beside a page.
    pub fn asset(&self, path: &str) -> Option<Cow<'_, [u8]>> {
        let beside = || {
            std::fs::read(self.content.folder.join(path.strip_prefix(MEDIA)?)).ok().map(Cow::from)
        };
        self.theme.files.get(path).map(|asset| Cow::from(&*asset.bytes)).or_else(beside)
    }

    fn data_address(&self, path: &str) -> Option<String> {
        let kind = mime_guess::from_path(path).first_or_octet_stream();
        Some(format!(
            "data:{kind};base64,{}",
            base64::prelude::BASE64_STANDARD.encode(self.asset(path)?)
        ))
    }

    /// A style sheet with its own pictures and fonts inside it.
    fn whole_style(&self, path: &str) -> String {
        let mut parts = self.theme.text(path).split("url(");
        let mut css = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (written, rest) = part.split_once(')').unwrap_or((part, ""));
            let address = Address::from(path, written.trim_matches([' ', '"', '\'']));
            let inlined = address.and_then(|address| self.data_address(&address.path));
            css += &format!("url({}){rest}", inlined.as_deref().unwrap_or(written));
        }
        css
    }
}

pub fn failed(error: lol_html::errors::RewritingError) -> Report {
    Report::failure(
        format!("cannot put the pages into one file: {error}"),
        "check the HTML in the prose and in `templates/`",
    )
}

pub fn join(
    project: &Project,
    pages: &[Page],
    search_index: Option<&str>,
) -> Result<String, Report> {
    let inside: SmallSet<&str> = pages.iter().map(|page| page.path.as_str()).collect();
    let (mut styles, mut scripts, mut stored) =
        (Vec::new(), SmallMap::new(), serde_json::Map::new());
    let mut first = None;
    for page in pages {
        let (html, needs) = detach(project, page, &inside)?;
        for style in needs.styles {
            styles.extend((!styles.contains(&style)).then_some(style));
        }
        for path in &needs.scripts {
            let text = search_index
                .filter(|_| path == search::INDEX)
                .unwrap_or_else(|| project.theme.text(path));
            scripts.insert(path.clone(), text);
        }
        let html = if first.is_none() { first.replace(html) } else { Some(html) };
        stored.insert(page.path.clone(), json!({ "html": html, "scripts": needs.scripts }));
    }
    let css: String = styles.iter().map(|path| project.whole_style(path)).collect();
    let store = json!({ "pages": stored, "scripts": scripts }).to_string();
    // Either would let the text inside end its element.
    let inert = |text: &str| text.replace("</", "<\\/").replace("<!--", "<\\u0021--");
    let head = format!(
        "<style>{}</style>\n<script>{}</script>\n",
        inert(&css),
        inert(project.theme.text("js/bundle.js"))
    );
    let end =
        format!("<script type=\"application/json\" id=\"sm-bundle\">{}</script>\n", inert(&store));
    let first = first.unwrap_or_default();
    let body_end = first.rfind("</body>").unwrap_or(first.len());
    let head_end = first[..body_end].find("</head>").unwrap_or(body_end);
    Ok([&first[..head_end], &head, &first[head_end..body_end], &end, &first[body_end..]].concat())
}

/// A page that refers to no file of the site, and the styles and scripts that were taken out of it.
fn detach(
    project: &Project,
    page: &Page,
    inside: &SmallSet<&str>,
) -> Result<(String, Needs), Report> {
    let needs = RefCell::new(Needs::default());
    let target = |element: &Element, name| {
        Address::from(&page.path, &attribute(element, name))
            .map(|address| (address.fragment(), address.path))
    };
    let link = |element: &mut Element| {
        let Some((fragment, path)) = target(element, "href") else { return Ok(()) };
        let address = match inside.contains(&*path) {
            true if path == page.path && !fragment.is_empty() => Some(fragment),
            true => Some(format!("?page={}{fragment}", encode(&path))),
            false => project.config.url(&path).map(|url| url + &fragment),
        };
        match address {
            Some(address) => element.set_attribute("href", &address.replace('&', "&amp;"))?,
            None => element.remove_attribute("href"),
        }
        Ok(())
    };
    let load = |element: &mut Element| {
        let name = if element.has_attribute("href") { "href" } else { "src" };
        let Some((_, path)) = target(element, name) else { return Ok(()) };
        match element.tag_name().as_str() {
            "script" => needs.borrow_mut().scripts.push(path),
            "link" if attribute(element, "rel") == "stylesheet" => {
                needs.borrow_mut().styles.push(path)
            }
            _ => {
                if let Some(data) = project.data_address(&path) {
                    return Ok(element.set_attribute(name, &data)?);
                }
            }
        }
        element.remove();
        Ok(())
    };
    let search = |element: &mut Element| {
        needs.borrow_mut().scripts.splice(0..0, search::ON_DEMAND.map(str::to_owned));
        Ok(element.set_attribute("data-root", "?page=")?)
    };
    let mut settings = RewriteStrSettings::new()
        .append_element_content_handler(element!("a[href]", link))
        .append_element_content_handler(element!(LOADING, load));
    if page.html.contains("data-search") {
        settings = settings.append_element_content_handler(element!("[data-search]", search));
    }
    let html = rewrite_str(&page.html, settings).map_err(failed)?;
    Ok((html, needs.take()))
}
