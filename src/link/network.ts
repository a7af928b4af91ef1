import { type Agent, request as httpRequest, type IncomingMessage, type RequestOptions } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { getProxyForUrl } from 'proxy-from-env';

export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

/** TLS is required except on loopback. `secure` and `plain` are the two schemes that the address may have. */
export function checkTransport(url: URL, secure: 'https:' | 'wss:'): void {
  const plain = secure.replace('s:', ':');
  if (url.protocol === secure || (url.protocol === plain && isLoopback(url))) return;
  throw new Error(
    `${url.protocol}//${url.host} is refused: a gateway must use ${secure}// unless it is on this machine.`,
  );
}

/** By HTTPS_PROXY and NO_PROXY. Until the tunnel is made, only `signal` can end the wait for a silent proxy. */
export function proxyFor(url: URL, signal?: AbortSignal): Agent | undefined {
  const proxy = isLoopback(url) ? '' : getProxyForUrl(`https://${url.host}`);
  return proxy ? new HttpsProxyAgent(proxy, { signal }) : undefined;
}

/** One request, with no redirect followed and nothing added to its headers. */
export function send(url: URL, options: RequestOptions, body?: string): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const request = url.protocol === 'https:' ? httpsRequest : httpRequest;
    request(url, { agent: proxyFor(url, options.signal) ?? false, ...options }, resolve)
      .on('error', reject)
      .end(body);
  });
}

export async function readBody(response: IncomingMessage, mostBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  const refuseOver = (bytes: number): void => {
    if (!(bytes > mostBytes)) return;
    response.destroy();
    throw new Error(`It is longer than ${mostBytes} bytes.`);
  };
  refuseOver(Number(response.headers['content-length']));
  for await (const chunk of response) {
    length += chunk.length;
    refuseOver(length);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** An error from several addresses at once has no message of its own. */
export function causeOf(error: unknown): string {
  const { name, message, code } = error as NodeJS.ErrnoException;
  return name === 'AbortError' ? 'it did not answer in time' : message || code || 'the connection failed';
}
