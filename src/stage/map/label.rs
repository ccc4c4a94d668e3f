//! What an arrow says: its API above the line, a record on it, and its outcome below.

use super::traffic::{News, Passage, Transfer};
use crate::kafka::{Api, PartitionId, words};
use crate::stage::Scene;
use crate::stage::drawing::{Glyph, fit, text_width};
use crate::trace::event::Excerpt;
use crate::trace::message::{Body, RequestContent, ResponseContent};

/// A line of a label is no wider than this, so that it fits between two columns.
const WIDTH: i32 = 102;
pub const LINE: i32 = 12;

#[derive(Clone, Debug, Default)]
pub struct Label {
    pub title: String,
    /// The records that ride on it.
    pub rider: Option<String>,
    pub note: String,
    /// Whether the note is a success.
    pub is_ticked: bool,
    pub tone: &'static str,
    /// The sign at which it stops short.
    pub stop: Option<Glyph>,
}

impl Label {
    /// `others` are the step's arrows. An answer leaves its API to its request, if that is among them.
    pub fn of(scene: Scene, transfer: &Transfer, others: &[Transfer]) -> Label {
        let look = transfer.look;
        let has_request = look.is_answer
            && others.iter().any(|other| {
                (&other.from, other.look.api, other.look.is_answer)
                    == (&transfer.to, look.api, false)
            });
        let is_plain = look.is_answer && look.api == Api::Produce;
        let title = match () {
            () if has_request || is_plain => String::new(),
            () if transfer.tries > 1 => format!("{} ×{}", look.api, transfer.tries),
            () if look.api == Api::EndTxn && transfer.count > 1 => {
                format!("{} ×{}", look.api, transfer.count)
            }
            () if look.is_retry && !look.is_answer => format!("{} again", look.api),
            () => look.api.to_string(),
        };
        let (said, is_ticked) = match transfer.messages(scene).map(|[_, last]| &last.body) {
            Some(Body::Request { content, .. }) => (asked(look.api, content), false),
            Some(Body::Response { content, .. }) => match answered(transfer, content) {
                (_, true) if scene.is_first_look() => ("stored".to_owned(), true),
                said => said,
            },
            None => (String::new(), false),
        };
        let (tone, stop, fate) = match look.passage {
            Passage::Delivered if look.news == News::Error => ("loss", None, ""),
            Passage::Delivered => ("", None, ""),
            Passage::Unanswered => ("loss", None, "no answer"),
            Passage::Held => ("open", Some(Glyph::Paused), "held"),
            Passage::Queued => ("open", Some(Glyph::Paused), "queued"),
            Passage::Lost => ("loss", Some(Glyph::Cross), "lost"),
            Passage::Refused => ("loss", Some(Glyph::Cross), "refused"),
            Passage::Unheard => ("loss", Some(Glyph::Cross), "no answer"),
            Passage::Dropped => ("loss", Some(Glyph::Cross), "dropped"),
            Passage::CutOff => ("loss", Some(Glyph::Cross), "cut off"),
        };
        let note = match fate {
            "" => said,
            _ if look.is_answer && look.news == News::Error => format!("error {fate}"),
            _ if look.is_answer => format!("answer {fate}"),
            _ => fate.to_owned(),
        };
        let is_ticked = is_ticked && fate.is_empty();
        Label { title, rider: rider(scene, transfer), note, is_ticked, tone, stop }
    }

    /// How far it reaches above its line, and below.
    pub fn reach(&self) -> (i32, i32) {
        let reach = |text: &str| 10 + LINE * lines(text).len() as i32;
        (reach(&self.title), reach(&self.note))
    }

    /// All of it in a line, with or without its records.
    pub fn phrase(&self, with_rider: bool) -> String {
        let rider = self.rider.as_deref().filter(|_| with_rider).unwrap_or_default();
        let head = format!("{} {rider}", self.title);
        match (head.trim(), &*self.note) {
            ("", "") => "answer".to_owned(),
            (part, "") | ("", part) => part.to_owned(),
            (head, note) => format!("{head}: {note}"),
        }
    }
}

fn rider(scene: Scene, transfer: &Transfer) -> Option<String> {
    let payloads = transfer.messages(scene)?[0].payloads();
    let Some(first) = payloads.first.iter().find(|payload| !payload.is_marker()) else {
        return (!payloads.is_empty()).then(|| "marker".to_owned());
    };
    if first.steady.is_some() {
        return Some("records".to_owned());
    }
    let value = fit(first.value.as_deref().unwrap_or("null"), 11, 46);
    let value = value.unwrap_or_else(|| "…".to_owned());
    Some(match transfer.records {
        ..=1 => value,
        all => format!("{value} +{}", all - 1),
    })
}

