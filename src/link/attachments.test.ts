import { lookup } from 'node:dns';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { isPublicAddress } from '../system/public-address.ts';
import { fetchImage } from './attachments.ts';

vi.mock('node:dns', () => ({ lookup: vi.fn() }));

/** Accepts connections, and says nothing. Every name leads to it. */
async function silentServer(asProxy = false) {
  const sockets = [];
  const server = createServer((socket) => sockets.push(socket.on('error', () => {}).resume()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  vi.mocked(lookup).mockImplementation((_name, _options, done) => done(null, [{ address: '127.0.0.1', family: 4 }]));
  vi.stubEnv('https_proxy', `http://127.0.0.1:${port}`).stubEnv('no_proxy', asProxy ? 'none' : '*');
  onTestFinished(() => {
    server.close();
    vi.unstubAllEnvs();
    vi.restoreAllMocks();
  });
  return { server, port, sockets };
}

const at = (downloadUrl) => ({ downloadUrl, expiresAt: '2999-01-01T00:00:00Z', sizeBytes: 1 });

test.each([false, true])('a name that resolves to a private address is not dialled (proxy: %s)', async (asProxy) => {
  const { port, sockets } = await silentServer(asProxy);
  await expect(fetchImage(at(`https://files.invalid:${port}/a`), ['gateway.invalid'])).rejects.toThrow(
    'not a public address',
  );
  expect(sockets).toEqual([]);
});

test.each(['127.0.0.1', '2130706433', '0x7f.1', '[::1]'])('%s is no host name', async (host) => {
  const { port } = await silentServer();
  await expect(fetchImage(at(`https://${host}:${port}/a`), ['gateway.invalid'])).rejects.toThrow(
    'not a public host name',
  );
});

test("even the gateway's own host needs TLS", async () => {
  const { port } = await silentServer();
  await expect(fetchImage(at(`http://gateway.invalid:${port}/a`), ['gateway.invalid'])).rejects.toThrow('https');
});

test('the deadline also ends the wait for a proxy', async () => {
  const { server } = await silentServer(true);
  const deadline = new AbortController();
  vi.spyOn(AbortSignal, 'timeout').mockReturnValue(deadline.signal);
  server.on('connection', () => deadline.abort());
  await expect(fetchImage(at('https://gateway.invalid/a'), ['gateway.invalid'])).rejects.toThrow('15 seconds');
});

test('only addresses of the public internet count as public', () => {
  const others = `0.0.0.0 10.1.2.3 100.64.0.1 127.9.9.9 169.254.1.1 172.31.0.1 192.168.1.1 224.0.0.1 255.255.255.255
    :: ::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: fd00::1 fe80::1 ff02::1 name`.split(/\s+/);
  const open = ['11.0.0.1', '172.32.0.1', '2a00::1'];
  expect([...others, ...open].filter(isPublicAddress)).toEqual(open);
});
