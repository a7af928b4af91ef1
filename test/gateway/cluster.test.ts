import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import { rotateKey } from '../../src/gateway/shell.ts';
import { limits } from '../../src/protocol/limits.ts';
import { test as sandboxed } from '../support/daemon-test.ts';
import { until } from '../support/until.ts';
import { allow, ownerOf, send } from './support/phone.ts';
import { ALL_TOPICS } from './support/receiver.ts';
import { siteTest, withPostgres } from './support/site.ts';

const postgres = withPostgres();
const test = siteTest(postgres);

test('a phone on one process answers a machine on another, and revokes it', async ({ site, phone, bridge }) => {
  const elsewhere = await phone.reopen((await site.start()).url);
  const machine = await elsewhere.watch(bridge.id);
  await bridge.ask();
  const outcome = machine.command(allow(await until(() => machine.requests[0])));
  await bridge.ack(await bridge.command());
  expect([(await outcome).status, machine.requests]).toEqual(['done', []]);
  await elsewhere.ask('revoke_machine', { machineId: bridge.id });
  expect(await bridge.wire.closed).toBe(4001);
  await elsewhere.ask('revoke_login', { loginId: phone.account.loginId }).catch(() => {});
  expect(await phone.wire.closed).toBe(4001);
});

test('a machine has one socket over all processes, and a rotation reaches it', async ({ site, bridge }) => {
  const first = bridge.wire;
  await bridge.connect(undefined, (await site.start()).url);
  expect(await first.closed).toBe(4000);
  await rotateKey(site);
  expect(await bridge.wire.closed).toBe(1012);
});

test('one key sent through two processes at once is one command', async ({ site, phone, bridge }) => {
  bridge.onCommand = (body) => bridge.ack(body);
  const phones = [phone, await phone.reopen((await site.start()).url)];
  for (let round = 1; round <= 10; round++) {
    const key = randomUUID();
    const outcomes = await Promise.all(phones.map((each) => each.client(bridge.id).command(send(bridge), key)));
    expect([outcomes.map(({ status }) => status), bridge.envelopes.length]).toEqual([['done', 'done'], round]);
  }
});

test('of three processes, one sends each push', async ({ site, phone, bridge }) => {
  await Promise.all([site.start(), site.start()]);
  await phone.ask('set_push', { subscription: site.receiver.subscription, topics: ALL_TOPICS });
  const previews = Array.from({ length: 9 }, (_, index) => `$ step ${index}`);
  for (const preview of previews) await bridge.ask(preview);
  await site.pass(limits.noticeDelayMs);
  expect(site.receiver.pushes.map(({ body }) => body).sort()).toEqual(previews);
});

test('what happens while the listeners are cut off is caught up with', async ({ site, phone, bridge }) => {
  site.mayFail = /listener_lost/;
  const elsewhere = await phone.reopen((await site.start()).url);
  const machine = await elsewhere.watch(bridge.id);
  await site.query(`select pg_terminate_backend(pid, 10000) from pg_stat_activity
    where datname = current_database() and application_name = 'flybridge listener'`);
  const request = await bridge.ask();
  const outcome = machine.command(allow(request));
  await bridge.ack(await bridge.command());
  expect(await outcome).toMatchObject({ status: 'done' });
  expect(site.logged.filter(({ event }) => event === 'listener_lost')).toHaveLength(2);
});

test('processes that start together on an empty database make one owner and one key', async ({ site }) => {
  await site.stop();
  site.databaseUrl = await postgres.server.newDatabase();
  const gateways = await Promise.all([site.start(), site.start(), site.start()]);
  expect(gateways.filter(({ owner }) => owner)).toHaveLength(1);
  expect(await site.query('select number from signing_keys')).toEqual([{ number: 1 }]);
});

sandboxed('killing one of two processes under load loses no command and repeats none', async ({ box }) => {
  const env = { FLYBRIDGE_DATABASE_URL: await postgres.server.newDatabase() };
  const doomed = await box.serve(['gateway', '--port', '0'], env);
  const survivor = await box.serve(['gateway', '--port', '0'], env);
  const owner = await ownerOf(doomed, survivor.url);
  const [senders, each] = [3, 20];
  let finished = 0;

  // Every way of placing a machine and its phone on the two.
  const placings = [doomed, survivor].flatMap((one) => [doomed, survivor].map((other) => [one.url, other.url]));
  const pairs = [];
  for (const [bridgeUrl, phoneUrl] of placings) {
    const bridge = await owner.pair();
    bridge.onCommand = (body) => bridge.ack(body);
    await bridge.connect(undefined, bridgeUrl);
    const phone = await owner.reopen(phoneUrl);
    if (bridgeUrl === doomed.url) void bridge.wire.closed.then(() => bridge.connect(undefined, survivor.url));
    pairs.push({ bridge, phone, afterwards: phoneUrl === doomed.url && phone.wire.closed.then(() => owner.reopen()) });
  }
  const sendAll = async ({ bridge, phone, afterwards }, sender) => {
    for (let count = 0; count < each; count++) {
      const [command, key] = [send(bridge, `${sender}.${count}`), randomUUID()];
      let outcome = phone.wire.isOpen && (await phone.client(bridge.id).command(command, key));
      if (outcome.status !== 'done' && afterwards)
        outcome = await (await afterwards).client(bridge.id).command(command, key);
      expect(outcome.status).toBe('done');
      if (++finished === (pairs.length * senders * each) / 3) doomed.child.kill('SIGKILL');
    }
  };
  await Promise.all(pairs.flatMap((pair) => Array.from({ length: senders }, (_, sender) => sendAll(pair, sender))));

  expect(doomed.child.signalCode).toBe('SIGKILL');
  for (const { bridge } of pairs) {
    // A bridge runs an envelope once however often it comes, so a repeat would be a second one with the same text.
    const distinct = new Map(
      bridge.envelopes.map((envelope) => [JSON.stringify(envelope), envelope.body.payload.instruction]),
    );
    expect([distinct.size, new Set(distinct.values()).size]).toEqual([senders * each, senders * each]);
  }
});

test('the machines of a killed process go offline, and what was never sent is called failed', async ({
  site,
  phone,
}) => {
  const bridge = await phone.pair();
  await bridge.connect();
  await bridge.wire.close();
  await expect.poll(() => phone.account.machines[0].online).toBe(false);
  // All that such a process leaves behind.
  await site.query(`insert into processes values ('killed', ${Date.now()})`);
  await site.query("update machines set process_id = 'killed', socket_id = 'lost'");
  const machine = await phone.watch(bridge.id);
  const outcome = machine.command(send(bridge));
  await until(() => machine.commands.length > 0);
  await site.pass(limits.commandLifeMs, phone);
  expect(await outcome).toMatchObject({ status: 'failed', message: expect.stringContaining('nothing was sent') });
  expect((await phone.reopen()).account.machines[0].online).toBe(false);
});

test('a machine that leaves while the database fails goes offline once it works again', async ({
  site,
  phone,
  bridge,
}) => {
  site.mayFail = /_failed$/;
  await site.query('alter table machines add constraint stuck check (socket_id is not null)');
  await bridge.wire.close();
  await until(() => site.logged.some(({ level }) => level === 'error'));
  await site.query('alter table machines drop constraint stuck');
  await site.pass(1);
  await expect.poll(() => phone.account.machines[0].online).toBe(false);
});

test('a process that was taken for dead makes its bridges connect again', async ({ site, bridge }) => {
  await site.query('delete from processes');
  await site.pass(1);
  expect(await bridge.wire.closed).toBe(1012);
});
