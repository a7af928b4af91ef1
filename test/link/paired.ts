// A sandbox whose daemon is paired with a strict gateway.
import { chmodSync } from 'node:fs';
import { StrictGateway } from './strict-gateway.ts';

function standIn(box, name, script) {
  chmodSync(box.write(`${box.root}/bin/${name}`, `#!/bin/sh\n${script}\n`), 0o755);
}

export async function gatewayFor(box, options) {
  const gateway = await StrictGateway.start(options);
  gateway.secrets.add(box.root.slice(1));
  // A paired daemon calls these, and a test must not keep the real machine awake.
  for (const name of ['systemd-inhibit', 'caffeinate']) standIn(box, name, 'cat');
  standIn(box, 'loginctl', 'true');
  return gateway;
}

/** Pairs, registers the sandbox's project and starts the daemon. */
export async function link(box, gateway) {
  await box.json('pair', gateway.url);
  const { projectId } = await box.json('project', 'add');
  await box.startDaemon();
  await gateway.hello();
  return projectId;
}

export async function restart(box, gateway, signal = 'SIGKILL', env = {}) {
  await box.stopDaemon(signal);
  const count = gateway.connections.length;
  await box.startDaemon(env);
  return gateway.hello(count);
}

export const linkState = async (box) => (await box.json('status')).link;
