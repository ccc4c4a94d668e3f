package stepmark.replay.mirror;

import java.util.Map;
import java.util.OptionalLong;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;

/** MirrorMaker's periodic work, in the order in which it runs at one instant. */
enum PeriodicTask {
  FLUSH_OFFSETS("offset.flush", true, 60),
  REFRESH_GROUPS("refresh.groups", true, 600),
  EMIT_CHECKPOINTS("emit.checkpoints", true, 60),
  SYNC_GROUP_OFFSETS("sync.group.offsets", false, 60),
  SYNC_TOPIC_CONFIGS("sync.topic.configs", true, 600),
  REFRESH_TOPICS("refresh.topics", true, 600);

  /** Longer than any script, and short enough for sums not to overflow. */
  static final long LONGEST_PERIOD = 1_000_000_000_000L;

  private final String stem;
  private final boolean onByDefault;
  private final long defaultSeconds;

  PeriodicTask(String stem, boolean onByDefault, long defaultSeconds) {
    this.stem = stem;
    this.onByDefault = onByDefault;
    this.defaultSeconds = defaultSeconds;
  }

  String periodSetting() {
    return stem + (this == FLUSH_OFFSETS ? ".interval.ms" : ".interval.seconds");
  }

  /** Null for the flush, which cannot be turned off. */
  String switchSetting() {
    return this == FLUSH_OFFSETS ? null : stem + ".enabled";
  }

  /** Empty if the settings turn it off, as a negative number of seconds does too. */
  OptionalLong periodMs(Map<String, String> settings) {
    String on = switchSetting() == null ? null : settings.get(switchSetting());
    if (!(on == null
        ? onByDefault
        : (Boolean) ConfigDef.parseType(switchSetting(), on, ConfigDef.Type.BOOLEAN))) {
      return OptionalLong.empty();
    }
    String given = settings.get(periodSetting());
    if (given == null) {
      return OptionalLong.of(defaultSeconds * 1000);
    }
    long period = (Long) ConfigDef.parseType(periodSetting(), given, ConfigDef.Type.LONG);
    if (period == 0 || (period < 0 && this == FLUSH_OFFSETS)) {
      throw new ConfigException(periodSetting(), given, "the replay needs a period above 0");
    }
    long unitMs = this == FLUSH_OFFSETS ? 1 : 1000;
    return period < 0
        ? OptionalLong.empty()
        : OptionalLong.of(Math.min(period, LONGEST_PERIOD) * unitMs);
  }
}
