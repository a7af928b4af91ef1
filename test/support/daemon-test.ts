import { test as base } from 'vitest';
import { BusClient } from './bus-client.ts';
import { Sandbox } from './sandbox.ts';

export const ANSWERS = { approval_acceptance: true, approval_rejection: true };

/** `box` is an empty sandbox. `ui` is a bus UI on a daemon that runs in it. */
export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
  box: async ({}, use) => {
    const box = new Sandbox();
    await use(box);
    await box.close();
  },
  ui: async ({ box }, use) => {
    await box.startDaemon();
    await use(await BusClient.ui(box.socket));
  },
});

/** Every sandbox's daemon tries the usual port first, so one that must find its port free again needs another. */
export async function startOnOwnPort(box) {
  box.write(box.configPath, 'desk_port = 0\n');
  await box.startDaemon();
  box.write(box.configPath, '');
}

/** An adapter that has published these sessions, each given as `status` takes it. */
export async function publisher(box, id, capabilities, ...sessions) {
  const adapter = await BusClient.adapter(box.socket, id, capabilities);
  for (const session of sessions) adapter.status(...session);
  await adapter.handled();
  return adapter;
}

/** Events by their kind, and replies by their type. */
export function kinds(messages) {
  return messages.map(({ type, event }) => event?.kind ?? type);
}

export async function sessionIds(ui) {
  return (await ui.snapshot()).sessions.map(({ id }) => id);
}

export async function card(ui, id) {
  return (await ui.snapshot()).adapters.find((each) => each.id === id);
}
