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
