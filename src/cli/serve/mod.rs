//! `stepmark serve`: a preview on loopback that follows the sources.

mod listen;
mod respond;
mod sources;

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use tokio::sync::watch;

use self::listen::Listener;
use self::sources::Sources;
use super::terminal::{Terminal, print};
use crate::diagnostic::Report;
use crate::kafka::words;
use crate::site::{self, BuildOptions, Preview};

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
    let mut numbers = 0_u64..;
    let mut edition = |preview: &Arc<Preview>| Edition {
        name: format!("{}-{}", std::process::id(), numbers.next().unwrap_or_default()),
        preview: preview.clone(),
    };
    let mut preview = Arc::new(Preview::open(site, options));
    terminal.tell(preview.report());
    let (latest, editions) = watch::channel(edition(&preview));
    std::thread::spawn(move || listener.run(&editions));
    print(&format!(
        "Previewing {} at {address} until Ctrl-C\n",
        words::count(preview.scenarios(), "scenario")
    ))?;
    loop {
        sources.wait_for_change()?;
        let (start, was_sound) = (Instant::now(), preview.errors().is_none());
        preview = Arc::new(preview.refreshed());
        // The page need not wait for the checks of the whole site, which seldom take it back.
        let is_early = was_sound && preview.seems_sound();
        if is_early {
            latest.send_replace(edition(&preview));
        }
        let report = preview.report();
        if !is_early || report.has_errors() {
            latest.send_replace(edition(&preview));
        }
        terminal.tell(report);
        if !report.has_errors() {
            terminal.note(&format!("Rebuilt in {} ms", start.elapsed().as_millis()));
        }
    }
}
