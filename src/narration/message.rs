//! Names messages for a diagram.

use super::lists::{list_with, quote};
use crate::kafka::{Api, words};
use crate::trace::event::{Excerpt, Values};
use crate::trace::message::{Body, Message, RequestContent, ResponseContent};

/// What stands where a client gives up on a connection.
pub const HANG_UP: &str = "times out, hangs up";

/// A request's API and what it brings, or a response's outcome.
pub fn label(message: &Message) -> String {
    match &message.body {
        Body::Request { content, .. } => request(message.api, content),
        Body::Response { content, .. } => response(message.api, content),
    }
}

fn request(api: Api, content: &RequestContent) -> String {
    if let RequestContent::Produce { records, sequence, .. } = content {
        let values = Excerpt { omitted: records.omitted, ..Values::of(&records.first) };
        let sequence = sequence.map(|first| format!(", seq {first}"));
        format!("{api} {}{}", quote(&values), sequence.unwrap_or_default())
    } else if let RequestContent::EndTransaction { decision, epoch, .. } = content {
        format!("{api}: {decision}, epoch {epoch}")
    } else {
        api.to_string()
    }
}

fn response(api: Api, content: &ResponseContent) -> String {
    match content {
        ResponseContent::Error(code) | ResponseContent::Fetched { error: Some(code), .. } => {
            code.to_string()
        }
        ResponseContent::Produced(results) => list_with(results, |(_, result)| match result {
            Ok(offsets) => format!("offset {}", offsets.start),
            Err(code) => code.to_string(),
        }),
        ResponseContent::Redirected(follower) => format!("read from {follower}"),
        ResponseContent::Fetched { records, .. } | ResponseContent::Replicated { records, .. } => {
            words::count(records.len(), "record")
        }
        ResponseContent::Diverged { epoch, end, .. } => format!("epoch {epoch} ends at {end}"),
        ResponseContent::Behind { local_start, .. } => format!("the log starts at {local_start}"),
        ResponseContent::Producer(producer) if api == Api::InitProducerId => {
            format!("producer id {}, epoch {}", producer.id.0, producer.epoch)
        }
        ResponseContent::Success
        | ResponseContent::Offset(_)
        | ResponseContent::EpochEnd(_)
        | ResponseContent::Committed(_)
        | ResponseContent::Producer(_)
        | ResponseContent::Joined { .. }
        | ResponseContent::Assigned { .. } => "success".to_owned(),
    }
}
