import { readFile } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { extname, join } from 'node:path';
import { refuse } from './refusals.ts';

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
  '.webmanifest': 'application/manifest+json',
};

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' blob:",
  "manifest-src 'self'",
  "worker-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join('; ');

/** A name such as `app-4ZQ7K2XA.js`, whose content never changes. */
const HASHED = /-[A-Z0-9]{8}\./;

/**
 * Serves the built web app, which is one flat folder with each file also compressed ahead of time.
 * `socketOrigin` is where the page may open a WebSocket, since Safari does not count one as 'self'.
 */
export function serveFile(
  folder: string,
  socketOrigin: string,
  request: IncomingMessage,
  response: ServerResponse,
): void {
  const path = request.url?.split('?')[0];
  const name = path === '/' ? 'index.html' : /^\/([\w-]+\.\w+)$/.exec(path ?? '')?.[1];
  const type = TYPES[extname(name ?? '')];
  if (request.method !== 'GET' && request.method !== 'HEAD') {
    refuse(response, 405, 'Only GET is served.');
    return;
  }
  if (!name || !type) {
    refuse(response, 404, 'Not found.');
    return;
  }
  const accepted = request.headers['accept-encoding'] ?? '';
  const encoding = ['br', 'gzip'].find((each) => accepted.includes(each));
  readFile(join(folder, encoding ? `${name}.${encoding}` : name), (error, body) => {
    if (error) {
      refuse(response, 404, 'Not found.');
      return;
    }
    response.writeHead(200, {
      'content-type': type,
      'content-length': body.length,
      ...(encoding && { 'content-encoding': encoding }),
      vary: 'accept-encoding',
      'cache-control': HASHED.test(name) ? 'public, max-age=31536000, immutable' : 'no-cache',
      'content-security-policy': `${POLICY}; connect-src 'self' ${socketOrigin}`,
      'cross-origin-opener-policy': 'same-origin',
      'cross-origin-resource-policy': 'same-origin',
      'referrer-policy': 'no-referrer',
      'x-content-type-options': 'nosniff',
    });
    response.end(body);
  });
}
