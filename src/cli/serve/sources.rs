//! Waits for a site's files to change.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use same_file::Handle;

use crate::diagnostic::Report;
use crate::site;

const FOLDERS: [&str; 3] = ["content", "templates", "static"];
/// An editor's save is several events, which come this close together.
const QUIET: Duration = Duration::from_millis(5);
const LONGEST_BURST: Duration = Duration::from_millis(500);
/// No event tells that a folder above the site, or a link to it, has been replaced.
const BETWEEN_LOOKS: Duration = Duration::from_millis(250);

pub struct Sources {
    /// The working directory, by name.
    start: Option<PathBuf>,
    site: PathBuf,
    watch: Watch,
    sender: Sender<notify::Result<Event>>,
    events: Receiver<notify::Result<Event>>,
}

/// A watch stays with a folder that is moved or deleted, not with its name.
struct Watch {
    folders: Vec<Option<Handle>>,
    /// The site's folder as events name it.
    root: PathBuf,
    _watcher: RecommendedWatcher,
}

fn cannot_watch(error: impl std::fmt::Display) -> Report {
    Report::failure(
        format!("cannot watch the site's files: {error}"),
        "the system may limit how many can be watched; `stepmark build` needs none",
    )
}

/// What the names of the site and of its folders lead to now.
fn folders(site: &Path) -> Vec<Option<Handle>> {
    let paths = [site.to_owned()].into_iter().chain(FOLDERS.map(|folder| site.join(folder)));
    paths.map(|path| path.is_dir().then(|| Handle::from_path(path).ok()).flatten()).collect()
}

impl Watch {
    /// A folder that is not there is watched when it comes.
    fn new(site: &Path, sender: Sender<notify::Result<Event>>) -> Result<Watch, Report> {
        let folders = folders(site);
        let root = site.canonicalize().unwrap_or_else(|_| site.to_owned());
        let mut watcher = notify::recommended_watcher(sender).map_err(cannot_watch)?;
        if let Err(error) = watcher.watch(&root, RecursiveMode::NonRecursive)
            && matches!(error.kind, notify::ErrorKind::MaxFilesWatch)
        {
            return Err(cannot_watch(error));
        }
        for folder in FOLDERS {
            _ = watcher.watch(&root.join(folder), RecursiveMode::Recursive);
        }
        Ok(Watch { folders, root, _watcher: watcher })
    }

    /// Whether an event may have changed the site.
    fn matters(&self, event: &Event) -> bool {
        let is_source = |path: &PathBuf| {
            let names = path.strip_prefix(&self.root).into_iter().flatten();
            let names = Vec::from_iter(names.map(|name| name.to_string_lossy()));
            names.first().is_some_and(|top| FOLDERS.contains(&&**top) || top == "stepmark.toml")
                && !names.iter().any(|name| site::is_litter(name))
        };
        let is_write = !matches!(event.kind, EventKind::Access(_));
        event.need_rescan() || (is_write && event.paths.iter().any(is_source))
    }
}

impl Sources {
    pub fn watch(site: &Path) -> Result<Sources, Report> {
        let (sender, events) = mpsc::channel();
        let site = std::path::absolute(site).map_err(cannot_watch)?;
        let watch = Watch::new(&site, sender.clone())?;
        Ok(Sources { start: std::env::current_dir().ok(), site, watch, sender, events })
    }

    pub fn wait_for_change(&mut self) -> Result<(), Report> {
        let mut looked = Instant::now();
        loop {
            let until_look = BETWEEN_LOOKS.saturating_sub(looked.elapsed());
            let has_changed = match self.events.recv_timeout(until_look) {
                Ok(event) => event.is_ok_and(|event| self.watch.matters(&event)),
                Err(RecvTimeoutError::Timeout) => {
                    looked = Instant::now();
                    self.is_replaced()
                }
                Err(error) => return Err(cannot_watch(error)),
            };
            if has_changed {
                break;
            }
        }
        let start = Instant::now();
        while start.elapsed() < LONGEST_BURST && self.events.recv_timeout(QUIET).is_ok() {}
        if self.is_replaced() {
            self.watch = Watch::new(&self.site, self.sender.clone())?;
            // The site is read by the path that was typed, which may start in a replaced folder.
            _ = self.start.as_ref().map(std::env::set_current_dir);
        }
        Ok(())
    }

    fn is_replaced(&self) -> bool {
        folders(&self.site) != self.watch.folders
    }
}
