// A sandbox whose daemon is paired with a strict gateway.
import { StrictGateway } from './strict-gateway.ts';

export async function gatewayFor(box, options) {
  const gateway = await StrictGateway.start(options);
  gateway.secrets.add(box.root.slice(1));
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
