"""Writes the name, type, default and valid values of each librdkafka property."""

import ctypes
import re
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import confluent_kafka.cimpl

TYPES = {
    "boolean": "boolean",
    "integer": "int",
    "float": "double",
    "string": "string",
    "enum value": "string",
    "CSV flags": "list",
    "pattern list": "list",
}
# This default lists what the library was compiled with, which differs between platforms.
BUILD_DEPENDENT = {"builtin.features"}


class Property(NamedTuple):
    name: str
    role: str
    kind: str
    default: str
    valid: str


def listing() -> str:
    """Returns the Markdown tables that librdkafka prints about itself."""
    library = ctypes.CDLL(confluent_kafka.cimpl.__file__)
    libc = ctypes.CDLL(None)
    libc.fopen.restype = ctypes.c_void_p
    with tempfile.NamedTemporaryFile("r") as file:
        stream = ctypes.c_void_p(libc.fopen(file.name.encode(), b"w"))
        library.rd_kafka_conf_properties_show(stream)
        libc.fclose(stream)
        return file.read()


def properties(text: str) -> list[Property]:
    """Returns the properties that take a text value, global ones first."""
    found: list[Property] = []
    for line in text.splitlines():
        cells = [cell.strip() for cell in line.split("|", 5)]
        if len(cells) < 6:
            continue
        name, role, valid, default, _, description = cells
        declared = re.search(r"\*Type: ([^*]+)\*", description)
        kind = TYPES.get(declared[1]) if declared else None
        if kind is None:
            continue
        valid = "" if kind == "boolean" else valid.replace(" .. ", "..").replace(", ", "|")
        default = "" if name in BUILD_DEPENDENT else default
        found.append(Property(name, role, kind, default, valid))
    return found


def write(file: Path, role: str, known: list[Property]) -> None:
    # Where a global and a topic property share a name, setting it sets the global one.
    rows = {entry.name: entry for entry in reversed(known) if entry.role in (role, "*")}
    lines = (f"{row.name}\t{row.kind}\t{row.default}\t{row.valid}\n" for row in rows.values())
    file.write_text("".join(sorted(lines)))


def main() -> None:
    folder = Path(sys.argv[1])
    known = properties(listing())
    write(folder / "librdkafka-producer.tsv", "P", known)
    write(folder / "librdkafka-consumer.tsv", "C", known)


if __name__ == "__main__":
    main()
