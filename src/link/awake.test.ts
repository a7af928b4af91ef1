import { expect, test, vi } from 'vitest';
import { LinkRig } from '../../test/link/link-rig.ts';
import { isOnMains, lastInputAt, preventSleep } from '../system/power.ts';

const MINUTE = 60_000;

async function working() {
  const machine = { holds: 0, mains: true };
  vi.mocked(isOnMains).mockImplementation(async () => machine.mains);
  vi.mocked(lastInputAt).mockImplementation(async () => machine.inputAt);
  vi.mocked(preventSleep).mockImplementation(() => {
    machine.holds++;
    return () => machine.holds--;
  });
  const rig = await LinkRig.connected();
  expect(machine.holds).toBe(0);
  const host = await rig.shared('session');
  const holdsAfter = async (minutes) => {
    await rig.clock.advance();
    await rig.pass(minutes * 60);
    return machine.holds;
  };
  return { rig, host, machine, holdsAfter };
}

test('on battery it holds while an agent works or waits, and again once it is plugged in', async () => {
  const { host, machine, holdsAfter } = await working();
  machine.mains = false;
  expect(await holdsAfter(130)).toBe(1);
  host.ask('key');
  host.state('done');
  expect(await holdsAfter(3)).toBe(1);
  host.report({ type: 'settled', key: 'key' });
  expect(await holdsAfter(0)).toBe(0);
  machine.mains = true;
  expect(await holdsAfter(2)).toBe(1);
});

test("on mains it holds for the stated time after the owner's last input", async () => {
  const { host, machine, holdsAfter } = await working();
  host.state('done');
  machine.inputAt = Date.now() + 10 * MINUTE;
  expect([await holdsAfter(129), await holdsAfter(1)]).toEqual([1, 0]);
});

test('it lets go when the last session ends, and when the link closes', async () => {
  const { rig, host, machine, holdsAfter } = await working();
  host.report({ type: 'ended' });
  expect(await holdsAfter(0)).toBe(0);
  await rig.shared('another');
  expect(machine.holds).toBe(1);
  await rig.close();
  expect(machine.holds).toBe(0);
});
