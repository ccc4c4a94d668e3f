//! The templates and static files built into the binary, and a site's own in their place.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use include_dir::{Dir, DirEntry, include_dir};
use tera::Tera;

use super::config::Config;
use super::files;
use crate::diagnostic::Report;
use crate::small::SmallMap;
use crate::stage::{Paint, Scheme, light_colours};

static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates");
static STATIC: Dir = include_dir!("$CARGO_MANIFEST_DIR/static");
const PALETTE: &str = "css/base.css";
const DIAGRAMS: &str = "css/diagram.css";
/// Files that are published at the end of another, so that a site's own templates load them too.
const JOINED: [(&str, &[&str]); 6] = [
    ("js/playground/published.js", &["js/playground/link.js"]),
    ("js/playground/actions.js", &["js/playground/building.js"]),
    ("css/site.css", &["css/site/terms.css", "css/site/paths.css"]),
    ("js/theme.js", &["js/site/menu.js", "js/site/terms.js"]),
    (
        DIAGRAMS,
        &["css/callout.css", "css/map.css", "css/log.css", "css/timeline.css", "css/pictures.css"],
    ),
    (
        "js/motion.js",
        &["js/pictures.js", "js/motion-map.js", "js/motion-log.js", "js/motion-timeline.js"],
    ),
];
/// Files that are made of others, and weigh less than those, unless a site has its own.
const BUNDLED: [(&str, &[&str]); 3] = [
    (
        "css/playground.css",
        &[
            "css/playground/page.css",
            "css/playground/tools.css",
            "css/playground/stage.css",
            "css/playground/narrow.css",
        ],
    ),
    (
        "css/embedded.css",
        &[PALETTE, "css/prose.css", DIAGRAMS, "css/controls.css", "css/embed.css", "css/frame.css"],
    ),
    ("js/embedded.js", &["js/player.js", "js/motion.js", "js/embed.js", "js/frame.js"]),
];

pub struct Theme {
    /// Absent if a template has a mistake.
    pub tera: Option<Tera>,
    /// The site's own templates, by name.
    pub own_templates: SmallMap<String, String>,
    pub files: SmallMap<String, Asset>,
}

pub struct Asset {
    pub bytes: Cow<'static, [u8]>,
    pub origin: Arc<str>,
}

/// The files of a folder that is built into the binary, by their paths.
pub fn built_in(folder: &'static Dir) -> Vec<(String, &'static [u8])> {
    let files = |entry: &'static DirEntry| match entry {
        DirEntry::Dir(folder) => built_in(folder),
        DirEntry::File(file) => {
            vec![(file.path().to_string_lossy().replace('\\', "/"), file.contents())]
        }
    };
    folder.entries().iter().flat_map(files).collect()
}

pub fn template_error(error: tera::Error) -> Report {
    Report::failure(
        format!("a template failed\n{error}"),
        "mend that file in `templates/`, or remove it to get the built-in one",
    )
}

/// The light colours again, for a browser that lacks `light-dark()` and would have none at all.
fn fallback(palette: &str) -> String {
    let colours: String = light_colours(palette)
        .iter()
        .map(|(name, light)| format!("    {name}: {light};\n"))
        .collect();
    if colours.is_empty() {
        return colours;
    }
    format!("\n@supports not (color: light-dark(#000, #fff)) {{\n  :root {{\n{colours}  }}\n}}\n")
}

/// A vendored one must keep its comment, which is its licence.
fn is_own_script(path: &str) -> bool {
    path.ends_with(".js") && !path.starts_with("js/vendor/")
}

/// A script without the lines that are only comments, which would weigh on every embed.
fn without_comments(script: &[u8]) -> Vec<u8> {
    let mut is_in_comment = false;
    let is_code = |line: &&[u8]| {
        let line = line.trim_ascii();
        let ends = line.windows(2).position(|pair| pair == b"*/").map(|at| at + 2);
        let is_comment =
            is_in_comment || (line.starts_with(b"/*") && ends.is_none_or(|end| end == line.len()));
        is_in_comment = is_comment && ends.is_none();
        !is_comment && !line.starts_with(b"//")
    };
    script.split_inclusive(|byte| *byte == b'\n').filter(is_code).flatten().copied().collect()
}

