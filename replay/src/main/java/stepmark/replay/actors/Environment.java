package stepmark.replay.actors;

import stepmark.replay.cluster.Cluster;
import stepmark.replay.network.Network;
import stepmark.replay.plan.ClusterPlan;
import stepmark.replay.storage.Timeline;

/** The surroundings that every actor works in. */
public record Environment(
    ClusterPlan plan, Cluster cluster, Network network, Librdkafka librdkafka, Timeline timeline) {}
