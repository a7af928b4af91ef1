import { readFile } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { extname, join } from 'node:path';
import { refuse } from './refusals.ts';

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
};

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' blob:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join('; ');

/** Serves the built web app, which is one flat folder with each file also compressed ahead of time. */
export function serveFile(folder: string, request: IncomingMessage, response: ServerResponse): void {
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
      // Every name but the page's own holds the hash of its content.
      'cache-control': name === 'index.html' ? 'no-cache' : 'public, max-age=31536000, immutable',
      // Safari does not count a WebSocket as 'self'. The Host header has been checked.
      'content-security-policy': `${POLICY}; connect-src ws://${request.headers.host}`,
      'cross-origin-opener-policy': 'same-origin',
      'cross-origin-resource-policy': 'same-origin',
      'referrer-policy': 'no-referrer',
      'x-content-type-options': 'nosniff',
    });
    response.end(body);
  });
}
