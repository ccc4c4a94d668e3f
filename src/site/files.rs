//! Finds, reads and saves single files.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::diagnostic::{Diagnostic, Diagnostics, Report, Severity, Source};
use crate::kafka::limits;
use crate::scenario::secrets;

pub struct Found {
    pub path: PathBuf,
    /// The path below the folder that was walked, with `/` on every system.
    pub relative: String,
}

/// A path in the site, without a leading `./` for messages to carry around.
pub fn inside(site: &Path, name: &str) -> PathBuf {
    if site == Path::new(".") { name.into() } else { site.join(name) }
}

/// A file's name without its folder and `.md`.
pub fn stem(file: &str) -> &str {
    let name = file.rsplit('/').next().unwrap_or(file);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// What editors and operating systems leave lying around.
pub fn is_litter(name: &str) -> bool {
    name != ".well-known" && (name.starts_with(['.', '#']) || name.ends_with('~') || name == "4913")
}

/// Every file below a folder, in a fixed order. Symbolic links are followed to files only.
pub fn walk(folder: &Path, report: &mut Report) -> Vec<Found> {
    if !folder.is_dir() {
        return Vec::new();
    }
    let mut found = Vec::new();
    let is_wanted =
        |entry: &DirEntry| entry.depth() == 0 || !is_litter(&entry.file_name().to_string_lossy());
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_wanted) {
        match entry {
            Err(error) => {
                report.add(Severity::Error, &error.to_string(), "check the folder's permissions")
            }
            Ok(entry) if entry.file_type().is_file() || entry.path().is_file() => {
                let relative = entry.path().strip_prefix(folder).unwrap_or(entry.path());
                let parts: Vec<_> = relative.iter().map(|part| part.to_string_lossy()).collect();
                found.push(Found { relative: parts.join("/"), path: entry.into_path() });
            }
            Ok(entry) if entry.depth() > 0 && entry.path_is_symlink() => {
                report.add_about(
                    &entry.path().display().to_string(),
                    Severity::Warning,
                    "this link is not followed",
                    "a symbolic link is followed only if it leads to a file",
                );
            }
            Ok(_) => {}
        }
    }
    found
}

pub fn unreadable(path: &Path, error: std::io::Error) -> Report {
    let hint = match error.kind() {
        io::ErrorKind::IsADirectory => {
            "this is a folder; name a scenario's file, or `stepmark check` the site"
        }
        io::ErrorKind::NotFound => "give its whole path, such as content/MODULE/SLUG.md",
        _ => "check its name and permissions",
    };
    Report::about(path.display(), &format!("cannot read this file: {error}"), hint)
}

/// Reads a scenario, a page or the configuration, with its properties files and without secrets.
pub fn read_source(path: &Path) -> Result<Source, Report> {
    super::properties::take_in(read_text(path, secrets::source)?, path.parent().unwrap_or(path))
}

pub fn read_template(path: &Path) -> Result<Source, Report> {
    read_text(path, Source::new)
}

fn read_text(path: &Path, clean: fn(String, &str) -> Source) -> Result<Source, Report> {
    let name = path.display().to_string();
    let mut bytes = Vec::new();
    // Twice the limit leaves room for a BOM and CRLF. The parser judges what is left.
    let most = 2 * limits::FILE_BYTES + 8;
    std::fs::File::open(path)
        .and_then(|file| file.take(most as u64).read_to_end(&mut bytes))
        .map_err(|error| unreadable(path, error))?;
    if bytes.len() == most {
        return Err(Report::failure(
            format!("{name}:1:1: this file is larger than the limit of 1 MiB"),
            "make it smaller",
        ));
    }
    match std::str::from_utf8(&bytes) {
        Ok(text) => Ok(clean(name, text)),
        Err(error) => {
            let source = clean(name, &String::from_utf8_lossy(&bytes[..error.valid_up_to()]));
            let end = source.text.len();
            let mut found = Diagnostics::default();
            found.push(
                Diagnostic::error((end..end).into(), "this file is not UTF-8")
                    .hint("save it again as UTF-8"),
            );
            Err(Report::of(&source, found))
        }
    }
}

/// Reads a recording, if there is one.
pub fn read_recording(path: &Path) -> Result<Option<Source>, Report> {
    match std::fs::read_to_string(path) {
        Ok(text) => Ok(Some(Source::data(path.display().to_string(), text))),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(unreadable(path, error)),
    }
}

pub fn unwritable(path: &Path) -> impl Fn(io::Error) -> Report {
    move |error| {
        Report::about(
            path.display(),
            &format!("cannot write here: {error}"),
            "check permissions and free space",
        )
    }
}

/// Writes beside a file and renames, so that a failure leaves what was there whole.
pub fn save(path: &Path, bytes: &[u8]) -> Result<(), Report> {
    let write = || {
        // Renaming would replace a device such as `/dev/stdout`.
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            return std::fs::write(path, bytes);
        }
        draft_beside(path, bytes)?.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(unwritable(path))
}

/// Writes a new file whole or not at all, and replaces none.
pub fn create(path: &Path, bytes: &[u8]) -> Result<(), Report> {
    let write =
        || draft_beside(path, bytes)?.persist_noclobber(path).map_err(|failure| failure.error);
    write().map(drop).map_err(unwritable(path))
}

fn draft_beside(path: &Path, bytes: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder)?;
    let create = |path: &Path| std::fs::File::create_new(path);
    let mut draft = tempfile::Builder::new().make_in(folder, create)?;
    draft.write_all(bytes)?;
    Ok(draft)
}
