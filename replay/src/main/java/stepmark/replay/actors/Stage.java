package stepmark.replay.actors;

import stepmark.replay.cluster.Cluster;
import stepmark.replay.network.Network;
import stepmark.replay.plan.Plan;

/** The surroundings that every actor works in. */
public record Stage(Plan plan, Cluster cluster, Network network, Librdkafka librdkafka) {}
