package stepmark.replay.storage;

import java.io.IOException;
import java.util.concurrent.Future;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.server.common.RequestLocal;
import org.apache.kafka.storage.internals.checkpoint.PartitionMetadataFile;
import org.apache.kafka.storage.internals.log.AppendOrigin;
import org.apache.kafka.storage.internals.log.LocalLog;
import org.apache.kafka.storage.internals.log.LogAppendInfo;
import org.apache.kafka.storage.internals.log.LogOffsetsListener;
import org.apache.kafka.storage.internals.log.UnifiedLog;
import org.apache.kafka.storage.internals.log.VerificationGuard;
import org.apache.kafka.storage.log.metrics.BrokerTopicStats;
import stepmark.replay.support.Internals;

/** Kafka's log, whose appends go by the script's date and disk. */
final class ScriptedLog extends UnifiedLog {
  private final Appends appends;

  private ScriptedLog(UnifiedLog log, Appends appends) throws IOException {
    super(
        log.logStartOffset(),
        onDisk(Internals.get(log, "localLog", LocalLog.class), appends),
        Internals.get(log, "brokerTopicStats", BrokerTopicStats.class),
        Internals.get(log, "producerIdExpirationCheckIntervalMs", Integer.class),
        log.leaderEpochCache(),
        log.producerStateManager(),
        log.topicId(),
        Internals.get(log, "remoteStorageSystemEnable", Boolean.class),
        LogOffsetsListener.NO_OP_OFFSETS_LISTENER);
    this.appends = appends;
  }

  /** Only a batch that has passed the log's checks needs room. */
  private static LocalLog onDisk(LocalLog log, Appends appends) {
    return new LocalLog(
        log.dir(),
        log.config(),
        log.segments(),
        log.recoveryPoint(),
        log.logEndOffsetMetadata(),
        log.scheduler(),
        log.time(),
        log.topicPartition(),
        log.logDirFailureChannel()) {
      @Override
      public void append(long lastOffset, MemoryRecords records) throws IOException {
        appends.space().accept(records.sizeInBytes());
        super.append(lastOffset, records);
      }
    };
  }

  /** Takes over the parts of a log that nothing uses yet. */
  static ScriptedLog replacing(UnifiedLog log, Appends appends) throws IOException {
    Internals.get(log, "producerExpireCheck", Future.class).cancel(false);
    // Both logs would otherwise write this file, at the same time.
    log.partitionMetadataFile().ifPresent(PartitionMetadataFile::maybeFlush);
    return new ScriptedLog(log, appends);
  }

  @Override
  public LogAppendInfo appendAsLeader(
      MemoryRecords records,
      int leaderEpoch,
      AppendOrigin origin,
      RequestLocal requestLocal,
      VerificationGuard guard,
      short transactionVersion) {
    MemoryRecords stamped = appends.admit(records, origin);
    return appends.dateFile(
        this,
        super.appendAsLeader(
            stamped, leaderEpoch, origin, requestLocal, guard, transactionVersion));
  }

  @Override
  public LogAppendInfo appendAsFollower(MemoryRecords records, int leaderEpoch) {
    return appends.dateFile(this, super.appendAsFollower(records, leaderEpoch));
  }
}
