import { expect, test, vi } from 'vitest';
import { LinkRig } from '../../test/link/link-rig.ts';
import { limits } from '../protocol/limits.ts';

const typesOn = ({ frames }) => frames.flatMap(({ event }) => event?.type ?? []);

test('an event that went into a dead socket is sent again, and one that arrived is not', async () => {
  const rig = await LinkRig.connected();
  const { gateway } = rig;
  const host = await rig.shared('session');
  await rig.pass(1);
  const { socket } = gateway.link;
  socket.pause();
  // A pong may be sent unasked, with anything in it.
  socket.pong('99999');
  host.state('done');
  await rig.viewAfter(() => socket.removeAllListeners('message').close(1001) ?? socket.resume());
  vi.advanceTimersByTime(2000);
  await gateway.hello(1);
  expect(typesOn(gateway.link)).toEqual(['session.updated', 'session.event', 'device.hello']);
  expect(gateway.seen('session.event').map(({ kind }) => kind)).toEqual(['started', 'completed']);
});

test('a full outbox gives up chatter first', async () => {
  const rig = await LinkRig.create();
  rig.gateway.mute = true;
  rig.open();
  const host = rig.session('session');
  host.state(undefined, { cwd: rig.project });
  for (let index = 0; index < limits.linkEvents + 10; index++) {
    host.report({ type: 'activity', kind: 'agent', text: `Message ${index}` });
  }
  await rig.gateway.until(() => rig.gateway.connections[0]?.nonce);
  rig.gateway.mute = false;
  await rig.reopen();
  const events = rig.gateway.seen('session.event');
  expect(events.length).toBeLessThanOrEqual(limits.linkEvents);
  expect([events[0].kind, events.at(-1).summary]).toEqual(['started', `Message ${limits.linkEvents + 9}`]);
});
