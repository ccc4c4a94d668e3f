//! `stepmark export`: its flags, and which formats each of them goes with.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use strum::VariantNames;

use super::terminal::Terminal;
use crate::diagnostic::Report;
use crate::scenario::Lead;
use crate::site::{self, Format};
use crate::stage::{Extent, Scheme, Size};

#[derive(Args)]
pub struct Export {
    /// The Markdown file of a scenario or a path, a site's folder, or the slug of one of Stepmark's own scenarios
    #[arg(value_name = "FILE|SITE")]
    from: PathBuf,
    /// What to write. A path or a whole site can be html or epub
    #[arg(long, value_name = "F")]
    format: Format,
    /// The file to write, which replaces an earlier export
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// For svg, png and gif: the step, by id or number [default: the key step, and for gif all]
    #[arg(long, value_name = "ID")]
    step: Option<String>,
    /// For svg, png and gif: take the step from this variant
    #[arg(long, value_name = "ID")]
    variant: Option<String>,
    /// The picture that leads every step [default: each step's own]
    #[arg(long, value_name = "PICTURE", value_parser = PossibleValuesParser::new(Lead::VARIANTS).try_map(|name| name.parse::<Lead>()))]
    show: Option<Lead>,
    /// For svg and png: add the panels that a page folds away
    #[arg(long)]
    panels: bool,
    /// For png and gif: the size in pixels [default for gif: 1280x720]
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,
    /// For md: leave out each step's script
    #[arg(long)]
    no_scripts: bool,
    /// The colours of pictures, also those in Markdown
    #[arg(long, default_value = "light", value_parser = PossibleValuesParser::new(["light", "dark"]).try_map(|name| name.parse::<Scheme>()))]
    theme: Scheme,
    /// The address of the published site, for links to pages that the export lacks
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// Replace a file that is no earlier export
    #[arg(long)]
    force: bool,
}

impl Export {
    pub fn run(self, terminal: Terminal) -> Result<(), Report> {
        if let Some(conflict) = self.conflict() {
            clap::Error::raw(ErrorKind::ArgumentConflict, format!("{conflict}\n")).exit();
        }
        let Export { from, format, out, step, variant, show, size, base_url, force, .. } = self;
        let extent = if self.panels { Extent::Everything } else { Extent::Lead };
        let (scheme, has_scripts) = (self.theme, !self.no_scripts);
        let request = site::Export {
            from,
            format,
            out,
            step,
            variant,
            show,
            extent,
            size,
            has_scripts,
            scheme,
            base_url,
            force,
        };
        terminal.tell(&site::export(&request)?);
        terminal.note(&format!("Wrote {}", request.out.display()));
        Ok(())
    }

    fn conflict(&self) -> Option<&'static str> {
        let all = [
            (
                (self.step.is_some() || self.variant.is_some()) && !self.format.is_picture(),
                "`--step` and `--variant` choose a picture, so they need `--format svg`, `--format png` or `--format gif`",
            ),
            (
                self.panels && !matches!(self.format, Format::Svg | Format::Png),
                "`--panels` adds to a picture, so it needs `--format svg` or `--format png`",
            ),
            (
                self.size.is_some() && !matches!(self.format, Format::Png | Format::Gif),
                "`--size` needs `--format png` or `--format gif`",
            ),
            (self.no_scripts && self.format != Format::Md, "`--no-scripts` needs `--format md`"),
        ];
        all.into_iter().find(|(holds, _)| *holds).map(|(_, message)| message)
    }
}
