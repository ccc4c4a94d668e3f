//! A site or a scenario as an EPUB 3 book.
//!
//! Chapters are written with the site's own addresses, which then become those of the book's files.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use lol_html::html_content::{ContentType, Element};
use lol_html::{RewriteStrSettings, element, rewrite_str};
use rayon::prelude::*;
use serde::Serialize;
use sha2::{Digest, Sha256};
use tera::Context;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::telling::{self, Part};
use crate::diagnostic::{Report, Source, Span};
use crate::site::bundle::{attribute, failed};
use crate::site::content::Scenario;
use crate::site::links::{Address, Linker, encode};
use crate::site::plan::Planned;
use crate::site::project::Project;
use crate::site::text::Text;
use crate::stage::markup::{escape, writable};
use crate::stage::{Paint, Scene, Scheme, legend};
use crate::walkthrough::{Host, Passage, script_html};

/// The kinds of picture that every reading system shows.
const PICTURES: [&str; 4] = ["image/gif", "image/jpeg", "image/png", "image/svg+xml"];

struct Chapter {
    /// The address of its page in the site.
    address: String,
    title: String,
    /// Whether the contents list it under the chapter before.
    is_nested: bool,
    xhtml: String,
    /// The pictures that were drawn for it, by the addresses that it has for them.
    drawn: BTreeMap<String, String>,
}

/// A file of the book.
#[derive(Serialize)]
struct Item {
    name: String,
    kind: String,
    has_svg: bool,
    /// A chapter's.
    title: Option<String>,
    is_nested: bool,
    #[serde(skip)]
    bytes: Vec<u8>,
}

#[derive(Serialize)]
struct PartView<'a> {
    id: &'a str,
    heading: &'a str,
    list: &'a [(String, String)],
    sentences: &'a [String],
    script_html: String,
    prose_html: String,
    picture_html: String,
}

/// Renders one source file's prose as XHTML.
struct Scribe<'a> {
    project: &'a Project,
    paint: &'a Paint<'a>,
    linker: Linker<'a>,
    drawn: BTreeMap<String, String>,
    /// Whether an author's tag is still open at the end of a line.
    in_tag: bool,
}

impl<'a> Scribe<'a> {
    fn new(project: &'a Project, paint: &'a Paint, source: &Source, file: &'a str) -> Scribe<'a> {
        Scribe {
            project,
            paint,
            linker: Linker::new(project, source, file, ""),
            drawn: BTreeMap::new(),
            in_tag: false,
        }
    }

    fn picture(&mut self, scene: Scene, title: &str) -> String {
        let address = format!("sm-drawn/{}.svg", self.drawn.len());
        let html = format!(
            "<figure><img src=\"{address}\" alt=\"{}\"/></figure>\n",
            escape(scene.description())
        );
        self.drawn.insert(address, scene.picture(title, self.paint));
        html
    }

    fn part<'p>(&mut self, part: &'p Part) -> PartView<'p> {
        PartView {
            id: part.id,
            heading: &part.heading,
            list: &part.list,
            sentences: &part.sentences,
            script_html: script_html(part.script.iter().map(String::as_str)),
            prose_html: part
                .passage
                .as_ref()
                .map_or(part.caption.clone(), |passage| passage.html(self)),
            picture_html: part
                .scene
                .map(|(scene, title)| self.picture(scene, title))
                .unwrap_or_default(),
        }
    }

    fn chapter(
        self,
        address: String,
        title: String,
        mut context: Context,
    ) -> Result<Chapter, Report> {
        context.insert("title", &title);
        let xhtml = writable(&self.project.render_as_is("book/chapter.xml", &context)?);
        Ok(Chapter { address, title, is_nested: false, xhtml, drawn: self.drawn })
    }
}

