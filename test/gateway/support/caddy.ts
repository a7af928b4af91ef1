import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { connect } from 'node:tls';
import { findProgram } from '../../../src/system/children.ts';
import { until } from '../../support/until.ts';

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A real TLS proxy, which ends with the sandbox. Returns the file of the authority that it made for itself. */
export async function startCaddy(box, port, upstreamPort) {
  const config = box.write(
    '../Caddyfile',
    `{
      admin off
      skip_install_trust
      auto_https disable_redirects
    }
    https://127.0.0.1:${port} {
      bind 127.0.0.1
      tls internal
      reverse_proxy 127.0.0.1:${upstreamPort}
    }`,
  );
  const data = join(box.root, 'caddy-data');
  spawn(findProgram('caddy'), ['run', '--config', config], {
    env: { ...box.env, XDG_DATA_HOME: data },
    stdio: 'ignore',
  });
  const authority = join(data, 'caddy/pki/authorities/local/root.crt');
  await until(async () => {
    if (!box.has(authority)) return false;
    const socket = connect({ host: '127.0.0.1', port, ca: box.read(authority) });
    return once(socket, 'secureConnect').then(
      () => socket.destroy(),
      () => false,
    );
  });
  return authority;
}
