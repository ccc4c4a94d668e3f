"""Runs one librdkafka client. Each JSON line on standard input is a call and gets one reply."""

from __future__ import annotations

import base64
import json
import os
import queue
import struct
import sys
import threading
from contextlib import suppress
from functools import partial
from typing import Any

import confluent_kafka
from confluent_kafka import KafkaError, KafkaException, TopicPartition

Json = Any
POLL_SECONDS = 0.01
REFRESH_SECONDS = 1

# What a poll can report that is no error of the application's.
NOTICES = {KafkaError._PARTITION_EOF}

# The library's own ways to tell a producer what a broker says with UNKNOWN_TOPIC_OR_PART.
UNKNOWN = {KafkaError._UNKNOWN_TOPIC, KafkaError._UNKNOWN_PARTITION}

# A group's refusals of a member. The library calls some of them fatal, and retries the others.
REFUSALS = (
    KafkaError.FENCED_INSTANCE_ID,
    KafkaError.GROUP_ID_NOT_FOUND,
    KafkaError.GROUP_MAX_SIZE_REACHED,
    KafkaError.INCONSISTENT_GROUP_PROTOCOL,
    KafkaError.INVALID_SESSION_TIMEOUT,
    KafkaError.UNRELEASED_INSTANCE_ID,
    KafkaError.UNSUPPORTED_ASSIGNOR,
)

# The ways to say that a commit came from a member that is out of date.
STALE_MEMBER = {
    KafkaError._ASSIGNMENT_LOST,
    KafkaError.ILLEGAL_GENERATION,
    KafkaError.STALE_MEMBER_EPOCH,
    KafkaError.UNKNOWN_MEMBER_ID,
}


def decode(text: str | None) -> bytes | None:
    return None if text is None else base64.b64decode(text)


def encode(data: bytes | None) -> str | None:
    return None if data is None else base64.b64encode(data).decode()


class Producer:
    def open(self, settings: dict[str, str]) -> None:
        self.client = confluent_kafka.Producer(settings)
        self.reports: queue.SimpleQueue[Json] = queue.SimpleQueue()
        self.flushes: list[threading.Thread] = []
        self.endings: queue.SimpleQueue[Json] = queue.SimpleQueue()

    def connect(self) -> None:
        # Asking for all topics would fill its cache, as no application's start does.
        self.client.list_topics("__consumer_offsets")

    def send(self, records: list[Json]) -> None:
        # Decoding comes first, to keep the loop that races the linger as short as it can be.
        prepared = [(record, decode(record["key"]), decode(record["value"])) for record in records]
        for record, key, value in prepared:
            report = partial(self.report, record["index"])
            partition = -1 if record["partition"] is None else record["partition"]
            try:
                self.client.produce(
                    record["topic"],
                    value,
                    key,
                    partition,
                    on_delivery=report,
                    timestamp=record["timestamp"],
                )
            except KafkaException as failure:
                report(failure.args[0], None)
            except BufferError:
                report(KafkaError(KafkaError._QUEUE_FULL), None)

    def report(self, index: int, error: KafkaError | None, _message: object) -> None:
        try:
            code = None if error is None else error.code()
        except SystemError:
            # The binding calls back while it raises a fatal error, which spoils one call.
            code = None if error is None else error.code()
        code = KafkaError.UNKNOWN_TOPIC_OR_PART if code in UNKNOWN else code
        self.reports.put({"index": index, "error": code})

    def refresh(self, topics: list[str]) -> None:
        for topic in topics:
            with suppress(KafkaException):
                self.client.list_topics(topic, REFRESH_SECONDS)

    def flush(self) -> None:
        thread = threading.Thread(target=self.drain, daemon=True)
        thread.start()
        self.flushes.append(thread)

    def drain(self) -> None:
        # A fatal error is raised once, and then fails each record.
        with suppress(KafkaException, SystemError):
            self.client.flush()

    def transact(self, call: str, given: Json) -> None:
        """Begins one of the library's calls about transactions. A later poll has its ending."""
        arguments = []
        if given:
            offsets = [TopicPartition(*each) for each in given["offsets"]]
            arguments = [offsets, group_metadata(*given["member"])]
        threading.Thread(target=self.finish, args=(call, arguments), daemon=True).start()

    def finish(self, call: str, arguments: list[Json]) -> None:
        try:
            getattr(self.client, call)(*arguments)
            self.endings.put({})
        except KafkaException as failure:
            error = failure.args[0]
            self.endings.put({"error": error.code(), "kind": kind(error)})

    def poll(self) -> Json:
        ending = None if self.endings.empty() else self.endings.get()
        self.flushes = [thread for thread in self.flushes if thread.is_alive()]
        with suppress(KafkaException, SystemError):
            self.client.poll(POLL_SECONDS)
        reports = [self.reports.get() for _ in range(self.reports.qsize())]
        return {"reports": reports, "flushing": bool(self.flushes), "ending": ending}


