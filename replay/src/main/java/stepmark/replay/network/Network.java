package stepmark.replay.network;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.ApiKeys;
import stepmark.replay.network.Hold.Traffic;
import stepmark.replay.support.Loopback;
import stepmark.replay.support.Threads;

/** The proxies in front of the brokers, and what they do to each message. */
public final class Network {
  private final Holds holds = new Holds();
  private final Map<Uuid, String> topicNames = new ConcurrentHashMap<>();
  private final ReplicationFilter replication = new ReplicationFilter(holds, topicNames);
  private final MarkerFilter markers = new MarkerFilter(holds);
  private final Map<String, Link> links = new ConcurrentHashMap<>();
  private final Set<Connection> connections = ConcurrentHashMap.newKeySet();

  /** Starts a proxy for a broker and returns the address that the broker is to advertise. */
  public String proxy(SocketAddress broker) throws IOException {
    ServerSocketChannel listener = Loopback.listen();
    Threads.start("proxy-accept", () -> accept(listener, broker));
    return Loopback.address(listener);
  }

  public Holds holds() {
    return holds;
  }

  /** Fetch requests name a topic only by its id. */
  public void nameTopic(Uuid id, String name) {
    topicNames.put(id, name);
  }

  /** Makes a client id one of the plan's actors, whose messages can be held. */
  public Link link(String client) {
    return links.computeIfAbsent(client, name -> new Link(new FetchGate(topicNames)));
  }

  /** Closes a client's connections and refuses new ones until {@link Link#restore}. */
  public void cut(String client) {
    link(client).cut();
    connections.stream().filter(open -> client.equals(open.client())).forEach(Connection::close);
  }

  boolean admitRequest(Connection connection, Exchange exchange) throws InterruptedException {
    Link link = links.get(exchange.client());
    if (link != null) {
      return holds.pass(Traffic.REQUESTS, exchange, connection::callerLeft) && link.admit(exchange);
    }
    if (exchange.api() == ApiKeys.FETCH) {
      replication.apply(exchange);
    } else if (exchange.api() == ApiKeys.WRITE_TXN_MARKERS) {
      markers.apply(exchange);
    }
    return true;
  }

  boolean admitResponse(Connection connection, Exchange exchange, byte[] response)
      throws InterruptedException {
    Link link = links.get(exchange.client());
    if (link == null) {
      return true;
    }
    if (!holds.pass(Traffic.RESPONSES, exchange, connection::callerLeft)) {
      return false;
    }
    // A response that nobody is left to hear neither uses up a fault nor counts as heard.
    if (connection.callerLeft()) {
      return true;
    }
    if (!link.faults().admitResponse(exchange)) {
      return false;
    }
    link.note(exchange, response);
    return true;
  }

  void forget(Connection connection) {
    connections.remove(connection);
  }

  private void accept(ServerSocketChannel listener, SocketAddress broker) {
    try {
      while (true) {
        Connection connection = new Connection(this, listener.accept().socket());
        connections.add(connection);
        connection.open(broker);
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
