//! A scenario as plain Markdown, with its values filled in and its steps as pictures.

use std::path::PathBuf;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, LinkType, Options, Tag, TagEnd};

use super::request::{Export, USE_SVG};
use super::telling::{self, Part};
use crate::diagnostic::{Report, Span};
use crate::site::address::{Address, encode};
use crate::site::content::Scenario;
use crate::site::links::Linker;
use crate::site::project::Project;
use crate::site::{raster, raw_html};
use crate::stage::{Paint, Scene};
use crate::walkthrough::{Host, Walkthrough, language};

struct Writer<'a> {
    project: &'a Project,
    linker: Linker<'a>,
    paint: Paint<'a>,
    /// The scenario's own folder in the site.
    home: String,
    /// The name of the folder of pictures.
    folder: String,
    /// By their paths from the document.
    pictures: Vec<(String, Vec<u8>)>,
    /// The letters of those that the fonts lack.
    missing: String,
    has_scripts: bool,
    events: Vec<Event<'static>>,
}

pub fn write(
    project: &Project,
    scenario: &Scenario,
    walkthrough: &Walkthrough,
    request: &Export,
    report: &mut Report,
) -> Result<Vec<(PathBuf, Vec<u8>)>, Report> {
    let mut writer = Writer {
        project,
        linker: Linker::new(project, &scenario.source, &scenario.file, ""),
        paint: project.theme.paint(request.scheme),
        home: scenario.path(None, ""),
        folder: format!(
            "{}-pictures",
            request.out.file_stem().unwrap_or_default().to_string_lossy()
        ),
        pictures: Vec::new(),
        missing: String::new(),
        has_scripts: request.has_scripts,
        events: Vec::new(),
    };
    let meta = &scenario.meta;
    writer.wrap(heading(HeadingLevel::H1), [text(&meta.title)]);
    for question in meta.question.iter() {
        writer.wrap(
            Tag::Paragraph,
            [Event::Start(Tag::Emphasis), text(question), Event::End(TagEnd::Emphasis)],
        );
    }
    meta.summary.iter().for_each(|summary| writer.wrap(Tag::Paragraph, [text(summary)]));
    telling::parts(walkthrough).iter().try_for_each(|part| writer.part(part))?;
    writer.list(meta.reading.iter().map(|item| link(&item.url, &item.title).to_vec()));

    report.append(raster::check_letters(&writer.missing, &scenario.source, USE_SVG));
    let markdown = blocks(&writer.events).map(spell).collect::<Vec<_>>().join("\n\n");
    let pictures =
        writer.pictures.into_iter().map(|(path, bytes)| (request.out.with_file_name(path), bytes));
    Ok(pictures.chain([(request.out.clone(), (markdown + "\n").into_bytes())]).collect())
}

/// The events of each paragraph, list or other block that stands by itself.
fn blocks<'a>(events: &'a [Event<'static>]) -> impl Iterator<Item = &'a [Event<'static>]> {
    let mut depth = 0;
    events.split_inclusive(move |event| {
        depth +=
            i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
        depth == 0
    })
}

/// A block as Markdown or, where Markdown has no way to write it, as HTML.
fn spell(block: &[Event]) -> String {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_GFM;
    let mut text = String::new();
    if pulldown_cmark_to_cmark::cmark(block, &mut text, options).is_err() {
        text.clear();
        pulldown_cmark::html::push_html(&mut text, block.iter().cloned());
    }
    text.trim_matches('\n').to_owned()
}

fn text(words: &str) -> Event<'static> {
    Event::Text(words.to_owned().into())
}

fn heading(level: HeadingLevel) -> Tag<'static> {
    Tag::Heading { level, id: None, classes: Vec::new(), attrs: Vec::new() }
}

fn link(address: &str, words: &str) -> [Event<'static>; 3] {
    let tag = Tag::Link {
        link_type: LinkType::Inline,
        dest_url: address.to_owned().into(),
        title: "".into(),
        id: "".into(),
    };
    [Event::Start(tag), text(words), Event::End(TagEnd::Link)]
}

