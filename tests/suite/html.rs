//! Reads generated pages, and holds them to the rules that every page keeps.

use std::collections::BTreeSet;

use percent_encoding::percent_decode_str;

use crate::site::Files;

pub struct Tag {
    pub name: String,
    attributes: Vec<(String, String)>,
}

impl Tag {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }
}

fn decode(text: &str) -> String {
    html_escape::decode_html_entities(text).into_owned()
}

/// The opening tags and the text of a page. Every attribute's value must be in double quotes.
fn parse(html: &str) -> (Vec<Tag>, String) {
    let (mut tags, mut text, mut rest) = (Vec::new(), String::new(), html);
    while let Some((before, after)) = rest.split_once('<') {
        text += before;
        let word = |text: &str| text.find([' ', '\n', '=', '>']).expect("a tag ends");
        let (name, mut inside) = after.split_at(word(after));
        let mut attributes = Vec::new();
        while !inside.trim_start().starts_with('>') {
            let (key, after) = inside.trim_start().split_at(word(inside.trim_start()));
            assert!(!key.is_empty() && !key.contains('"'), "stray text in <{name}: {inside:.80}");
            let quoted = after.strip_prefix("=\"").and_then(|after| after.split_once('"'));
            let (value, after) = quoted.unwrap_or(("", after));
            attributes.push((key.to_owned(), decode(value)));
            inside = after;
        }
        rest = &inside.trim_start()[1..];
        if !name.starts_with(['/', '!']) {
            tags.push(Tag { name: name.to_owned(), attributes });
        }
    }
    (tags, decode(&(text + rest)))
}

pub fn tags(html: &str) -> Vec<Tag> {
    parse(html).0
}

/// What a reader sees, with single spaces.
pub fn text(html: &str) -> String {
    parse(html).1.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn values(html: &str, attribute: &str) -> Vec<String> {
    tags(html).iter().filter_map(|tag| tag.get(attribute)).map(str::to_owned).collect()
}

/// The HTML inside the first element whose opening tag holds `mark`.
pub fn inside<'a>(html: &'a str, mark: &str, closing: &str) -> &'a str {
    let rest = html.split_once(mark).unwrap_or_else(|| panic!("no {mark}")).1;
    rest.split_once('>').unwrap().1.split_once(closing).unwrap().0
}

/// Whether a file is HTML, and no single-file copy.
pub fn is_page(name: &str) -> bool {
    name.ends_with(".html") && !name.ends_with(".offline.html")
}

/// Asserts that pages work from disk, under any path, and under a strict content security policy.
pub fn assert_sound(files: &Files) {
    for (name, html) in files.iter().filter(|(name, _)| is_page(name)) {
        let mut ids = BTreeSet::new();
        let mut links = BTreeSet::new();
        let tags = tags(html);
        for tag in &tags {
            assert_ne!(tag.name, "style", "{name}");
            if tag.name == "script" {
                assert!(tag.get("src").is_some(), "{name} has an inline script");
                assert_ne!(tag.get("type"), Some("module"), "{name}");
            }
            for (key, value) in &tag.attributes {
                assert!(key != "style" && !key.starts_with("on"), "{name} has {key}={value}");
                match key.as_str() {
                    "id" => assert!(!value.is_empty() && ids.insert(value), "{name}: id {value:?}"),
                    "href" if tag.name == "a" && value.starts_with("https://") => {}
                    "href" if matches!(tag.get("rel"), Some("canonical" | "alternate")) => {}
                    // Only a host shows it, and at any depth.
                    "href" | "src" if name == "404.html" && value.starts_with('/') => {}
                    "href" | "src" => _ = links.insert(value),
                    _ => {}
                }
            }
        }
        links.into_iter().for_each(|link| assert_resolves(files, name, link));
    }
    for (name, css) in files.iter().filter(|(name, _)| name.ends_with(".css")) {
        for address in css.split("url(").skip(1).map(|rest| rest.split(')').next().unwrap()) {
            let address = address.trim_matches(['"', '\'']);
            assert!(address.starts_with("data:") || !address.contains("//"), "{name}: {address}");
        }
    }
}

fn assert_resolves(files: &Files, page: &str, link: &str) {
    assert!(link.is_ascii() && !link.starts_with('/'), "{page} links to {link}");
    let (address, anchor) = link.split_once('#').unwrap_or((link, ""));
    let path = percent_decode_str(address.split('?').next().unwrap()).decode_utf8().unwrap();
    let mut parts: Vec<&str> = page.split('/').collect();
    if !path.is_empty() {
        parts.pop();
        for part in path.split('/') {
            match part {
                ".." => assert!(parts.pop().is_some(), "{page}: {link} leaves the site"),
                _ => parts.push(part),
            }
        }
    }
    let target = files.get(&parts.join("/")).unwrap_or_else(|| panic!("{page}: {link} is no file"));
    let id = format!(" id=\"{}\"", percent_decode_str(anchor).decode_utf8().unwrap());
    assert!(anchor.is_empty() || target.contains(&id), "{page}: {link} has no anchor");
}
