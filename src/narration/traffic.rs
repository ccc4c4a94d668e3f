//! Steady traffic.

use crate::kafka::words::count;
use crate::trace::event::TrafficEvent::{self, *};

pub fn action(event: &TrafficEvent) -> String {
    match event {
        KeepsSending(topic, rate) => format!("Keeps sending to {topic}, at {rate}"),
        StopsSending => "Stops sending".into(),
        KeepsPolling(rate) => format!("Keeps polling, and processes up to {rate}"),
        StopsPolling => "Stops taking records".into(),
        HasSent { acked, failed: 0 } => {
            format!("Has had {} acknowledged meanwhile", count(*acked, "record"))
        }
        HasSent { acked, failed } => format!(
            "Has had {} acknowledged meanwhile, and has given up {}",
            count(*acked, "record"),
            count(*failed, "record")
        ),
        HasProcessed(records) => format!("Has processed {} meanwhile", count(*records, "record")),
    }
}
