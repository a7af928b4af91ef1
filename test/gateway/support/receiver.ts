import { createDecipheriv, createECDH, hkdfSync, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

/** A push service and a webhook's server on loopback, which also holds a browser's keys and so can read a push. */
export class Receiver {
  received = [];
  connections = 0;
  status = 201;
  headers = {};
  #ecdh = createECDH('prime256v1');
  #auth = randomBytes(16);
  #server = createServer(async (request, response) => {
    this.received.push({ path: request.url, headers: request.headers, body: await buffer(request) });
    response.writeHead(this.status, this.headers).end();
  }).on('connection', () => this.connections++);

  static async start() {
    const receiver = new Receiver();
    await once(receiver.#server.listen(0, '127.0.0.1'), 'listening');
    receiver.origin = `http://127.0.0.1:${receiver.#server.address().port}`;
    const keys = { p256dh: receiver.#ecdh.generateKeys('base64url'), auth: receiver.#auth.toString('base64url') };
    receiver.subscription = { endpoint: `${receiver.origin}/push/secret-endpoint`, keys };
    return receiver;
  }

  get pushes() {
    return this.received.filter(({ path }) => path.startsWith('/push/')).map(({ body }) => this.#decrypt(body));
  }

  /** RFC 8291, for a message of one record. */
  #decrypt(message) {
    const [salt, sender, sealed] = [message.subarray(0, 16), message.subarray(21, 86), message.subarray(86)];
    const info = Buffer.concat([Buffer.from('WebPush: info\0'), this.#ecdh.getPublicKey(), sender]);
    const secret = hkdfSync('sha256', this.#ecdh.computeSecret(sender), this.#auth, info, 32);
    const derive = (name, length) =>
      Buffer.from(hkdfSync('sha256', secret, salt, `Content-Encoding: ${name}\0`, length));
    const decipher = createDecipheriv('aes-128-gcm', derive('aes128gcm', 16), derive('nonce', 12));
    decipher.setAuthTag(sealed.subarray(-16));
    const padded = Buffer.concat([decipher.update(sealed.subarray(0, -16)), decipher.final()]);
    return JSON.parse(padded.subarray(0, padded.lastIndexOf(2)));
  }

  close() {
    this.#server.close().closeAllConnections();
  }
}

export const ALL_TOPICS = { request: true, failed: true, finished: true };
