import type { IncomingMessage, ServerResponse } from 'node:http';
import { HEALTH_PATH } from '../../protocol/gateway-paths.ts';
import { parseJson } from '../../protocol/json.ts';
import { limits } from '../../protocol/limits.ts';
import { PAIR_START_PATH, PAIR_STATUS_PATH } from '../../protocol/pairing.ts';
import { serveFile } from '../../system/web-files.ts';
import { pairingStatus, startPairing } from '../accounts/pairings.ts';
import { type Context, socketOrigin } from '../context.ts';
import { RECEIPT_PATH, recordReceipt } from '../notices/sending.ts';
import { Refusal } from '../refusal.ts';
import { ATTACHMENT_PATH, readAttachment } from '../v1/attachments.ts';

export interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  address: string;
}

const PRIVATE = { 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' };

export async function serveHttp(context: Context, webFolder: string, exchange: Exchange): Promise<void> {
  const { request, response, address } = exchange;
  try {
    context.rates.request.demand(address, 'requests');
    if (request.url?.startsWith('/v1/')) await route(context, exchange);
    else serveFile(webFolder, socketOrigin(context), request, response);
  } catch (error) {
    // The client has gone, which is no fault of ours.
    if (request.socket?.destroyed !== false) return;
    const status = error instanceof Refusal ? error.status : 500;
    context.metrics.refusals.inc({ reason: `http_${status}` });
    // What is left of its body is not worth reading.
    response.setHeader('connection', 'close');
    sendJson(response, { error: context.log.explain('request_failed', error) }, status);
  }
}

async function route(context: Context, { request, response, address }: Exchange): Promise<void> {
  const { store, rates } = context;
  const [path = ''] = (request.url ?? '').split('?');
  const secretAt = path.lastIndexOf('/') + 1;
  const secret = path.slice(secretAt);

  switch (`${request.method} ${path}`) {
    case `GET ${HEALTH_PATH}`:
      if (context.isDraining) throw new Refusal('The gateway is shutting down.', 503);
      await store.db.selectFrom('settings').select('name').execute();
      return sendJson(response, { ok: true });
    case `POST ${PAIR_START_PATH}`:
      rates.pairing.demand(address, 'pairings');
      return sendJson(response, await startPairing(context, await readJson(request), address));
  }
  switch (`${request.method} ${path.slice(0, secretAt)}`) {
    case `GET ${PAIR_STATUS_PATH}`:
      return sendJson(response, await pairingStatus(context, secret));
    case `POST ${RECEIPT_PATH}`:
      await recordReceipt(store, secret);
      return sendJson(response, { ok: true });
    case `GET ${ATTACHMENT_PATH}`: {
      const { mediaType, bytes } = await readAttachment(store.db, secret);
      response.writeHead(200, { ...PRIVATE, 'content-type': mediaType, 'content-length': bytes.length }).end(bytes);
      return;
    }
  }
  throw new Refusal('There is no such route.', 404);
}

function sendJson(response: ServerResponse, body: object, status = 200): void {
  response.writeHead(status, { ...PRIVATE, 'content-type': 'application/json' }).end(JSON.stringify(body));
}

async function readJson(request: IncomingMessage): Promise<unknown> {
  // No page of another site can send this type without asking first, which it is never allowed.
  if (!request.headers['content-type']?.startsWith('application/json')) throw new Refusal('Send JSON.', 415);
  let body = Buffer.alloc(0);
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    body = Buffer.concat([body, chunk]);
    if (body.length > limits.gatewayBodyBytes)
      throw new Refusal(`The body is over ${limits.gatewayBodyBytes} bytes.`, 413);
  }
  return parseJson(body.toString());
}
