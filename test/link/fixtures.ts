import { afterAll, afterEach, test as base, beforeAll, expect } from 'vitest';
import { Sandbox } from '../support/sandbox.ts';
import { World } from '../support/world.ts';
import { gatewayFor, link } from './paired.ts';
import { mint } from './v1.ts';

/** `box` and `gateway` are strangers until a test asks for `projectId`. */
export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
  box: async ({}, use) => {
    const box = new Sandbox();
    await use(box);
    await box.close();
  },
  gateway: async ({ box }, use) => {
    const gateway = await gatewayFor(box);
    await use(gateway);
    gateway.close();
  },
  projectId: async ({ box, gateway }, use) => use(await link(box, gateway)),
});

/** One paired daemon for the tests of a file, with the real agents. */
export function useLinkedWorld(prepare = () => {}) {
  const linked = {
    /** Starts a session from the gateway. `id` is its name on the machine, and `sessionId` that on the link. */
    async start(provider, steps, fields = {}) {
      const { world, gateway, projectId } = linked;
      const script = world.model.script(...steps);
      const sessionId = mint('ses');
      const payload = { provider, projectId, sessionId, instruction: script.prompt, ...fields };
      const summary = await gateway.result('agent.start_session', payload);
      await expect.poll(() => world.sessions.some(({ title }) => title === script.prompt)).toBe(true);
      return { script, sessionId, summary, id: world.sessions.find(({ title }) => title === script.prompt).id };
    },
    send: (sessionId, instruction, fields) =>
      linked.gateway.command('agent.send_instruction', { sessionId, instruction, ...fields }),
    /** Takes effect before it resolves. */
    async configure(text) {
      linked.world.write(linked.world.configPath, text + linked.baseConfig);
      await linked.world.app.command({ type: 'refresh', host: 'codex' });
    },
  };
  beforeAll(async () => {
    const world = await World.create();
    world.write('readme.txt', 'A kipper.\n');
    world.exec('git', ['add', '.']);
    world.exec('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'Begin']);
    Object.assign(linked, { world, gateway: await gatewayFor(world) });
    await prepare(world);
    linked.baseConfig = world.has(world.configPath) ? world.read(world.configPath) : '';
    linked.projectId = await link(world, linked.gateway);
  });
  afterEach(async () => {
    const { world, gateway } = linked;
    await world.catchUp();
    for (const { id, can } of world.sessions) {
      gateway.secrets.add(id.split(':')[1]);
      if (can.stop) await world.app.command({ type: 'stop', sessionId: id });
    }
    world.closeTerminals();
    expect(gateway.takeFaults()).toEqual([]);
  });
  afterAll(async () => {
    await linked.world.close();
    linked.gateway.close();
  });
  return linked;
}
