//! Reads the lines of clients and mirrors.

use super::action::{Call, Position};
use super::arguments::Arguments;
use super::setup::{Library, Setup};
use super::traffic;
use super::words::Item;
use super::{config, query, send, tables};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::kafka::verbs::{ClientVerb, ConsumerVerb, ProducerVerb, Role, ShareConsumerVerb};
use crate::kafka::{Acknowledgement, Offset, PartitionId};

pub fn client(
    verb: ClientVerb,
    actor: &Item,
    arguments: &mut Arguments,
    setup: &mut Setup,
    found: &mut Diagnostics,
) -> Result<Call, Diagnostic> {
    Ok(match verb {
        ClientVerb::Start => {
            let entries: Vec<_> =
                arguments.rest().iter().map(tables::entry).collect::<Result<_, _>>()?;
            let mut settings = query::client(actor, None, setup)?.settings.clone();
            config::apply(&mut settings, &entries, &[], found);
            config::check_together(&settings, &setup.cluster.settings, arguments.line)?;
            let declared = &query::client(actor, None, setup)?.settings;
            if settings.keeps_names() != declared.keeps_names() {
                return Err(Diagnostic::unmodelled(
                    arguments.line,
                    "a change of the replication policy",
                ));
            }
            setup.note_ids(&settings, arguments.line)?;
            Call::Start(settings)
        }
        ClientVerb::Stop => Call::Stop,
        ClientVerb::Crash => Call::Crash,
    })
}

pub fn producer(
    verb: ProducerVerb,
    actor: &Item,
    arguments: &mut Arguments,
    setup: &mut Setup,
    budget: &mut send::Budget,
) -> Result<Call, Diagnostic> {
    Ok(match verb {
        ProducerVerb::Send => {
            let (target, line) = (arguments.item()?, arguments.line);
            Call::Send(send::read(target, arguments.rest(), line, setup, budget)?)
        }
        ProducerVerb::KeepSending => {
            setup.has_traffic = true;
            Call::KeepSending(traffic::stream(
                query::client(actor, None, setup)?,
                arguments,
                setup,
            )?)
        }
        ProducerVerb::StopSending => Call::StopSending,
        ProducerVerb::Forward => {
            let source = arguments.item()?;
            let consumer = query::client(source, Some(Role::ShareConsumer), setup)
                .or_else(|_| query::client(source, Some(Role::Consumer), setup))?;
            let topic = query::topic(arguments.item()?, setup)?;
            Call::Forward { consumer: consumer.name.clone(), topic: topic.name.clone() }
        }
        ProducerVerb::Flush => Call::Flush,
        ProducerVerb::Begin => Call::Begin,
        ProducerVerb::SendOffsets => {
            let consumer = query::client(arguments.item()?, Some(Role::Consumer), setup)?;
            Call::SendOffsets { consumer: consumer.name.clone() }
        }
        ProducerVerb::Commit => Call::CommitTransaction,
        ProducerVerb::Abort => Call::AbortTransaction,
    })
}

pub fn consumer(
    verb: ConsumerVerb,
    actor: &Item,
    arguments: &mut Arguments,
    setup: &mut Setup,
    found: &mut Diagnostics,
) -> Result<Call, Diagnostic> {
    Ok(match verb {
        ConsumerVerb::Poll => Call::Poll,
        ConsumerVerb::Process => process(arguments)?,
        ConsumerVerb::KeepPolling => keep_polling(actor, arguments, setup, found)?,
        ConsumerVerb::StopPolling => Call::StopPolling,
        ConsumerVerb::Commit if arguments.words.is_empty() => Call::Commit(None),
        ConsumerVerb::Commit => {
            let partition = own_partition(actor, arguments, setup)?;
            Call::Commit(Some((partition, arguments.item()?.offset()?)))
        }
        ConsumerVerb::Seek => {
            Call::Seek(own_partition(actor, arguments, setup)?, position(arguments.item()?)?)
        }
        ConsumerVerb::Store if query::client(actor, None, setup)?.library == Library::Java => {
            return Err(Diagnostic::error(arguments.line, "only librdkafka stores offsets").hint(
                "a Java consumer commits its positions, or one with `commit PARTITION OFFSET`",
            ));
        }
        ConsumerVerb::Store => Call::Store,
        ConsumerVerb::Stall => Call::Stall,
        ConsumerVerb::Resume => Call::Resume,
    })
}

pub fn share_consumer(
    verb: ShareConsumerVerb,
    actor: &Item,
    arguments: &mut Arguments,
    setup: &mut Setup,
    found: &mut Diagnostics,
) -> Result<Call, Diagnostic> {
    let mut acknowledge = |kind| {
        let partition = own_partition(actor, arguments, setup)?;
        let offsets = arguments.word()?.numbers()?.into_iter().map(Offset).collect();
        Ok(Call::Acknowledge(kind, partition, offsets))
    };
    match verb {
        ShareConsumerVerb::Poll => Ok(Call::Poll),
        ShareConsumerVerb::Process => process(arguments),
        ShareConsumerVerb::KeepPolling => keep_polling(actor, arguments, setup, found),
        ShareConsumerVerb::StopPolling => Ok(Call::StopPolling),
        ShareConsumerVerb::Stall => Ok(Call::Stall),
        ShareConsumerVerb::Resume => Ok(Call::Resume),
        ShareConsumerVerb::Commit => Ok(Call::Commit(None)),
        ShareConsumerVerb::Accept => acknowledge(Acknowledgement::Accept),
        ShareConsumerVerb::Release => acknowledge(Acknowledgement::Release),
        ShareConsumerVerb::Reject => acknowledge(Acknowledgement::Reject),
        ShareConsumerVerb::Renew => acknowledge(Acknowledgement::Renew),
    }
}

fn keep_polling(
    actor: &Item,
    arguments: &mut Arguments,
    setup: &mut Setup,
    found: &mut Diagnostics,
) -> Result<Call, Diagnostic> {
    setup.has_traffic = true;
    Ok(Call::KeepPolling(traffic::pace(query::client(actor, None, setup)?, arguments, found)?))
}

fn process(arguments: &mut Arguments) -> Result<Call, Diagnostic> {
    Ok(Call::Process(arguments.optional()?.map(Item::count).transpose()?))
}

fn own_partition(
    actor: &Item,
    arguments: &mut Arguments,
    setup: &Setup,
) -> Result<PartitionId, Diagnostic> {
    let (client, item) = (query::client(actor, None, setup)?, arguments.item()?);
    let partition = query::partition(item, setup)?;
    if client.topics.contains(&partition.topic) {
        Ok(partition)
    } else {
        Err(query::not_subscribed(item, &client.name))
    }
}

fn position(item: &Item) -> Result<Position, Diagnostic> {
    match item.text.as_str() {
        "beginning" => Ok(Position::Beginning),
        "end" => Ok(Position::End),
        "committed" => Ok(Position::Committed),
        _ => item
            .offset()
            .map(Position::At)
            .map_err(|_| item.expected("an offset, `beginning`, `end` or `committed`")),
    }
}
