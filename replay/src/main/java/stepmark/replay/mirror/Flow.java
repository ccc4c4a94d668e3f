package stepmark.replay.mirror;

import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.mirror.DefaultReplicationPolicy;
import stepmark.replay.plan.Plan;

/** What a mirror copies, from where to where, and the internal topics that it keeps there. */
record Flow(Plan.Mirror spec, MirroredCluster source, MirroredCluster target) {
  String name() {
    return spec.name();
  }

  /** Stored offsets are kept under this name, so two mirrors of one pair of clusters stay apart. */
  String sourceConnector() {
    return name() + "-source";
  }

  String checkpointConnector() {
    return name() + "-checkpoints";
  }

  /** On the target. */
  String offsetsTopic() {
    return "mm2-offsets." + spec.source() + ".internal";
  }

  /** On the target. */
  String checkpointsTopic() {
    return new DefaultReplicationPolicy().checkpointsTopic(spec.source());
  }

  /** On the source. */
  String syncsTopic() {
    return new DefaultReplicationPolicy().offsetSyncsTopic(spec.target());
  }

  /** The source's partitions, with those that a deletion has taken away. */
  List<TopicPartition> partitions() {
    return spec.topics().stream()
        .flatMap(topic -> source.cluster().topics().partitionsEver(topic).stream())
        .toList();
  }

  TopicPartition remote(TopicPartition partition) {
    return new TopicPartition(spec.remoteTopic(partition.topic()), partition.partition());
  }
}