class Consumer:
    def open(self, settings: dict[str, str]) -> None:
        if "group.id" not in settings:
            # The binding insists on a group. This one is never joined and never committed to.
            settings = {**settings, "group.id": "stepmark no group", "enable.auto.commit": "false"}
        self.client = confluent_kafka.Consumer(settings)
        self.revoked: list[Json] = []
        self.named: list[str] = []

    def subscribe(self, topics: list[str]) -> None:
        self.named = [topic for topic in topics if not topic.startswith("^")]
        self.client.subscribe(topics, on_revoke=self.give_up, on_lost=self.give_up)

    def give_up(self, _client: object, partitions: list[TopicPartition]) -> None:
        self.revoked += [{"topic": each.topic, "partition": each.partition} for each in partitions]

    def assign(self, partitions: list[Json]) -> None:
        self.client.incremental_assign([TopicPartition(*partition) for partition in partitions])

    def poll(self, most: int | None = None) -> Json:
        """Takes all that the library has queued, or this many records."""
        messages: list[Json] = []
        lost = []
        denied = []
        error = None
        fatal = False
        while not fatal and len(messages) != most:
            if (message := self.client.poll(POLL_SECONDS)) is None:
                break
            if message.error() is None:
                messages.append(
                    {
                        "topic": message.topic(),
                        "partition": message.partition(),
                        "offset": message.offset(),
                        "key": encode(message.key()),
                        "value": encode(message.value()),
                    }
                )
            elif message.error().code() == KafkaError._AUTO_OFFSET_RESET:
                lost.append({"topic": message.topic(), "partition": message.partition()})
            elif is_denied_fetch(message):
                denied.append({"topic": message.topic(), "partition": message.partition()})
            elif message.error().code() not in NOTICES:
                error = cause(message.error())
                fatal = error in REFUSALS or error == KafkaError._FATAL
        met = {"lost": lost, "denied": denied, "error": error, "fatal": fatal}
        return {**self.look(), "messages": messages, **met}

    def look(self) -> Json:
        """Runs no callback, and does not count as a poll."""
        assignment = [
            {"topic": entry.topic, "partition": entry.partition, "position": entry.offset}
            for entry in self.client.position(self.client.assignment())
        ]
        revoked, self.revoked = self.revoked, []
        return {"assignment": assignment, "revoked": revoked}

    def refresh(self) -> None:
        """Only an answer about all topics reaches the library's group logic."""
        with suppress(KafkaException):
            # Its cache keeps a deleted topic until it asks by name, as its own refresh does.
            for topic in self.named:
                self.client.list_topics(topic, REFRESH_SECONDS)
            self.client.list_topics(timeout=REFRESH_SECONDS)

    def store(self, offsets: list[Json]) -> bool:
        """Returns False if none of the partitions is assigned."""
        try:
            self.client.store_offsets(offsets=[TopicPartition(*at, to) for at, to in offsets])
        except KafkaException as failure:
            if failure.args[0].code() != KafkaError._STATE:
                raise
            return False
        return True

    def auto_commit(self) -> None:
        self.client.commit(asynchronous=True)

    def commit_stored(self) -> bool:
        return self.try_commit()

    def commit(self, partition: Json, offset: int) -> bool:
        return self.try_commit(offsets=[TopicPartition(*partition, offset)])

    def try_commit(self, **what: Json) -> bool:
        """Returns False if the member is out of date."""
        try:
            raise_first_error(self.client.commit(asynchronous=False, **what))
        except KafkaException as failure:
            code = failure.args[0].code()
            if code in STALE_MEMBER:
                return False
            # This code only says that there was nothing new to commit.
            if code != KafkaError._NO_OFFSET:
                raise
        return True

    def drop_queued(self, partitions: list[Json]) -> None:
        """A seek would do that too, but clears the position."""
        named = [TopicPartition(*partition) for partition in partitions]
        self.client.pause(named)
        self.client.resume(named)

    def seek(self, partition: Json, to: str) -> None:
        if to == "committed":
            offset = self.client.committed([TopicPartition(*partition)])[0].offset
            if offset < 0 and TopicPartition(*partition) in self.client.assignment():
                return
        elif to == "beginning":
            offset = confluent_kafka.OFFSET_BEGINNING
        elif to == "end":
            offset = confluent_kafka.OFFSET_END
        else:
            offset = int(to)
        self.client.seek(TopicPartition(*partition, offset))

    def close(self) -> Json:
        self.client.close()
        return {"revoked": self.revoked}


def kind(error: KafkaError) -> str | None:
    if error.fatal():
        return "fatal"
    if error.txn_requires_abort():
        return "abortable"
    return "retriable" if error.retriable() else None


def group_metadata(group: str, generation: int, member: str, instance: str | None) -> bytes:
    """What `consumer_group_metadata()` would return, for a consumer in another process."""
    names = f"{group}\0{member}\0" + ("\1" if instance is None else f"\0{instance}\0")
    return b"CGMDv2:" + struct.pack("=i", generation) + names.encode()


def is_denied_fetch(message: confluent_kafka.Message) -> bool:
    is_denial = message.error().code() == KafkaError.TOPIC_AUTHORIZATION_FAILED
    return is_denial and "Fetch" in message.error().str()


def cause(error: KafkaError) -> int:
    """A fatal error names the code behind it only in its text."""
    if error.code() == KafkaError._FATAL:
        for code in REFUSALS:
            if KafkaError(code).str() in error.str():
                return code
    return int(error.code())


def raise_first_error(results: list[TopicPartition]) -> None:
    for result in results:
        if result.error is not None:
            raise KafkaException(result.error)


def read_calls(calls: queue.SimpleQueue[Json]) -> None:
    """Reads on a thread of its own, so that the process ends with its parent even in a call."""
    for line in sys.stdin.buffer:
        calls.put(json.loads(line))
    os._exit(0)


def serve(client: Producer | Consumer) -> None:
    calls: queue.SimpleQueue[Json] = queue.SimpleQueue()
    threading.Thread(target=read_calls, args=(calls,), daemon=True).start()
    while True:
        call = calls.get()
        try:
            reply = {"result": getattr(client, call["method"])(**call["arguments"])}
        except KafkaException as failure:
            reply = {"error": failure.args[0].code()}
        print(json.dumps(reply), flush=True)


def main() -> None:
    role = sys.argv[1]
    if role == "version":
        print(confluent_kafka.libversion()[0])
    else:
        serve(Producer() if role == "producer" else Consumer())


if __name__ == "__main__":
    main()
