//! What has become of each producer's records, as far as it knows, and which of them are lost.

use super::clients::chips;
use crate::kafka::settings::Setting;
use crate::kafka::words;
use crate::kafka::{Field, Name};
use crate::scenario::{Assertion, Library};
use crate::stage::Scene;
use crate::stage::memory::Ever;
use crate::stage::panel::phrase::{Phrase, Tone, plain, toned};
use crate::stage::panel::phrase::{Style, styled};
use crate::stage::panel::{Block, ClientRow, Panel, PanelId};
use crate::trace::{ProducerView, SendResult};

/// For a run without transactions that compares producers, or in which their answers matter.
pub fn panel(scene: Scene) -> Option<Panel> {
    let in_file_order = scene
        .setup
        .clients
        .iter()
        .filter_map(|client| scene.after.producers.get_key_value(&client.name));
    let shown: Vec<_> =
        in_file_order.filter(|(name, _)| !scene.last().producers[*name].sent.is_empty()).collect();
    let is_wanted = shown.len() > 1
        || (shown.len() == 1 && scene.ever(Ever::AnswersMatter, || answers_matter(scene)));
    (is_wanted && scene.last().transactions.is_empty()).then(|| {
        let rows = shown.iter().map(|(name, view)| describe(scene, name, view)).collect();
        let label = if shown.len() == 1 { "Producer" } else { "Producers" };
        Panel::new(PanelId::Producers, label).with(Block::Clients(rows))
    })
}

fn answers_matter(scene: Scene) -> bool {
    let last = scene.last();
    let mut expectations = scene.run.steps[scene.run.key_step()].expectations.iter();
    let is_left_waiting = |step: Scene| {
        step.after
            .producers
            .values()
            .any(|view| view.counts.has_steady || view.counts.acked < view.sent.len())
    };
    expectations.any(|expectation| {
        matches!(
            &expectation.assertion,
            Assertion::Field(condition) if condition.query.field == Field::Acked
        )
    }) || scene.every_step().any(is_left_waiting)
        || last.producers.values().any(|view| view.sent_with(SendResult::Lost).len() > 0)
}

/// The words for how a record stands, in the order in which they are shown, each with its tone.
const RESULTS: [(SendResult, &str, Tone); 8] = [
    (SendResult::Acked, "acknowledged", Tone::Done),
    (SendResult::Lost, "acknowledged, then lost", Tone::Loss),
    (SendResult::Unconfirmed, "counted as sent", Tone::Plain),
    (SendResult::InFlight, "awaiting an answer", Tone::Open),
    (SendResult::Retrying, "about to retry", Tone::Open),
    (SendResult::Buffered, "in the buffer", Tone::Plain),
    (SendResult::Failed, "failed", Tone::Loss),
    (SendResult::Abandoned, "pending when it died", Tone::Loss),
];

fn describe(scene: Scene, name: &Name, view: &ProducerView) -> ClientRow {
    let groups = RESULTS.iter().filter_map(|(result, label, tone)| {
        let payloads = view.sent_with(*result).map(|sent| &sent.payload);
        let records = match view.counts.has_steady {
            true => styled(Style::Chip(*tone), words::count(view.count_with(*result), "record")),
            false => chips(payloads, *tone),
        };
        (view.count_with(*result) > 0).then(|| plain(label) + " " + records)
    });
    let mut parts: Vec<_> = groups.collect();
    let is_retrying = view.sent_with(SendResult::Retrying).len() > 0;
    let refusal = view.caller.response.filter(|_| is_retrying).map(|code| code.to_string());
    let cause = view.caller.error.map(|exception| exception.to_string()).or(refusal);
    parts.extend(cause.map(|cause| toned(Tone::Loss, cause)));
    if parts.is_empty() {
        parts.push(toned(Tone::Aside, "nothing sent"));
    }
    let setting = match scene.setup.client(name) {
        Some(client) if client.library == Library::Java => {
            format!("acks={}", scene.settings_of(client).text(Setting::Acks).replace("-1", "all"))
        }
        _ => "librdkafka".to_owned(),
    };
    ClientRow::new(name, setting, Phrase::join(parts, " · "))
}
