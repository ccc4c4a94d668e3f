package stepmark.replay.storage;

import java.util.List;
import kafka.server.KafkaConfig;
import org.apache.kafka.storage.internals.log.UnifiedLog;

/** Kafka's periodic work on logs, in the order in which it runs at one instant. */
enum StorageTask {
  TIERING("remote.log.manager.task.interval.ms") {
    @Override
    boolean concerns(UnifiedLog log) {
      return log.remoteLogEnabled();
    }

    @Override
    void run(List<ScriptedBroker> brokers) {
      for (String table : REMOTE_TABLES) {
        brokers.forEach(broker -> broker.remoteTasks(table).forEach(Runnable::run));
      }
    }
  },

  RETENTION("log.retention.check.interval.ms") {
    @Override
    boolean concerns(UnifiedLog log) {
      return !log.config().compact;
    }

    @Override
    void run(List<ScriptedBroker> brokers) {
      brokers.forEach(broker -> broker.storage().checkRetention());
    }
  },

  /** It also applies retention to the logs that are compacted. */
  CLEANER("log.cleaner.backoff.ms") {
    @Override
    boolean concerns(UnifiedLog log) {
      return log.config().compact;
    }

    @Override
    void run(List<ScriptedBroker> brokers) {
      brokers.forEach(broker -> broker.storage().clean());
    }
  };

  /** Leaders copy, then expire. Followers then look up how far the copies reach. */
  static final List<String> REMOTE_TABLES =
      List.of("leaderCopyRLMTasks", "leaderExpirationRLMTasks", "followerRLMTasks");

  private final String periodSetting;

  StorageTask(String periodSetting) {
    this.periodSetting = periodSetting;
  }

  abstract boolean concerns(UnifiedLog log);

  abstract void run(List<ScriptedBroker> brokers);

  /** The first multiple of the task's period that is after the given instant. */
  long nextAfter(long instantMs, KafkaConfig config) {
    return Schedule.nextMultiple(instantMs, config.getLong(periodSetting));
  }
}
