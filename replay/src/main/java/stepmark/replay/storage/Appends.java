package stepmark.replay.storage;

import java.util.function.IntConsumer;
import org.apache.kafka.common.record.internal.EndTransactionMarker;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.storage.internals.log.AppendOrigin;
import org.apache.kafka.storage.internals.log.LogAppendInfo;
import org.apache.kafka.storage.internals.log.UnifiedLog;

/**
 * Brings the script's date to the two places that a log's own {@code Time} does not reach.
 *
 * @param space throws if the disk has no room for that many bytes
 */
record Appends(ScriptDate date, IntConsumer space) {
  /** What a leader is to append. */
  MemoryRecords admit(MemoryRecords records, AppendOrigin origin) {
    return origin == AppendOrigin.COORDINATOR ? restamp(records) : records;
  }

  /** A broker stamps a transaction marker with the system's time. */
  private MemoryRecords restamp(MemoryRecords records) {
    RecordBatch batch = records.firstBatch();
    if (!batch.isControlBatch()) {
      return records;
    }
    return MemoryRecords.withEndTransactionMarker(
        date.milliseconds(),
        batch.producerId(),
        batch.producerEpoch(),
        EndTransactionMarker.deserialize(batch.iterator().next()));
  }

  /** A segment that compaction has emptied is as old as its file. */
  LogAppendInfo dateFile(UnifiedLog log, LogAppendInfo appended) {
    if (appended.validBytes() > 0) {
      log.activeSegment().log().file().setLastModified(date.milliseconds());
    }
    return appended;
  }
}