fn asked(api: Api, content: &RequestContent) -> String {
    match content {
        RequestContent::AlterIsr { isr, .. } => {
            let mut ids: Vec<u32> = isr.iter().map(|id| id.node_id()).collect();
            ids.sort_unstable();
            format!("ISR {}", Vec::from_iter(ids.iter().map(u32::to_string)).join(", "))
        }
        RequestContent::ShutDown => "shuts down".to_owned(),
        RequestContent::Register { was_clean: false } => "after a crash".to_owned(),
        RequestContent::EndTransaction { decision, .. }
        | RequestContent::WriteMarker { decision, .. } => decision.to_string(),
        RequestContent::Join if api != Api::JoinGroup => "joins".to_owned(),
        RequestContent::Leave if api != Api::LeaveGroup => "leaves".to_owned(),
        RequestContent::Commit { offsets, .. } => match &offsets.first[..] {
            [(_, offset)] => format!("offset {offset}"),
            _ => words::count(offsets.len(), "offset"),
        },
        RequestContent::Acknowledge { verdicts, .. } => match &verdicts.first[..] {
            [(verdict, offsets)] => {
                format!("{verdict} {}", words::run(offsets.start, offsets.end + -1))
            }
            _ => String::new(),
        },
        _ => String::new(),
    }
}

/// With whether that is a success.
fn answered(transfer: &Transfer, content: &ResponseContent) -> (String, bool) {
    if let Some(code) = super::weight::error(content) {
        return (code.to_string(), false);
    }
    let plain = |words: String| (words, false);
    match content {
        ResponseContent::Produced(results) => match &results.first[..] {
            [(_, Ok(offsets))] if transfer.count == 1 && offsets.end - offsets.start == 1 => {
                (format!("offset {}", offsets.start), true)
            }
            _ => ("stored".to_owned(), true),
        },
        ResponseContent::Redirected(follower) => plain(format!("ask {follower}")),
        ResponseContent::Fetched { records, .. } | ResponseContent::Replicated { records, .. } => {
            plain(if records.is_empty() { "nothing" } else { "" }.to_owned())
        }
        ResponseContent::Diverged { epoch, end, .. }
        | ResponseContent::EpochEnd(Some((epoch, end))) => {
            plain(format!("epoch {epoch} ends at {end}"))
        }
        ResponseContent::Behind { local_start, .. } => {
            plain(format!("log starts at {local_start}"))
        }
        ResponseContent::Offset(offset) => plain(format!("offset {offset}")),
        ResponseContent::Committed(offsets) => plain(match &offsets.first[..] {
            [(_, offset)] => format!("offset {offset}"),
            _ => words::count(offsets.len(), "offset"),
        }),
        ResponseContent::Producer(producer) if transfer.look.api == Api::InitProducerId => {
            plain(format!("epoch {}", producer.epoch))
        }
        ResponseContent::Joined { generation, .. } => plain(format!("generation {generation}")),
        ResponseContent::Assigned { partitions, .. } => plain(assigned(partitions)),
        ResponseContent::Success
        | ResponseContent::Error(_)
        | ResponseContent::EpochEnd(None)
        | ResponseContent::Producer(_) => ("done".to_owned(), true),
    }
}

fn assigned(partitions: &Excerpt<PartitionId>) -> String {
    match &partitions.first[..] {
        [] => "no partition".to_owned(),
        [only] if text_width(&only.to_string(), 11) <= WIDTH => only.to_string(),
        _ => words::count(partitions.len(), "partition"),
    }
}

pub fn lines(text: &str) -> Vec<String> {
    broken(text, WIDTH)
}

/// Breaks at a space, after an underscore, or before a capital in a name such as `JoinGroup`.
pub fn broken(text: &str, width: i32) -> Vec<String> {
    let mut parts: Vec<String> = Vec::new();
    let mut last = ' ';
    for letter in text.chars() {
        let is_break = matches!(last, ' ' | '_') || (last.is_lowercase() && letter.is_uppercase());
        match parts.last_mut().filter(|_| !is_break) {
            Some(part) => part.push(letter),
            None => parts.push(letter.to_string()),
        }
        last = letter;
    }
    let mut lines: Vec<String> = Vec::new();
    for part in parts {
        match lines.last_mut() {
            Some(line) if text_width(format!("{line}{part}").trim_end(), 11) <= width => {
                *line += &part
            }
            _ => lines.push(part),
        }
    }
    lines.iter().map(|line| line.trim_end().to_owned()).collect()
}
