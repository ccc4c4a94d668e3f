//! The playground's page and what it loads: the engine, and a scenario's source. Both are classic
//! scripts, because a page on disk can load nothing else.

use base64::Engine;
use serde_json::json;
use tera::Context;

use super::batch::Batch;
use super::content::Scenario;
use crate::kafka::help;
use crate::scenario::{Run, secrets};
use crate::walkthrough::{Verification, Walkthrough};

const ENGINE: &[u8] = include_bytes!("../../playground/engine.wasm.xz");
const UNPACKER: &[u8] = include_bytes!("../../playground/unpacker.wasm");

pub fn add(batch: &mut Batch) {
    let project = batch.project;
    batch.origin = "the playground (`playground = false` in stepmark.toml leaves it out)".into();
    let mut context = Context::new();
    context.insert("verbs", &help::verbs());
    context.insert("fields", &help::fields());
    batch.offer_page("playground.html", "playground/index.html", &mut context);
    batch.offer("playground/notices.txt", || Ok(include_str!("../../notices/playground.txt")));
    batch.offer("js/playground/engine.js", || {
        let inputs = json!({ "sheets": project.theme.sheets(), "blank": crate::playground::BLANK });
        Ok(format!("var PLAYGROUND_ENGINE = {inputs};\n"))
    });
    // No template names this one, since all the page's later scripts would wait for it.
    batch.offer("js/playground/module.js", || {
        let modules =
            [UNPACKER, ENGINE].map(|bytes| base64::prelude::BASE64_STANDARD.encode(bytes));
        Ok(format!("var PLAYGROUND_MODULE = {};\n", json!(modules)))
    });
}

pub fn add_source(batch: &mut Batch, scenario: &Scenario, walkthrough: &Walkthrough) {
    let describe = |(run, verification): (&Run, &Verification)| {
        let steps: Vec<&str> = run.steps.iter().map(|step| step.id.as_str()).collect();
        let checked = verification.model_only.is_none();
        json!({ "variant": run.variant_id(), "steps": steps, "checked": checked })
    };
    let runs = walkthrough.scenario.runs.iter().zip(&walkthrough.verifications).map(describe);
    let source = secrets::publishable(&scenario.source.text);
    let published = json!({ "source": source, "runs": Vec::from_iter(runs) });
    batch.offer(&scenario.path(None, "source.js"), || {
        Ok(format!("var PLAYGROUND_SCENARIO = {published};\n"))
    });
}
