//! What has become of each producer's records, as far as it knows, and which of them are lost.

use super::Scene;
use super::clients::{chips, row};
use super::markup::{element, text};
use super::panel::Panel;
use crate::kafka::settings::Setting;
use crate::kafka::{Field, Name};
use crate::scenario::{Claim, Library};
use crate::trace::{ProducerView, Sent, Status};

/// For a run without transactions that compares producers, or in which their answers matter.
pub fn panel(scene: Scene) -> Option<Panel> {
    let in_file_order = scene
        .setup
        .clients
        .iter()
        .filter_map(|client| scene.after.producers.get_key_value(&client.name));
    let shown: Vec<_> =
        in_file_order.filter(|(name, _)| !scene.last().producers[*name].sent.is_empty()).collect();
    let is_wanted = shown.len() > 1 || (shown.len() == 1 && answers_matter(scene));
    (is_wanted && scene.last().transactions.is_empty()).then(|| {
        let rows: String = shown.iter().map(|(name, view)| describe(scene, name, view)).collect();
        let label = if shown.len() == 1 { "Producer" } else { "Producers" };
        Panel::new(label).html(element("ul", "clients", rows))
    })
}

fn answers_matter(scene: Scene) -> bool {
    let last = scene.last();
    let mut expectations = scene.run.steps[scene.run.key_step()].expectations.iter();
    let is_left_waiting =
        |step: Scene| step.after.producers.values().any(|view| view.acked < view.sent.len());
    expectations.any(|expectation| matches!(&expectation.claim, Claim::Field(condition) if condition.query.field == Field::Acked))
        || scene.every_step().any(is_left_waiting)
        || last.producers.values().flat_map(|view| &view.sent).any(|sent| last.has_lost(sent))
}

/// The words for how a record stands, in the order in which they are shown, each with its tone.
const STANDINGS: [(&str, &str); 8] = [
    ("acknowledged", "done"),
    ("acknowledged, then lost", "loss"),
    ("counted as sent", ""),
    ("awaiting an answer", "open"),
    ("about to retry", "open"),
    ("in the buffer", ""),
    ("failed", "loss"),
    ("pending when it died", "loss"),
];

fn standing(scene: Scene, sent: &Sent) -> usize {
    match sent.status {
        Status::Acked(Some(_)) => usize::from(scene.after.has_lost(sent)),
        Status::Acked(None) => 2,
        Status::InFlight => 3,
        Status::Retrying => 4,
        Status::Buffered => 5,
        Status::Failed => 6,
        Status::Abandoned => 7,
    }
}

fn describe(scene: Scene, name: &Name, view: &ProducerView) -> String {
    let mut payloads = STANDINGS.map(|_| Vec::new());
    view.sent.iter().for_each(|sent| payloads[standing(scene, sent)].push(&sent.payload));
    let groups = STANDINGS.iter().zip(payloads).filter(|(_, payloads)| !payloads.is_empty());
    let mut parts: Vec<_> = groups
        .map(|((label, tone), payloads)| format!("{label} {}", chips(payloads.into_iter(), tone)))
        .collect();
    let is_retrying = view.sent.iter().any(|sent| sent.status == Status::Retrying);
    let refusal = view.caller.response.filter(|_| is_retrying).map(|code| code.to_string());
    let cause = view.caller.error.map(|exception| exception.to_string()).or(refusal);
    parts.extend(cause.map(|cause| text("span", "loss", cause)));
    if parts.is_empty() {
        parts.push(text("span", "aside", "nothing sent"));
    }
    let setting = match scene.setup.client(name) {
        Some(client) if client.library == Library::Java => {
            format!("acks={}", scene.settings_of(client).text(Setting::Acks).replace("-1", "all"))
        }
        _ => "librdkafka".to_owned(),
    };
    row(name, setting, &parts.join(" · "))
}
