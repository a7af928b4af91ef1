// The gateway's only requests to other servers. A user chooses where they go, so they must reach nothing private.
import { request as httpRequest, type OutgoingHttpHeaders } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { isIP } from 'node:net';
import { generateRequestDetails, generateVAPIDKeys, type VapidKeys } from 'web-push';
import type { Notice, Subscription, Webhook } from '../../protocol/gateway.ts';
import { limits } from '../../protocol/limits.ts';
import { isPublicAddress, publicLookup } from '../../system/public-address.ts';
import { Refusal } from '../refusal.ts';
import { readSetting, writeSetting } from '../store/settings.ts';
import type { Db } from '../store/tables.ts';

export type Address = Subscription | Webhook;

export const urlOf = (address: Address): URL => new URL('url' in address ? address.url : address.endpoint);

/** Made on the first start. Every subscription is tied to them, so they never change. */
export async function pushKeys(db: Db): Promise<VapidKeys> {
  const kept = await readSetting(db, 'push_keys');
  return JSON.parse(kept ?? (await writeSetting(db, 'push_keys', JSON.stringify(generateVAPIDKeys()))));
}

export class Courier {
  readonly #vapid: VapidKeys & { subject: string };
  readonly #allowedOrigins: string[];

  /** `allowedOrigins` are the operator's exceptions, such as an ntfy server on the same network. */
  constructor(keys: VapidKeys, publicUrl: string, allowedOrigins: string[]) {
    // Push services want a way to reach the sender, and take only these two kinds.
    this.#vapid = { ...keys, subject: publicUrl.startsWith('https:') ? publicUrl : 'mailto:gateway@flybridge.invalid' };
    this.#allowedOrigins = allowedOrigins;
  }

  get publicKey(): string {
    return this.#vapid.publicKey;
  }

  /** Refuses what is plain from the URL. A name is checked when it is resolved, each time that it is used. */
  check({ origin, protocol, hostname }: URL): void {
    if (this.#allowedOrigins.includes(origin)) return;
    const host = hostname.replace(/^\[|\]$/g, '');
    if (protocol !== 'https:') throw new Refusal('The address must begin with https://.');
    if (isIP(host) && !isPublicAddress(host)) throw new Refusal('That is not a public address.');
  }

  /** Resolves with the status of the response. A redirect is not followed, and the body is not read. */
  async deliver(address: Address, notice: Notice): Promise<number> {
    const url = urlOf(address);
    this.check(url);
    const { headers, body } = this.#pack(address, notice);
    const lookup = this.#allowedOrigins.includes(url.origin) ? undefined : publicLookup;
    const options = { method: 'POST', headers, lookup, agent: false, signal: AbortSignal.timeout(limits.noticeSendMs) };
    return new Promise((resolve, reject) => {
      (url.protocol === 'https:' ? httpsRequest : httpRequest)(url, options, (response) => {
        resolve(response.statusCode ?? 0);
        response.destroy();
      })
        .on('error', reject)
        .end(body);
    });
  }

  #pack(address: Address, notice: Notice): { headers: OutgoingHttpHeaders; body: Buffer | string } {
    if ('endpoint' in address) {
      const keys = { p256dh: address.keys.p256dh.replaceAll('=', ''), auth: address.keys.auth.replaceAll('=', '') };
      return generateRequestDetails({ ...address, keys }, JSON.stringify(notice), {
        vapidDetails: this.#vapid,
        TTL: limits.noticeLifeMs / 1000,
        urgency: notice.topic === 'finished' ? 'normal' : 'high',
      });
    }
    if (address.format === 'json')
      return { headers: { 'content-type': 'application/json' }, body: JSON.stringify(notice) };
    const headers = {
      'content-type': 'text/plain; charset=utf-8',
      // A header holds only ASCII, so ntfy takes the encoded words of RFC 2047.
      title: `=?UTF-8?B?${Buffer.from(notice.title).toString('base64')}?=`,
      click: notice.url,
      priority: notice.topic === 'request' ? 'high' : 'default',
    };
    return { headers, body: notice.body };
  }
}
