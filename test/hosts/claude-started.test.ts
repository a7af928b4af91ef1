import { expect, test } from 'vitest';
import { contract } from './contract.ts';
import { claude, useWorld } from './hosts.ts';
import { startedContract } from './started-contract.ts';

const context = useWorld();
contract(context, claude, 'started');
startedContract(context, claude);

test('a process that does not take a message is ended, and not left "working"', async () => {
  const { world } = context;
  const { id } = await world.json('run', 'claude', world.model.script().prompt);
  await world.session(id, { status: 'done' });
  const { pid } = world.running(new RegExp(`^\\S*claude .*${id.slice('claude:'.length)}`))[0];
  process.kill(pid, 'SIGSTOP');
  expect(await world.app.command({ type: 'send', sessionId: id, text: 'Hello' })).toMatchObject({ status: 'unknown' });
  await world.session(id, { status: 'error' });
  await expect.poll(() => world.processes().map((each) => each.pid)).not.toContain(pid);
});