impl Host for Scribe<'_> {
    fn link(&mut self, destination: &str, span: Span) -> String {
        self.linker.link(destination, span)
    }

    fn code_block(&mut self, language: &str, code: &str, span: Span) -> String {
        if language != "figure" {
            return self.linker.code_block(language, code, span);
        }
        let figure = |scribe: &mut Scribe| {
            let figure = scribe.linker.figure(code.trim(), span)?;
            Some(scribe.picture(figure.scene(), &figure.scenario.meta.title))
        };
        legend::render(code.trim())
            .map(|html| self.paint.apply(&html))
            .or_else(|| figure(self))
            .unwrap_or_default()
    }

    /// A book must be valid XML, which an author's HTML seldom is, so only its words stay.
    fn html(&mut self, html: &str, _: Span) -> String {
        let mut words = String::new();
        for letter in html.chars() {
            words.extend((!self.in_tag && letter != '<').then_some(letter));
            self.in_tag = letter == '<' || (self.in_tag && letter != '>');
        }
        escape(html_escape::decode_html_entities(&words))
    }
}

fn text_chapter(
    project: &Project,
    paint: &Paint,
    text: Option<&Text>,
    address: String,
    title: String,
) -> Result<Chapter, Report> {
    let blank = Source::new("", "");
    let mut scribe = Scribe::new(
        project,
        paint,
        text.map_or(&blank, |text| &text.source),
        text.map_or("", |text| &text.file),
    );
    let mut context = Context::new();
    context.insert("html", &text.map(|text| Passage::plain(&text.prose).html(&mut scribe)));
    scribe.chapter(address, title, context)
}

fn scenario_chapter(
    project: &Project,
    paint: &Paint,
    scenario: &Scenario,
) -> Result<Chapter, Report> {
    let walkthrough = scenario.play()?;
    let mut scribe = Scribe::new(project, paint, &scenario.source, &scenario.file);
    let (meta, parts) = (&scenario.meta, telling::parts(&walkthrough));
    let mut context = Context::new();
    context.insert("question", &meta.question);
    context.insert("summary", &meta.summary);
    context.insert("html", "");
    context.insert("reading", &meta.reading);
    context.insert("parts", &parts.iter().map(|part| scribe.part(part)).collect::<Vec<_>>());
    scribe.chapter(scenario.path(None, "index.html"), meta.title.clone(), context)
}

fn chapters(project: &Project, paint: &Paint) -> Result<Vec<Chapter>, Report> {
    let content = &project.content;
    let mut chapters = vec![text_chapter(
        project,
        paint,
        content.home.as_ref(),
        "index.html".into(),
        project.config.title.clone(),
    )?];
    for module in &content.modules {
        chapters.push(text_chapter(
            project,
            paint,
            module.introduction.as_ref(),
            module.address(),
            module.title(),
        )?);
        let own = module.scenarios.par_iter().map(|scenario| {
            Ok(Chapter { is_nested: true, ..scenario_chapter(project, paint, scenario)? })
        });
        chapters.extend(own.collect::<Result<Vec<_>, Report>>()?);
    }
    for page in &content.pages {
        chapters.push(text_chapter(project, paint, Some(page), page.address(), page.title())?);
    }
    Ok(chapters)
}

pub fn write(project: &Project, only: Option<&Scenario>) -> Result<Vec<u8>, Report> {
    let paint = project.theme.paint(Scheme::Light);
    let chapters = match only {
        Some(scenario) => vec![scenario_chapter(project, &paint, scenario)?],
        None => chapters(project, &paint)?,
    };
    let anchors: Vec<_> = chapters
        .iter()
        .map(|chapter| Planned::new(".html", &"".into(), chapter.xhtml.as_bytes()))
        .collect();
    let mut items = Vec::new();
    for (nth, chapter) in chapters.iter().enumerate() {
        let xhtml =
            bind(project, chapter, |target| place(&chapters, &anchors, target), &mut items)?;
        items.push(Item {
            name: format!("chapter-{nth}.xhtml"),
            kind: "application/xhtml+xml".to_owned(),
            has_svg: xhtml.contains("<svg"),
            title: Some(chapter.title.clone()),
            is_nested: chapter.is_nested,
            bytes: xhtml.into_bytes(),
        });
    }
    let title = &chapters[0].title;
    let mut context = Context::new();
    context.insert("title", title);
    context.insert("items", &items);
    let texts: Vec<&Item> = items.iter().filter(|item| item.title.is_some()).collect();
    context.insert("contents", &texts.chunk_by(|_, next| next.is_nested).collect::<Vec<_>>());
    // It stays the same from edition to edition, so that a library keeps the reader's place.
    context.insert(
        "identifier",
        &format!("{:.32x}", Sha256::digest(format!("{title}{:?}", project.config.base_url))),
    );
    let mut files = vec![("mimetype".to_owned(), b"application/epub+zip".to_vec())];
    for (name, template) in [
        ("META-INF/container.xml", "container.xml"),
        ("book/package.opf", "package.xml"),
        ("book/contents.xhtml", "contents.xml"),
        ("book/book.css", "book.css"),
    ] {
        files.push((
            name.to_owned(),
            writable(&project.render_as_is(&format!("book/{template}"), &context)?).into_bytes(),
        ));
    }
    files.extend(items.into_iter().map(|item| (format!("book/{}", item.name), item.bytes)));
    zip(&files).map_err(|error| {
        Report::failure(format!("cannot pack the book: {error}"), "please report this")
    })
}

