#!/bin/sh
# Regenerates src/kafka/settings/*.tsv from the Kafka jars and from librdkafka.
set -eu
cd "$(dirname "$0")/.."
tables=../src/kafka/settings
mvn -q -B package
java -cp 'target/lib/*' tools/SettingTables.java "$tables"
"${STEPMARK_PYTHON:-python3}" tools/librdkafka_tables.py "$tables"
