//! Results on standard output; messages and progress on standard error.

use std::io::{ErrorKind, IsTerminal, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::arguments::MessageFormat;
use crate::diagnostic::Report;
use crate::site::Progress;

#[derive(Clone, Copy)]
pub struct Terminal(pub MessageFormat);

impl Terminal {
    /// If writing fails there is nowhere left to say so.
    pub fn tell(self, report: &Report) {
        let text = match self.0 {
            MessageFormat::Human => report.styled(),
            MessageFormat::Json => report
                .messages()
                .iter()
                .map(|message| format!("{}\n", serde_json::json!(message)))
                .collect(),
        };
        _ = anstream::stderr().write_all(text.as_bytes());
    }

    /// Says what is going on, unless a program is reading.
    pub fn note(self, text: &str) {
        if self.0 == MessageFormat::Human {
            _ = writeln!(std::io::stderr(), "{text}");
        }
    }

    pub fn meter(self) -> Meter {
        let style = ProgressStyle::with_template("{msg:>8} {bar:30} {pos}/{len}")
            .expect("the template is valid");
        let is_drawn = std::io::stderr().is_terminal() && self.0 == MessageFormat::Human;
        let patience = if is_drawn { Meter::BEFORE_BAR } else { Meter::BETWEEN_LINES };
        Meter {
            is_drawn,
            terminal: self,
            bar: ProgressBar::hidden().with_style(style),
            due: Mutex::new(Instant::now() + patience),
        }
    }
}

/// Writes a result. A reader that has gone, such as `head`, is no fault.
pub fn print(text: &str) -> Result<(), Report> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Report::failure(
            format!("cannot write the output: {error}"),
            "check where it is redirected to",
        )),
        _ => Ok(()),
    }
}

/// Shows a build that takes long: as a bar on a terminal, and as a line now and then in a log.
pub struct Meter {
    terminal: Terminal,
    is_drawn: bool,
    bar: ProgressBar,
    due: Mutex<Instant>,
}

impl Meter {
    const BEFORE_BAR: Duration = Duration::from_millis(500);
    const BETWEEN_LINES: Duration = Duration::from_secs(10);
}

impl Progress for Meter {
    fn start(&self, task: &'static str, steps: usize) {
        self.bar.set_message(task);
        self.bar.set_position(0);
        self.bar.set_length(steps as u64);
    }

    fn advance(&self) {
        self.bar.inc(1);
        let Ok(mut due) = self.due.lock() else { return };
        if Instant::now() < *due || !self.bar.is_hidden() {
            return;
        }
        *due += Meter::BETWEEN_LINES;
        if self.is_drawn {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        } else {
            self.terminal.note(&format!(
                "{} {} of {}",
                self.bar.message(),
                self.bar.position(),
                self.bar.length().unwrap_or(0)
            ));
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
