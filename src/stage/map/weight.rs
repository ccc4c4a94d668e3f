//! What a message says, and how much that matters to a picture.

use super::actor::{Kind, Part};
use super::traffic::{Look, News, Passage, Transfer};
use crate::kafka::{Api, ErrorCode};
use crate::trace::message::{Body, Message, RequestContent, ResponseContent};

/// That of a message that the script holds, loses or refuses.
pub const FAULT: u8 = 90;
/// What a message gains by being the callout's target.
pub const POINTED: u8 = 100;

/// The first error that an answer brings.
pub fn error(content: &ResponseContent) -> Option<ErrorCode> {
    match content {
        ResponseContent::Error(code) => Some(*code),
        ResponseContent::Fetched { error, .. } => *error,
        ResponseContent::Produced(results) => {
            results.first.iter().find_map(|(_, one)| one.as_ref().err().copied())
        }
        _ => None,
    }
}

pub fn news(message: &Message) -> News {
    match &message.body {
        Body::Request {
            content: RequestContent::Join | RequestContent::Register { was_clean: false },
            ..
        } => News::Joins,
        Body::Request { content: RequestContent::Leave | RequestContent::ShutDown, .. } => {
            News::Leaves
        }
        Body::Response { content, .. } if error(content).is_some() => News::Error,
        Body::Response { content: ResponseContent::Assigned { .. }, .. } => News::Joins,
        Body::Response {
            content: ResponseContent::Diverged { .. } | ResponseContent::Behind { .. },
            ..
        } => News::Diverged,
        _ if message.payloads().is_empty() => News::Plain,
        _ => News::Records,
    }
}

/// Faults first, then records, then the rest. What weighs nothing gets no arrow.
pub fn weight(transfer: &Transfer) -> u8 {
    let Look { api, is_answer, passage, news, .. } = transfer.look;
    let client = transfer.client_and_server().0;
    let by_direction = |request, answer| if is_answer { answer } else { request };
    let usual = match api {
        Api::Produce if client.kind() == Kind::Mirror => by_direction(68, 0),
        Api::Produce => by_direction(70, 64),
        Api::Fetch if client.kind() == Kind::Broker && news == News::Records => 54,
        Api::Fetch | Api::ShareFetch if news == News::Records => 66,
        // Followers and mirrors fetch all the time, so only what they get is news.
        Api::Fetch if client.kind() != Kind::Reader => 0,
        Api::Fetch | Api::ShareFetch => by_direction(48, 50),
        _ if client.part == Part::Admin => by_direction(62, 0),
        Api::EndTxn => by_direction(60, 46),
        Api::OffsetCommit | Api::TxnOffsetCommit | Api::ShareAcknowledge => by_direction(59, 0),
        Api::WriteTxnMarkers => by_direction(52, 0),
        Api::InitProducerId if transfer.to.kind() == Kind::Service => 36,
        Api::AlterPartition => by_direction(44, 0),

        _ if news == News::Leaves => 58,
        _ if news == News::Joins => 42,
        _ => 0,
    };
    let is_refusal = news == News::Error && client.kind() != Kind::Broker;
    let matters =
        usual > 0 || !matches!(api, Api::ListOffsets | Api::OffsetForLeaderEpoch | Api::JoinGroup);
    match passage {
        Passage::Held | Passage::Lost | Passage::Refused => FAULT,
        _ if news == News::Diverged => 85,
        Passage::Delivered if is_refusal && matters => 80,
        Passage::Delivered | Passage::Queued => usual,
        _ if usual == 0 => 0,
        Passage::Unanswered | Passage::Unheard | Passage::Dropped | Passage::CutOff => usual + 8,
    }
}
