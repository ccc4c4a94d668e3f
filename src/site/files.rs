//! Finds and reads source files.

use std::io::Read;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::diagnostic::{Diagnostic, Diagnostics, Report, Severity, Source};
use crate::kafka::limits;

pub struct Found {
    pub path: PathBuf,
    /// The path below the folder that was walked, with `/` on every system.
    pub relative: String,
}

/// A path in the site, without a leading `./` for messages to carry around.
pub fn inside(site: &Path, name: &str) -> PathBuf {
    if site == Path::new(".") { name.into() } else { site.join(name) }
}

/// What editors and operating systems leave lying around.
fn is_litter(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() > 0
        && name != ".well-known"
        && (name.starts_with(['.', '#']) || name.ends_with('~') || name == "4913")
}

/// Every file below a folder, in a fixed order. Symbolic links are followed to files only.
pub fn walk(folder: &Path, report: &mut Report) -> Vec<Found> {
    if !folder.is_dir() {
        return Vec::new();
    }
    let mut found = Vec::new();
    for entry in
        WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(|entry| !is_litter(entry))
    {
        match entry {
            Err(error) => {
                report.add(Severity::Error, &error.to_string(), "check the folder's permissions")
            }
            Ok(entry) if entry.path().is_file() => {
                let relative = entry.path().strip_prefix(folder).unwrap_or(entry.path());
                let parts: Vec<_> = relative.iter().map(|part| part.to_string_lossy()).collect();
                found.push(Found { relative: parts.join("/"), path: entry.into_path() });
            }
            Ok(entry) if entry.depth() > 0 && entry.path_is_symlink() => {
                let message = format!("{}: this link is not followed", entry.path().display());
                report.add(
                    Severity::Warning,
                    &message,
                    "a symbolic link is followed only if it leads to a file",
                );
            }
            Ok(_) => {}
        }
    }
    found
}

pub fn unreadable(path: &Path, error: std::io::Error) -> Report {
    Report::failure(
        format!("{}: cannot read this file: {error}", path.display()),
        "check its name and permissions",
    )
}

/// Reads a text file that an author wrote.
pub fn read_source(path: &Path) -> Result<Source, Report> {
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
        Ok(text) => Ok(Source::new(name, text)),
        Err(error) => {
            let source = Source::new(name, &String::from_utf8_lossy(&bytes[..error.valid_up_to()]));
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
