// The other tests prove nothing unless the gateway objects to what it should.
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { inSeconds, StrictGateway } from './strict-gateway.ts';
import { mint, signer } from './v1.ts';

async function crudeBridge() {
  const gateway = await StrictGateway.start();
  onTestFinished(() => gateway.close());
  const key = signer('device');
  const { deviceId, gatewayUrl } = gateway.enrol(key.publicKey);
  const socket = new WebSocket(gatewayUrl).on('error', () => {});
  const ask = async (frame) => {
    socket.send(JSON.stringify(frame));
    return JSON.parse((await once(socket, 'message'))[0]);
  };
  await once(socket, 'open');
  const { nonce } = await ask({ kind: 'auth.request', deviceId });
  const signature = key.sign(`${deviceId}.${nonce}`);
  await ask({ kind: 'auth.response', deviceId, nonce, signature, bridgeVersion: '1', protocolVersion: 1 });
  const faultsOf = async (type, payload, fields) => {
    const event = { version: 1, eventId: mint('evt'), deviceId, at: inSeconds(0), type, payload, ...fields };
    socket.send(JSON.stringify({ kind: 'event', event }));
    socket.ping();
    await once(socket, 'pong');
    return gateway.takeFaults();
  };
  return { gateway, faultsOf };
}

test('objects to each departure from a valid event', async () => {
  const { gateway, faultsOf } = await crudeBridge();
  const ids = { sessionId: mint('ses'), projectId: mint('proj') };
  const valid = { ...ids, provider: 'codex', kind: 'progress', summary: 'See src/a.ts, ~/b', at: inSeconds(0) };
  gateway.secrets.add('hunter2');
  expect(await faultsOf('session.event', valid)).toEqual([]);
  for (const [change, fault] of [
    [{ tier: 'A' }, 'not in v1'],
    [{ providerEventId: null }, 'providerEventId'],
    [{ provider: 'gemini' }, 'provider'],
    [{ kind: 'thinking' }, 'kind'],
    [{ summary: 'x'.repeat(2001) }, 'summary'],
    [{ providerEventId: 'x'.repeat(262_144) }, 'bytes'],
    [{ summary: 'No such file: /srv/a' }, 'absolute path'],
    [{ summary: 'echo >/srv' }, 'absolute path'],
    [{ summary: 'It is hunter2' }, 'leaked'],
  ]) {
    expect(await faultsOf('session.event', { ...valid, ...change })).toEqual([expect.stringContaining(fault)]);
  }
});

test('objects to a second ack and a second resolution, but not to an event that is sent again', async () => {
  const { gateway, faultsOf } = await crudeBridge();
  const envelope = gateway.envelope('project.list');
  const { commandId } = envelope.body;
  gateway.post(envelope);
  const ack = { commandId, status: 'completed', result: { projects: [] } };
  const first = { inReplyTo: commandId, eventId: 'the-first', at: inSeconds(0) };
  expect([await faultsOf('command.ack', ack, first), await faultsOf('command.ack', ack, first)]).toEqual([[], []]);
  expect(await faultsOf('command.ack', ack, { inReplyTo: commandId })).toEqual([expect.stringContaining('too many')]);

  const resolution = { approvalId: mint('apr'), resolution: 'denied' };
  expect(await faultsOf('approval.resolved_locally', resolution)).toEqual([]);
  expect(await faultsOf('approval.resolved_locally', resolution)).toEqual([expect.stringContaining('twice')]);
});
