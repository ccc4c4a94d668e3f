// A web server on loopback that lives as long as its test file.
import { once } from "node:events";
import { createServer } from "node:http";
import { after } from "node:test";

/** Starts a server, and returns its origin. */
export async function listen(respond) {
  const server = createServer(respond).listen(0, "127.0.0.1");
  await once(server, "listening");
  after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
