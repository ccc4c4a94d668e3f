package stepmark.replay.storage;

import java.io.IOException;
import java.util.concurrent.Future;
import kafka.log.LocalLog;
import kafka.log.UnifiedLog;
import kafka.server.BrokerTopicStats;
import kafka.server.RequestLocal;
import org.apache.kafka.common.record.MemoryRecords;
import org.apache.kafka.server.common.MetadataVersion;
import org.apache.kafka.storage.internals.checkpoint.PartitionMetadataFile;
import org.apache.kafka.storage.internals.log.AppendOrigin;
import org.apache.kafka.storage.internals.log.LogAppendInfo;
import org.apache.kafka.storage.internals.log.LogOffsetsListener;
import org.apache.kafka.storage.internals.log.VerificationGuard;
import scala.jdk.javaapi.OptionConverters;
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
        log.keepPartitionMetadataFile(),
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
      public void append(long lastOffset, MemoryRecords records) {
        appends.space().accept(records.sizeInBytes());
        super.append(lastOffset, records);
      }
    };
  }

  /** Takes over the parts of a log that nothing uses yet. */
  static ScriptedLog replacing(UnifiedLog log, Appends appends) throws IOException {
    Internals.get(log, "producerExpireCheck", Future.class).cancel(false);
    // Both logs would otherwise write this file, at the same time.
    OptionConverters.toJava(log.partitionMetadataFile())
        .ifPresent(PartitionMetadataFile::maybeFlush);
    return new ScriptedLog(log, appends);
  }

  @Override
  public LogAppendInfo appendAsLeader(
      MemoryRecords records,
      int leaderEpoch,
      AppendOrigin origin,
      MetadataVersion version,
      RequestLocal requestLocal,
      VerificationGuard guard) {
    MemoryRecords stamped = appends.admit(records, origin);
    return appends.dateFile(
        this, super.appendAsLeader(stamped, leaderEpoch, origin, version, requestLocal, guard));
  }

  @Override
  public LogAppendInfo appendAsFollower(MemoryRecords records, int leaderEpoch) {
    return appends.dateFile(this, super.appendAsFollower(records, leaderEpoch));
  }
}
