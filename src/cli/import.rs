//! `stepmark import`: reads saved output, and prints or writes a scenario.

use std::io::Read;
use std::path::PathBuf;

use clap::Args;

use super::terminal::{Terminal, print};
use crate::diagnostic::{Report, Source};
use crate::import::{Choices, import};
use crate::kafka::Name;
use crate::site;

const MOST_BYTES: u64 = 64 << 20;

#[derive(Args)]
pub struct Import {
    /// What the tools printed, in any order, and in one file or several
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Keep only these topics, and the groups that read them
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    topics: Vec<String>,
    /// Replace the name of a topic, group, rack or broker (kafka-ID). It can be given many times
    #[arg(long, value_name = "OLD=NEW", value_parser = rename)]
    rename: Vec<(Name, Name)>,
    /// The file to write, which must be new [default: standard output]
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
}

fn rename(text: &str) -> Result<(Name, Name), &'static str> {
    let (old, new) = text.rsplit_once('=').ok_or("write OLD=NEW")?;
    Ok((old.trim().into(), new.trim().into()))
}

impl Import {
    pub fn run(self, terminal: Terminal) -> Result<(), Report> {
        let read = |path: &PathBuf| {
            let (mut bytes, name) = (Vec::new(), path.display().to_string());
            let read = std::fs::File::open(path)
                .and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes));
            match read {
                Ok(length) if (length as u64) < MOST_BYTES => {
                    Ok(Source::new(name, &encoding_rs::UTF_8.decode(&bytes).0))
                }
                Ok(_) => Err(Report::about(
                    name,
                    "this file is larger than the limit of 64 MiB",
                    "run the tool with `--topic`",
                )),
                Err(error) => Err(Report::about(
                    name,
                    &format!("cannot read this file: {error}"),
                    "name the files to which you saved the tools' output",
                )),
            }
        };
        let files: Vec<Source> = self.files.iter().map(read).collect::<Result<_, _>>()?;
        let topics = self.topics.iter().map(|topic| topic.trim().into()).collect();
        let imported = import(&files, &Choices { topics, renames: self.rename })?;
        match &self.out {
            Some(path) if path.symlink_metadata().is_ok() => {
                return Err(Report::about(
                    path.display(),
                    "this file is there already",
                    "choose another name; nothing was written",
                ));
            }
            Some(path) => site::create(path, imported.text.as_bytes())?,
            None => print(&imported.text)?,
        }
        terminal.tell(&imported.notes);
        self.out.iter().for_each(|path| {
            terminal.note(&format!("Wrote {0}. `stepmark run {0}` plays it.", path.display()))
        });
        Ok(())
    }
}