fn join(assets: &mut SmallMap<String, Asset>) {
    for (path, parts) in JOINED {
        let parts = Vec::from_iter(parts.iter().filter_map(|part| assets.remove(*part)));
        let Some(whole) = assets.get_mut(path) else { continue };
        for part in parts {
            whole.bytes.to_mut().extend(b"\n".iter().chain(&*part.bytes));
        }
    }
}

fn bundle(assets: &mut SmallMap<String, Asset>, origin: &Arc<str>) {
    for (path, parts) in BUNDLED {
        let parts =
            Vec::from_iter(parts.iter().filter_map(|part| Some(&*assets.get(*part)?.bytes)));
        let whole = Asset { bytes: parts.join(&b'\n').into(), origin: origin.clone() };
        assets.entry(path.to_owned()).or_insert(whole);
    }
}

impl Theme {
    /// Without a site, it is the built-in one.
    pub fn load(site: Option<&Path>, config: &Config, report: &mut Report) -> Theme {
        let mut own = |folder| {
            site.map(|site| files::walk(&files::inside(site, folder), report)).unwrap_or_default()
        };
        let (templates, statics) = (own("templates"), own("static"));
        let read = |found: files::Found| {
            Some((found.relative, report.keep(files::read_template(&found.path))?.text))
        };
        let own_templates: SmallMap<String, String> =
            templates.into_iter().filter_map(read).collect();
        let mut templates: SmallMap<String, Cow<str>> = built_in(&TEMPLATES)
            .into_iter()
            .map(|(name, bytes)| (name, String::from_utf8_lossy(bytes)))
            .collect();
        templates.extend(own_templates.iter().map(|(name, text)| (name.clone(), text.into())));
        let mut tera = Tera::new();
        tera.register_filter("address", |text: &str, _: tera::Kwargs, _: &tera::State| {
            super::address::encode(text)
        });
        let tera =
            report.keep(tera.add_raw_templates(templates).map_err(template_error)).map(|()| tera);

        let origin: Arc<str> = "Stepmark's own static files".into();
        let asset = |(path, bytes): (String, &'static [u8])| {
            let bytes =
                if is_own_script(&path) { without_comments(bytes).into() } else { bytes.into() };
            (path, Asset { bytes, origin: origin.clone() })
        };
        let mut assets: SmallMap<_, _> = built_in(&STATIC).into_iter().map(asset).collect();
        for found in statics {
            let bytes =
                std::fs::read(&found.path).map_err(|error| files::unreadable(&found.path, error));
            let origin = found.path.display().to_string().into();
            // An unchanged copy of one of ours is published as ours is.
            let ours = STATIC.get_file(&found.relative).map(|file| file.contents());
            assets.extend(
                report
                    .keep(bytes)
                    .filter(|bytes| ours != Some(bytes))
                    .map(|bytes| (found.relative, Asset { bytes: bytes.into(), origin })),
            );
        }
        if let Some(palette) = assets.get_mut(PALETTE) {
            let palette = palette.bytes.to_mut();
            if !config.colours.is_empty() {
                palette.extend(format!("\n:root {{\n{}}}\n", config.colours).bytes());
            }
            palette.extend(fallback(&String::from_utf8_lossy(palette)).bytes());
        }
        join(&mut assets);
        bundle(&mut assets, &origin);
        Theme { tera, own_templates, files: assets }
    }

    /// A static file's text, or nothing.
    pub fn text(&self, path: &str) -> &str {
        self.files
            .get(path)
            .and_then(|asset| std::str::from_utf8(&asset.bytes).ok())
            .unwrap_or_default()
    }

    /// The style sheets that colour diagrams.
    pub fn sheets(&self) -> [&str; 2] {
        [PALETTE, DIAGRAMS].map(|path| self.text(path))
    }

    /// Colours pictures as this theme colours pages.
    pub fn paint(&self, scheme: Scheme) -> Paint<'_> {
        Paint::new(&self.sheets(), scheme)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_loses_only_whole_lines_of_comment() {
        let script = "// a\n/**\n * b\n */\n  /** c */\n/** @type {D} */ (d); /* e */\nf('//');\n";
        assert_eq!(
            without_comments(script.as_bytes()),
            b"/** @type {D} */ (d); /* e */\nf('//');\n"
        );
    }
}
