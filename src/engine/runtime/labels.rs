//! Names messages for a sequence diagram.

use super::{Message, Reply, Request};
use crate::kafka::{ErrorCode, Offset, words};
use crate::narration::quote_values;

impl Message {
    pub fn label(&self) -> String {
        let result = |result: &Result<Offset, ErrorCode>| {
            result.map_or_else(|code| code.to_string(), |first| format!("offset {first}"))
        };
        match (self, &self.exchange().request) {
            (Message::Request(_), Request::Produce { batches, .. }) => {
                let sequence = batches[0]
                    .sequence
                    .filter(|_| batches.len() == 1)
                    .map(|(_, first)| format!(", seq {first}"));
                format!(
                    "Produce {}{}",
                    quote_values(batches.iter().flat_map(|batch| &batch.payloads)),
                    sequence.unwrap_or_default()
                )
            }
            (Message::Request(_), Request::EndTxn { decision, stamp, .. }) => {
                format!("EndTxn: {decision}, epoch {}", stamp.epoch)
            }
            (Message::Request(_), request) => request.api().to_string(),
            (Message::Response(_, Err(code)), _) => code.to_string(),
            (Message::Response(_, Ok(Reply::Produced(results, _))), _) => {
                words::list(results.iter().map(result))
            }
            (Message::Response(_, Ok(Reply::Fetched(parts))), _) => {
                let records =
                    || words::count(parts.iter().map(|part| part.records.len()).sum(), "record");
                parts
                    .iter()
                    .find_map(|part| part.error)
                    .map_or_else(records, |code| code.to_string())
            }
            (Message::Response(_, Ok(Reply::Stamp(stamp))), Request::InitProducerId { .. }) => {
                format!("producer id {}, epoch {}", stamp.producer.0, stamp.epoch)
            }
            (Message::Response(..), _) => "success".to_owned(),
        }
    }
}
