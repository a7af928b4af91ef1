// A name that exists only behind the test's own proxy, with a certificate that only the test trusts.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { onTestFinished } from 'vitest';

export const MADE_UP_HOST = 'gateway.invalid';

/** `file` is what NODE_EXTRA_CA_CERTS takes. */
export function certificate(box) {
  const [key, file] = ['key', 'cert'].map((name) => `${box.root}/${name}.pem`);
  const request = 'req -x509 -nodes -days 2 -newkey rsa:2048 -subj /CN=test -addext'.split(' ');
  box.exec('openssl', [...request, `subjectAltName=DNS:${MADE_UP_HOST},IP:127.0.0.1`, '-keyout', key, '-out', file]);
  return { tls: { key: box.read(key), cert: box.read(file) }, file };
}

/** Tunnels to one loopback port, whatever host it is asked for. */
export async function startProxy(port) {
  const asked = [];
  const server = createServer().on('connect', ({ url }, client) => {
    asked.push(url);
    const upstream = connect(port, '127.0.0.1', () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
    client.on('error', () => upstream.destroy()).pipe(upstream);
    upstream.on('error', () => client.destroy()).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${server.address().port}`, asked };
}
