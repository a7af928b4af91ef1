import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { useLinkedWorld } from './fixtures.ts';
import { heic, png } from './images.ts';
import { restart } from './paired.ts';
import { inSeconds } from './strict-gateway.ts';
import { digest, mint } from './v1.ts';

const linked = useLinkedWorld();
const bytes = png(16);

/** Gives the ack of a start with these, once it is clear that no agent heard of it. */
async function refusal(...attachments) {
  const { world, gateway, projectId } = linked;
  await world.catchUp();
  const before = world.sessions.length;
  const start = { provider: 'claude', projectId, sessionId: mint('ses'), instruction: 'Look', attachments };
  const ack = await gateway.command('agent.start_session', start);
  expect(ack).toMatchObject({ status: 'failed', errorCode: 'invalid_payload' });
  expect((await world.json('status')).sessions).toHaveLength(before);
  return ack.message;
}

const fetches = ({ attachmentId }) => linked.gateway.requests.filter(({ url }) => url.endsWith(attachmentId)).length;
const reports = ({ attachmentId }) => linked.gateway.seen('attachment.consumed', { attachmentId });

test.each([
  ['a wrong hash', /SHA-256|hash/, { sha256: digest('other') }],
  ['a wrong type', /jpeg/i, { mimeType: 'image/jpeg' }],
  ['a PNG that claims to be WebP', /webp/i, { mimeType: 'image/webp' }],
  ['a PNG that claims to be HEIC', /heic/i, { mimeType: 'image/heic' }],
  ['a stated length over its size', /larger|bytes/, { sizeBytes: bytes.length - 1 }],
  ['a body that runs on', /larger|bytes/, {}, (_, response) => response.write(Buffer.concat([bytes, bytes]))],
  ['a body that is cut off', /./, {}, (_, response) => response.write(bytes.subarray(0, 9), () => response.destroy())],
  ['an error status', /404/, {}, (_, response) => response.writeHead(404).end(bytes)],
])('fails on %s, and says so', async (_, reason, fields, serve) => {
  const attachment = linked.gateway.attach(bytes, 'image/png', fields, serve);
  expect(await refusal(attachment)).toMatch(reason);
  expect(reports(attachment)).toMatchObject([{ ok: false, error: expect.stringMatching(reason) }]);
});

test("refuses images that together would overflow an agent's line, and so end its other sessions", async () => {
  const large = Buffer.concat([bytes], 26_000_000);
  expect(await refusal(linked.gateway.attach(large), linked.gateway.attach(large))).toMatch(/Image 2.*45 MiB/);
});

test('follows no redirect', async () => {
  const { gateway } = linked;
  const target = gateway.attach(bytes);
  const redirect = (_, response) => response.writeHead(302, { location: target.downloadUrl }).end();
  expect(await refusal(gateway.attach(bytes, 'image/png', {}, redirect))).toMatch(/302|redirect/);
  expect(fetches(target)).toBe(0);
});

test('stops at the first failure, and does not fetch what has expired', async () => {
  const { gateway } = linked;
  const all = [{ sizeBytes: bytes.length + 100 }, { expiresAt: inSeconds(-1) }, {}].map((fields) =>
    gateway.attach(bytes, 'image/png', fields),
  );
  expect(await refusal(...all)).toMatch(/expired/);
  expect(all.map(fetches)).toEqual([1, 0, 0]);
  expect(all.map(reports)).toMatchObject([[{ ok: true }], [{ ok: false }], []]);
});

test("fetches from no address on this machine but the gateway's own", async () => {
  const { gateway } = linked;
  const { port } = gateway;
  // Each of these leads to the test's own server, or to no server.
  for (const origin of [
    `http://localhost:${port}`,
    `https://localhost:${port}`,
    `https://LOCALHOST.:${port}`,
    `https://files.localhost:${port}`,
    `https://[::1]:${port}`,
    `https://[::ffff:127.0.0.1]:${port}`,
    `ftp://127.0.0.1:${port}`,
    'file://',
  ]) {
    const attachment = gateway.attach(bytes);
    const message = await refusal({ ...attachment, downloadUrl: attachment.downloadUrl.replace(gateway.url, origin) });
    expect([origin, message, fetches(attachment)]).toEqual([origin, expect.stringMatching(/https|public/i), 0]);
  }
});

test('sends no credentials, even those written in the URL', async () => {
  const attachment = linked.gateway.attach(bytes, 'image/png', { sha256: digest('other') });
  await refusal({ ...attachment, downloadUrl: attachment.downloadUrl.replace('//', '//user:word@') });
});

test('says why a HEIC photo cannot be converted, and leaves no copy of it', async () => {
  const { world, gateway } = linked;
  const photo = heic(world);
  expect(await refusal(gateway.attach(photo.subarray(0, 40), 'image/heic'))).toMatch(/convert/);
  rmSync(`${world.root}/bin/heif-convert`);
  await restart(world, gateway, 'SIGTERM', { PATH: `${world.root}/bin` });
  expect(await refusal(gateway.attach(photo, 'image/heic'))).toMatch(/heif-convert|libheif/);
  expect(world.find(world.root, '-name', '*.heic', '-not', '-name', 'photo.*')).toBe('');
});