/// Where the book has what an address of the site names. A variant is in its scenario's chapter.
fn place(chapters: &[Chapter], anchors: &[Planned], target: &Address) -> Option<String> {
    let find = |address: &str| chapters.iter().position(|chapter| chapter.address == address);
    let (nth, anchor) = match target.path.split('/').collect::<Vec<_>>()[..] {
        ["scenarios", slug, variant, "index.html"] => {
            (find(&format!("scenarios/{slug}/index.html"))?, variant)
        }
        _ => (
            find(&format!("{}#{}", target.path, target.anchor)).or_else(|| find(&target.path))?,
            &*target.anchor,
        ),
    };
    let fragment =
        anchors[nth].anchors().any(|id| id == anchor).then(|| format!("#{}", encode(anchor)));
    Some(format!("chapter-{nth}.xhtml{}", fragment.unwrap_or_default()))
}

/// A chapter whose links and pictures lead into the book. Its pictures join `items`.
fn bind(
    project: &Project,
    chapter: &Chapter,
    place: impl Fn(&Address) -> Option<String>,
    items: &mut Vec<Item>,
) -> Result<String, Report> {
    let link = |element: &mut Element| {
        let written = attribute(element, "href");
        let Some(target) = Address::parse(&written).filter(|target| !target.path.is_empty()) else {
            return Ok(());
        };
        match place(&target)
            .or_else(|| Some(project.config.url(&target.path)? + &target.fragment()))
        {
            Some(address) => element.set_attribute("href", &escape(address))?,
            None => element.remove_and_keep_content(),
        }
        Ok(())
    };
    let picture = |element: &mut Element| {
        let path = Address::parse(&attribute(element, "src"))
            .map(|target| target.path)
            .unwrap_or_default();
        let kind = mime_guess::from_path(&path).first_raw().filter(|kind| PICTURES.contains(kind));
        let bytes = chapter
            .drawn
            .get(&path)
            .map(|svg| svg.as_bytes().into())
            .or_else(|| project.asset(&path));
        let Some((kind, bytes)) = kind.zip(bytes) else {
            element.replace(&attribute(element, "alt"), ContentType::Text);
            return Ok(());
        };
        let name = format!(
            "picture-{}.{}",
            items.len(),
            path.rsplit('.').next().unwrap_or_default().to_lowercase()
        );
        element.set_attribute("src", &name)?;
        items.push(Item {
            name,
            kind: kind.to_owned(),
            has_svg: false,
            title: None,
            is_nested: false,
            bytes: bytes.into_owned(),
        });
        Ok(())
    };
    let settings = RewriteStrSettings::new()
        .append_element_content_handler(element!("a[href]", link))
        .append_element_content_handler(element!("img", picture));
    rewrite_str(&chapter.xhtml, settings).map_err(failed)
}

/// The first file says what the archive is, so it must be readable as it stands.
fn zip(files: &[(String, Vec<u8>)]) -> zip::result::ZipResult<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (nth, (name, bytes)) in files.iter().enumerate() {
        let method = if nth == 0 { CompressionMethod::Stored } else { CompressionMethod::Deflated };
        archive.start_file(name, SimpleFileOptions::default().compression_method(method))?;
        archive.write_all(bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}
