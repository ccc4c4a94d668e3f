//! What other sites need to show a run: its snippet, and its oEmbed description.

use serde::Serialize;
use serde_json::json;

use super::address::encode;
use super::config::Config;
use super::content::Scenario;
use crate::scenario::Run;
use crate::stage::markup::escape;
use crate::walkthrough::Walkthrough;

const HEIGHT: u32 = 520;

/// The first three values are escaped for the host page's HTML.
#[derive(Serialize)]
pub struct Snippet {
    frame: String,
    page: String,
    title: String,
    /// The site's address, or what stands for it.
    base: String,
    /// Every run of the scenario as JSON, for the snippet's builder.
    runs: String,
    /// The index of this one.
    run: usize,
}

/// On another site, a variant's own title would not say what it is a variant of.
pub fn full_title(walkthrough: &Walkthrough, run: &Run) -> String {
    let story = walkthrough.title();
    run.variant.as_ref().map_or(story.to_owned(), |variant| format!("{story} · {}", variant.title))
}

impl Snippet {
    pub fn new(
        config: &Config,
        scenario: &Scenario,
        walkthrough: &Walkthrough,
        index: usize,
    ) -> Snippet {
        let base = config.base_url.as_deref().unwrap_or("https://YOUR-SITE/");
        let describe = |run: &Run| {
            let steps: Vec<_> = run
                .steps
                .iter()
                .map(|step| json!({ "id": step.id, "title": step.title }))
                .collect();
            json!({
                "title": walkthrough.title_of(run),
                "full": full_title(walkthrough, run),
                "folder": encode(&scenario.path(run.variant_id(), "")),
                "frame": encode(&scenario.address("embed", run.variant_id())),
                "key": run.key_step(),
                "steps": steps,
            })
        };
        let run = &walkthrough.scenario.runs[index];
        let [frame, page] = ["embed", "scenarios"].map(|section| {
            escape(format!("{base}{}", encode(&scenario.address(section, run.variant_id()))))
        });
        let runs =
            json!(walkthrough.scenario.runs.iter().map(describe).collect::<Vec<_>>()).to_string();
        Snippet {
            frame,
            page,
            title: escape(full_title(walkthrough, run)),
            base: base.to_owned(),
            runs,
            run: index,
        }
    }

    /// `card` is the full address of the run's social card.
    pub fn oembed(&self, config: &Config, title: &str, card: Option<String>) -> String {
        let Snippet { frame, title: escaped, .. } = self;
        let mut description = json!({
            "version": "1.0",
            "type": "rich",
            "title": title,
            "provider_name": config.title,
            "provider_url": self.base,
            "width": 720,
            "height": HEIGHT,
            "html": format!(r#"<iframe src="{frame}" title="{escaped}" width="720" height="{HEIGHT}" style="max-width: 100%" loading="lazy" frameborder="0"></iframe>"#),
        });
        if let Some(card) = card {
            description["thumbnail_url"] = card.into();
            description["thumbnail_width"] = super::raster::CARD.0.into();
            description["thumbnail_height"] = super::raster::CARD.1.into();
        }
        description.to_string() + "\n"
    }
}
