//! Settings with Kafka's names, defaults and valid ranges.
//!
//! The `.tsv` files are generated from Kafka's and librdkafka's own definitions. [`Setting`] has
//! those that the model reads. `mirror.tsv` is written by hand, and has only those of
//! MirrorMaker's settings that the model follows.

mod log;
mod secret;
mod setting;
mod support;
mod table;
mod values;

pub use log::{LogConfig, Retention};
pub use secret::is_secret;
pub use setting::Setting;
pub use support::Support;
pub use table::{Domain, is_removed, main_name};
pub use values::Settings;

/// Whose settings these are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Scope {
    Broker,
    Topic,
    Group,
    Producer,
    Consumer,
    #[strum(to_string = "share consumer")]
    ShareConsumer,
    #[strum(to_string = "librdkafka producer")]
    RdkafkaProducer,
    #[strum(to_string = "librdkafka consumer")]
    RdkafkaConsumer,
    Mirror,
}

impl Scope {
    /// One for each table of definitions. Share consumers use the consumers'.
    pub const ALL: [Scope; 8] = [
        Scope::Broker,
        Scope::Topic,
        Scope::Group,
        Scope::Producer,
        Scope::Consumer,
        Scope::RdkafkaProducer,
        Scope::RdkafkaConsumer,
        Scope::Mirror,
    ];

    /// The setting that some code in prose, such as `acks=1`, starts with.
    pub fn setting_in(code: &str) -> Option<&str> {
        let name = code
            .split(['=', ' '])
            .next()
            .filter(|name| name.contains('.') || *name == Setting::Acks.key())?;
        Scope::ALL.iter().any(|scope| scope.definition(name).is_some()).then_some(name)
    }
}
