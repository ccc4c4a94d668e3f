//! What GitHub's Markdown has beyond the parser's: bare addresses as links, and footnotes in place.

use std::collections::BTreeMap;

use linkify::{LinkFinder, LinkKind};
use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

use super::prose::Events;
use crate::diagnostic::{Diagnostic, Diagnostics, Span};

/// Makes a link of each `https://` address that stands in plain text.
pub fn link_addresses(text: &str, events: Events) -> Events {
    let mut finder = LinkFinder::new();
    finder.kinds(&[LinkKind::Url]);
    let mut linked = Vec::with_capacity(events.len());
    let (mut shielded, mut read_to) = (0, 0);
    for (event, span) in events {
        match &event {
            Event::Start(
                Tag::Link { .. } | Tag::Image { .. } | Tag::CodeBlock(_) | Tag::Heading { .. },
            ) => shielded += 1,
            Event::End(TagEnd::Link | TagEnd::Image | TagEnd::CodeBlock | TagEnd::Heading(_)) => {
                shielded -= 1
            }
            Event::InlineHtml(tag) if tag.starts_with("<a ") => shielded += 1,
            Event::InlineHtml(tag) if tag.starts_with("</a>") && shielded > 0 => shielded -= 1,
            _ => {}
        }
        let is_open =
            |words: &str| shielded == 0 && (span.start < read_to || words.contains("://"));
        if !matches!(&event, Event::Text(words) if is_open(words) && **words == text[span.range()])
        {
            linked.push((event, span));
            continue;
        }
        let words = |span: Span| (Event::Text(text[span.range()].to_owned().into()), span);
        let mut at = span.start.max(read_to);
        // The parser cuts text at `_` and `*`, so an address can run on past this event.
        let rest = text[span.end..].split(char::is_whitespace).next().unwrap_or_default();
        let rest = if rest.starts_with(['_', '&']) { rest.len().min(2000) } else { 0 };
        let (start, end) = (at, text.floor_char_boundary(span.end + rest).max(at));
        for link in finder.links(&text[start..end]).filter(|link| link.as_str().starts_with("http"))
        {
            let place = Span::from(start + link.start()..start + link.end());
            let dest_url = link.as_str().to_owned().into();
            let tag = Tag::Link {
                link_type: LinkType::Autolink,
                dest_url,
                title: "".into(),
                id: "".into(),
            };
            linked.extend([
                words((at..place.start).into()),
                (Event::Start(tag), place),
                words(place),
                (Event::End(TagEnd::Link), place),
            ]);
            (at, read_to) = (place.end, place.end);
        }
        linked.extend((at < span.end).then(|| words((at..span.end).into())));
    }
    linked
}

/// A file's footnotes, taken out of its text.
#[derive(Default)]
pub struct Footnotes {
    /// By label, in lower case.
    definitions: BTreeMap<String, Events>,
    placed: usize,
}

impl Footnotes {
    pub fn take(events: &mut Events, found: &mut Diagnostics) -> Footnotes {
        let mut notes = Footnotes::default();
        let mut places: BTreeMap<String, Span> = BTreeMap::new();
        // A second definition has no label here, so that it goes nowhere.
        let mut open: Vec<Option<String>> = Vec::new();
        events.retain(|(event, span)| {
            match (event, open.last()) {
                (Event::Start(Tag::FootnoteDefinition(label)), _) => {
                    let (label, opening) =
                        (label.to_lowercase(), (span.start..span.start + 2).into());
                    let first = *places.entry(label.clone()).or_insert(opening);
                    found.extend((first != opening).then(|| {
                        Diagnostic::warning(
                            opening,
                            format!("the footnote `{label}` is defined twice"),
                        )
                        .related(first, "only this one is shown")
                        .hint("give one of them another label")
                    }));
                    open.push((first == opening).then_some(label));
                }
                (Event::End(TagEnd::FootnoteDefinition), _) => _ = open.pop(),
                (_, Some(Some(label))) => {
                    notes.definitions.entry(label.clone()).or_default().push((event.clone(), *span))
                }
                (_, Some(None)) => {}
                (_, None) => return true,
            }
            false
        });
        notes
    }

    pub fn events(&self) -> impl Iterator<Item = &(Event<'static>, Span)> {
        self.definitions.values().flatten()
    }

    /// Numbers the notes that some prose refers to and puts them after it, so that a step has its
    /// own also in an embed.
    pub fn place(&mut self, events: &mut Events) {
        const MOST: usize = 200;
        let mut labels: Vec<String> = Vec::new();
        let mut index = 0;
        while let Some((event, span)) = events.get_mut(index) {
            index += 1;
            let (Event::FootnoteReference(label), span) = (&mut *event, *span) else { continue };
            let name = label.to_lowercase();
            let known = labels.iter().position(|known| *known == name);
            let number = (self.placed + known.unwrap_or(labels.len()) + 1).to_string();
            if known.is_none() && self.placed + labels.len() >= MOST {
                *event = Event::Text(format!("[^{label}]").into());
                continue;
            }
            *label = number.clone().into();
            if known.is_none() {
                events.push((Event::Start(Tag::FootnoteDefinition(number.into())), span));
                events.extend(self.definitions.get(&name).into_iter().flatten().cloned());
                events.push((Event::End(TagEnd::FootnoteDefinition), span));
                labels.push(name);
            }
        }
        self.placed += labels.len();
    }
}