impl Writer<'_> {
    fn wrap(&mut self, tag: Tag<'static>, inside: impl IntoIterator<Item = Event<'static>>) {
        let end = Event::End(tag.to_end());
        self.events.extend([Event::Start(tag)].into_iter().chain(inside).chain([end]));
    }

    fn list(&mut self, items: impl Iterator<Item = Vec<Event<'static>>>) {
        let item = |inside| {
            [vec![Event::Start(Tag::Item)], inside, vec![Event::End(TagEnd::Item)]].concat()
        };
        let items: Vec<_> = items.flat_map(item).collect();
        if !items.is_empty() {
            self.wrap(Tag::List(None), items);
        }
    }

    fn part(&mut self, part: &Part) -> Result<(), Report> {
        let [open, close] = [format!("<a id=\"{}\">", part.id), "</a>".to_owned()]
            .map(|tag| Event::InlineHtml(tag.into()));
        self.wrap(heading(HeadingLevel::H2), [open, close, text(&part.heading)]);
        let lines = part.changes.iter().chain(part.script.iter().filter(|_| self.has_scripts));
        let script: String = lines.flat_map(|line| [line, "\n"]).collect();
        if !script.is_empty() {
            self.wrap(Tag::CodeBlock(CodeBlockKind::Fenced("text".into())), [text(&script)]);
        }
        let events = part.passage.as_ref().map(|passage| passage.events(self)).unwrap_or_default();
        self.prose(events)?;
        if !part.caption.is_empty() {
            self.wrap(Tag::HtmlBlock, [Event::Html(format!("{}\n", part.caption).into())]);
        }
        let named = |(name, said): &(String, String)| {
            vec![Event::Code(name.clone().into()), text(&format!(": {said}"))]
        };
        self.list(part.list.iter().map(named));
        part.scene.iter().try_for_each(|(scene, title)| self.picture(part.id, *scene, title))?;
        part.sentences.iter().for_each(|sentence| self.wrap(Tag::Paragraph, [text(sentence)]));
        Ok(())
    }

    fn prose(&mut self, events: Vec<(Event, Span)>) -> Result<(), Report> {
        let mut events = events.into_iter();
        let mut is_unlinked = false;
        while let Some((event, span)) = events.next() {
            match event {
                Event::Start(Tag::CodeBlock(kind))
                    if matches!(language(&kind), "figure" | "compare") =>
                {
                    let name = events.by_ref().map_while(|(event, _)| {
                        if let Event::Text(name) = event { Some(name.to_string()) } else { None }
                    });
                    let name: String = name.collect();
                    let figures = match language(&kind) {
                        "figure" => Vec::from_iter(self.linker.figure(name.trim(), span)),
                        _ => self.linker.compared(&name, span).into_iter().flatten().collect(),
                    };
                    if figures.is_empty() && language(&kind) == "compare" {
                        self.wrap(Tag::CodeBlock(kind.into_static()), [text(&name)]);
                    }
                    for figure in figures {
                        self.picture(
                            &format!("sm-figure-{}", self.pictures.len()),
                            figure.scene(),
                            figure.title(),
                        )?;
                    }
                }
                Event::Start(Tag::Link { dest_url, .. }) if dest_url.is_empty() => {
                    is_unlinked = true
                }
                Event::Text(words) if words.is_empty() => {}
                Event::End(TagEnd::Link) if is_unlinked => is_unlinked = false,
                // The definitions of references are not among the events.
                Event::Start(Tag::Link { link_type, dest_url, title, .. })
                    if link_type != LinkType::Email =>
                {
                    self.events.push(
                        Event::Start(Tag::Link {
                            link_type: LinkType::Inline,
                            dest_url,
                            title,
                            id: "".into(),
                        })
                        .into_static(),
                    )
                }
                Event::Start(Tag::Image { dest_url, title, .. }) => self.events.push(
                    Event::Start(Tag::Image {
                        link_type: LinkType::Inline,
                        dest_url,
                        title,
                        id: "".into(),
                    })
                    .into_static(),
                ),
                Event::Start(Tag::Heading { level, .. }) => {
                    self.events.push(Event::Start(heading(level)))
                }
                event => self.events.push(event.into_static()),
            }
        }
        Ok(())
    }

    fn picture(&mut self, name: &str, scene: Scene, title: &str) -> Result<(), Report> {
        let path = format!("{}/{name}.png", self.folder);
        let tag = Tag::Image {
            link_type: LinkType::Inline,
            dest_url: encode(&path).into(),
            title: "".into(),
            id: "".into(),
        };
        self.wrap(
            Tag::Paragraph,
            [Event::Start(tag), text(&scene.description()), Event::End(TagEnd::Image)],
        );
        let svg = scene.picture(title, &self.paint);
        self.missing.extend(raster::missing_letters(&svg));
        self.pictures.push((path, raster::png(&svg, raster::SHARP)?));
        Ok(())
    }
}

impl Host for Writer<'_> {
    /// Gives nothing for a page that neither the document nor a published site has.
    fn link(&mut self, destination: &str, span: Span) -> String {
        let address = self.linker.link(destination, span);
        let Some(target) = Address::parse(&address) else { return address };
        if let Some(bytes) = self.project.asset(&target.path) {
            let path = format!("{}/{}", self.folder, target.path);
            self.pictures.push((path.clone(), bytes.into_owned()));
            return encode(&path);
        }
        match target.path.starts_with(&self.home) && !target.anchor.is_empty() {
            true => target.fragment(),
            false => self
                .project
                .config
                .url(&target.path)
                .map(|url| url + &target.fragment())
                .unwrap_or_default(),
        }
    }

    fn code_block(&mut self, language: &str, code: &str, span: Span) -> String {
        self.linker.code_block(language, code, span)
    }

    fn html(&mut self, html: &str, span: Span) -> String {
        raw_html::relink(html, |address, _| self.link(address, span))
    }
}
