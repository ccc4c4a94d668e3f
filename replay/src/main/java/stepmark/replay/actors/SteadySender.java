package stepmark.replay.actors;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import stepmark.replay.plan.ProducerCall;
import stepmark.replay.support.Payloads;
import stepmark.replay.support.Threads;
import stepmark.replay.support.TrafficLimit;

/**
 * An application that sends at a rate. It does not make up for the time in which it was blocked.
 */
final class SteadySender {
  private record Destination(String topic, Integer partition) {}

  private static final class Flow {
    private ProducerCall.KeepSending call;
    private Allowance allowance;
    private byte[] value;
    private long sent;
  }

  private static final long OVERDUE_MS = 1_000;

  private final ClientActor<?> actor;
  private final Map<Destination, Flow> flows = Collections.synchronizedMap(new LinkedHashMap<>());
  private final List<Delivery> pending = new ArrayList<>();
  private final Map<Delivery.State, Long> finished = new EnumMap<>(Delivery.State.class);

  SteadySender(ClientActor<?> actor) {
    this.actor = actor;
  }

  void keepSending(ProducerCall.KeepSending call) {
    Flow flow =
        flows.computeIfAbsent(new Destination(call.topic(), call.partition()), key -> new Flow());
    flow.call = call;
    flow.allowance = new Allowance(call.perHour());
    flow.value = Payloads.steady(call.size());
  }

  void stop() {
    flows.clear();
  }

  void restart() {
    flows.values().forEach(flow -> flow.allowance.restart(Threads.nowMs()));
  }

  boolean isFlowing() {
    return !flows.isEmpty() || count(Delivery.State.PENDING) > 0;
  }

  /** Sends what has fallen due. Only the application's thread calls this. */
  void turn(ProducerProcess producer) throws InterruptedException {
    for (Flow flow : List.copyOf(flows.values())) {
      long due = flow.allowance.left();
      TrafficLimit.spend(due, flow.value.length);
      flow.allowance.use(due);
      if (due > 0 && !producer.stream(due, () -> next(flow))) {
        restart();
      }
    }
  }

  synchronized long count(Delivery.State state) {
    pending.removeIf(this::tally);
    return state == Delivery.State.PENDING ? pending.size() : finished.getOrDefault(state, 0L);
  }

  /** For each destination, its oldest record that has met with more than the way there and back. */
  synchronized Collection<Delivery> overdue() {
    pending.removeIf(this::tally);
    long sinceMs = actor.environment.timeline().nowMs() - OVERDUE_MS;
    Map<Destination, Delivery> oldest = new HashMap<>();
    pending.stream()
        .takeWhile(each -> each.timestampMs <= sinceMs)
        .forEach(each -> oldest.putIfAbsent(new Destination(each.topic, each.partition), each));
    return oldest.values();
  }

  synchronized void forgetPending() {
    pending.forEach(this::tally);
    pending.clear();
  }

  private boolean tally(Delivery delivery) {
    Delivery.State state = delivery.state();
    return state != Delivery.State.PENDING && finished.merge(state, 1L, Long::sum) > 0;
  }

  private synchronized Delivery next(Flow flow) {
    Integer keys = flow.call.keys();
    byte[] key = keys == null ? null : Payloads.bytes("k" + flow.sent++ % keys, null);
    long nowMs = actor.environment.timeline().nowMs();
    Delivery delivery =
        new Delivery(actor, flow.call.topic(), flow.call.partition(), key, flow.value, nowMs);
    pending.add(delivery);
    return delivery;
  }
}
