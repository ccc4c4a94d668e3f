//! Addresses within a site: how they are written, and where they lead from a page.

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

/// Where the files that lie beside pages go, under their paths below `content/`.
pub const MEDIA: &str = "media/";

pub fn encode(address: &str) -> String {
    const UNSAFE: &AsciiSet =
        &CONTROLS.add(b' ').add(b'"').add(b'%').add(b'<').add(b'>').add(b'?').add(b'`');
    utf8_percent_encode(address, UNSAFE).to_string()
}

/// The way from a page up to the site's root.
pub fn root_of(page: &str) -> String {
    "../".repeat(page.matches('/').count())
}

/// An address within the site, taken apart and decoded.
pub struct Address<'a> {
    pub path: String,
    pub query: &'a str,
    pub anchor: String,
    /// What follows the anchor for the browser alone, such as `:~:text=word`, as it was written.
    pub directive: &'a str,
}

impl<'a> Address<'a> {
    /// Gives nothing for one that names a scheme or a host.
    pub fn parse(address: &'a str) -> Option<Address<'a>> {
        let has_scheme =
            address.split(['/', '?', '#']).next().is_some_and(|start| start.contains(':'));
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let (rest, anchor) = address.split_once('#').unwrap_or((address, ""));
        let (anchor, directive) = anchor.split_at(anchor.find(":~:").unwrap_or(anchor.len()));
        let (path, query) = rest.split_at(rest.find('?').unwrap_or(rest.len()));
        (!has_scheme && !address.starts_with("//")).then(|| Address {
            path: decode(path),
            query,
            anchor: decode(anchor),
            directive,
        })
    }

    /// The same with its path from the site's root, as it is seen from a page.
    pub fn from(page: &str, address: &'a str) -> Option<Address<'a>> {
        let parsed = Address::parse(address)?;
        let path =
            if parsed.path.is_empty() { page.to_owned() } else { follow(page, &parsed.path)? };
        Some(Address { path, ..parsed })
    }

    /// `#` and its anchor, if it has one.
    pub fn fragment(&self) -> String {
        let fragment = encode(&self.anchor) + self.directive;
        if fragment.is_empty() { fragment } else { format!("#{fragment}") }
    }
}

/// Follows a link from a file to another path, unless it leaves the root.
pub fn follow(from: &str, link: &str) -> Option<String> {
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
