import { expect, test } from 'vitest';
import { gate } from '../support/model.ts';
import { useLinkedWorld } from './fixtures.ts';
import { restart } from './paired.ts';

const linked = useLinkedWorld();

test('the hold on sleep lasts as long as the work, and does not outlive a killed daemon', async () => {
  const { world, gateway } = linked;
  const holders = () => world.running(/bin\/(systemd-inhibit --what=sleep|caffeinate -i)/).length;
  await linked.configure('stay_awake_minutes = 0\n');
  expect(holders()).toBe(0);
  const turn = gate();
  await linked.start('codex', [turn]);
  await expect.poll(holders).toBe(1);
  turn.open();
  await expect.poll(holders).toBe(0);

  await linked.start('codex', [gate()]);
  await expect.poll(holders).toBe(1);
  await restart(world, gateway);
  await expect.poll(holders).toBe(0);
});
