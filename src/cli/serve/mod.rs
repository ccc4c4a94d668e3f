//! `stepmark serve`: a preview on loopback that follows the sources.

mod listen;
mod respond;

use std::path::{Component, Path};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::watch;

use self::listen::Listener;
use super::terminal::{Terminal, print};
use crate::diagnostic::Report;
use crate::kafka::words;
use crate::site::{self, BuildOptions, Preview};

const FOLDERS: [&str; 3] = ["content", "templates", "static"];
/// An editor's save is several events, which come this close together.
const QUIET: Duration = Duration::from_millis(15);
const LONGEST_BURST: Duration = Duration::from_millis(500);

/// The site as last built.
#[derive(Clone)]
struct Edition {
    /// Tells it from every other, also of an earlier process.
    name: String,
    preview: Arc<Preview>,
}

pub fn serve(site: &Path, port: u16, terminal: Terminal) -> Result<(), Report> {
    let mut report = Report::default();
    site::scenario_files(site, &mut report);
    if report.has_errors() {
        return Err(report);
    }
    let listener = Listener::bind(port).map_err(|error| {
        Report::failure(
            format!("cannot listen on port {port}: {error}"),
            "choose another with `--port`, or `--port 0` for any that is free",
        )
    })?;
    let address = format!("http://{}/", listener.address);
    let mut sources = Sources::watch(site)?;
    let options =
        BuildOptions { base_url: Some(address.clone()), drafts: true, ..BuildOptions::default() };
    let edition = |preview, number: u64| Edition {
        name: format!("{}-{number}", std::process::id()),
        preview: Arc::new(preview),
    };
    let mut current = edition(Preview::open(site, options), 0);
    terminal.tell(&current.preview.report);
    let (latest, editions) = watch::channel(current.clone());
    std::thread::spawn(move || listener.run(&editions));
    print(&format!(
        "Previewing {} at {address} until Ctrl-C\n",
        words::count(current.preview.scenarios(), "scenario")
    ))?;
    for number in 1.. {
        sources.wait_for_change()?;
        let start = Instant::now();
        current = edition(current.preview.refreshed(), number);
        latest.send_replace(current.clone());
        terminal.tell(&current.preview.report);
        if !current.preview.report.has_errors() {
            terminal.note(&format!("Rebuilt in {} ms", start.elapsed().as_millis()));
        }
    }
    Ok(())
}

struct Sources {
    site: std::path::PathBuf,
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
}

fn cannot_watch(error: impl std::fmt::Display) -> Report {
    Report::failure(
        format!("cannot watch the site's files: {error}"),
        "the system may limit how many can be watched; `stepmark build` needs none",
    )
}

impl Sources {
    fn watch(site: &Path) -> Result<Sources, Report> {
        let (sender, events) = mpsc::channel();
        let site = site.canonicalize().map_err(cannot_watch)?;
        let mut watcher = notify::recommended_watcher(sender).map_err(cannot_watch)?;
        watcher.watch(&site, RecursiveMode::NonRecursive).map_err(cannot_watch)?;
        let mut sources = Sources { site, watcher, events };
        FOLDERS.into_iter().for_each(|folder| sources.watch_folder(folder));
        Ok(sources)
    }

    /// One that is not there yet is watched when it comes.
    fn watch_folder(&mut self, folder: &str) {
        _ = self.watcher.watch(&self.site.join(folder), RecursiveMode::Recursive);
    }

    fn wait_for_change(&mut self) -> Result<(), Report> {
        while !self.events.recv().map(|event| self.note(event)).map_err(cannot_watch)? {}
        let start = Instant::now();
        while start.elapsed() < LONGEST_BURST
            && let Ok(event) = self.events.recv_timeout(QUIET)
        {
            self.note(event);
        }
        Ok(())
    }

    /// Whether an event may have changed the site.
    fn note(&mut self, event: notify::Result<Event>) -> bool {
        let Ok(event) = event else { return false };
        let mut matters = event.need_rescan();
        for path in event.paths.iter().filter(|_| !matches!(event.kind, EventKind::Access(_))) {
            let names = path.strip_prefix(&self.site).into_iter().flat_map(Path::components);
            let names: Vec<_> =
                names.map(Component::as_os_str).map(|name| name.to_string_lossy()).collect();
            let Some(first) =
                names.first().filter(|_| !names.iter().any(|name| site::is_litter(name)))
            else {
                continue;
            };
            matters |= FOLDERS.contains(&&**first) || first == "stepmark.toml";
            if names.len() == 1 && FOLDERS.contains(&&**first) {
                self.watch_folder(first);
            }
        }
        matters
    }
}
