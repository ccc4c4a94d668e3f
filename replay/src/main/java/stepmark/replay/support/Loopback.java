package stepmark.replay.support;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.nio.channels.ServerSocketChannel;

/** Every listener comes from here, bound before anything is told its port. */
public final class Loopback {
  private static final String HOST = "127.0.0.1";
  private static final int BACKLOG = 256;

  private Loopback() {}

  public static ServerSocketChannel listen() throws IOException {
    return ServerSocketChannel.open(StandardProtocolFamily.INET)
        .bind(new InetSocketAddress(HOST, 0), BACKLOG);
  }

  public static String address(ServerSocketChannel listener) {
    return HOST + ":" + listener.socket().getLocalPort();
  }
}
