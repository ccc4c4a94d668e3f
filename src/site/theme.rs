//! The templates and static files built into the binary, and a site's own in their place.

use std::collections::BTreeMap;
use std::path::Path;

use include_dir::{Dir, DirEntry, include_dir};
use tera::Tera;

use super::files;
use super::output::File;
use crate::diagnostic::Report;

static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates");
static STATIC: Dir = include_dir!("$CARGO_MANIFEST_DIR/static");

pub struct Theme {
    pub tera: Tera,
    pub files: Vec<File>,
}

fn built_in(folder: &'static Dir) -> Vec<(String, &'static [u8])> {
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

impl Theme {
    pub fn load(site: &Path, report: &mut Report) -> Option<Theme> {
        let mut templates: BTreeMap<String, String> = built_in(&TEMPLATES)
            .into_iter()
            .map(|(name, bytes)| (name, String::from_utf8_lossy(bytes).into_owned()))
            .collect();
        for found in files::walk(&files::inside(site, "templates"), report) {
            templates.extend(
                report
                    .keep(files::read_source(&found.path))
                    .map(|source| (found.relative, source.text)),
            );
        }
        let mut statics = BTreeMap::new();
        for (path, bytes) in built_in(&STATIC) {
            statics.insert(
                path.clone(),
                File {
                    path,
                    bytes: bytes.to_vec(),
                    origin: "Stepmark's own static files".to_owned(),
                },
            );
        }
        for found in files::walk(&files::inside(site, "static"), report) {
            let bytes = report.keep(
                std::fs::read(&found.path).map_err(|error| files::unreadable(&found.path, error)),
            )?;
            let origin = found.path.display().to_string();
            statics.insert(found.relative.clone(), File { path: found.relative, bytes, origin });
        }
        let mut tera = Tera::new();
        tera.register_filter("address", |text: &str, _: tera::Kwargs, _: &tera::State| {
            super::links::encode(text)
        });
        report.keep(tera.add_raw_templates(templates).map_err(template_error))?;
        Some(Theme { tera, files: statics.into_values().collect() })
    }
}
