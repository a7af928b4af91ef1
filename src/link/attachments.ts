import { hash } from 'node:crypto';
import { isIP } from 'node:net';
import { promisify } from 'node:util';
import type { Image } from '../protocol/app.ts';
import { type Attachment, device } from '../protocol/device.ts';
import { limits } from '../protocol/limits.ts';
import { heicToJpeg } from '../system/heic.ts';
import { imageTypeOf } from '../system/image-type.ts';
import { publicLookup } from '../system/public-address.ts';
import { checkTransport, proxyFor, readBody, send } from './network.ts';

/** The gateway's own host may be anywhere, since the owner chose it. Any other must be a public name, over TLS. */
async function request(url: URL, gatewayHosts: string[], signal: AbortSignal): ReturnType<typeof send> {
  if (url.username || url.password) throw new Error('Its address holds a user name or password.');
  if (gatewayHosts.includes(url.hostname)) {
    checkTransport(url, 'https:');
    return send(url, { signal });
  }
  const name = url.hostname.replace(/\.$/, '');
  if (url.protocol !== 'https:') throw new Error('Its address is not https.');
  if (isIP(name) || name.startsWith('[') || /(^|\.)localhost$/.test(name))
    throw new Error('Its address is not a public host name.');
  // A proxy resolves the name itself, so the most that can be done is to check it first.
  if (proxyFor(url)) await promisify(publicLookup)(name, {});
  return send(url, { signal, lookup: publicLookup });
}

/** Downloads and checks one image. It is kept in memory, and goes to the agent inside the message. */
export async function fetchImage(
  { downloadUrl, expiresAt, sizeBytes, sha256, mimeType }: Attachment,
  gatewayHosts: string[],
): Promise<Image> {
  if (!(Date.parse(expiresAt) > Date.now())) throw new Error('Its link has expired.');
  const signal = AbortSignal.timeout(device.attachmentMs);
  let bytes: Buffer;
  try {
    const response = await request(new URL(downloadUrl), gatewayHosts, signal);
    const status = response.statusCode ?? 0;
    if (status >= 300) {
      response.destroy();
      throw new Error(
        status < 400 ? 'Its address redirects, which is not followed.' : `Its server answered HTTP ${status}.`,
      );
    }
    bytes = await readBody(response, sizeBytes);
  } catch (error) {
    throw signal.aborted ? new Error(`It took over ${device.attachmentMs / 1000} seconds to download.`) : error;
  }
  if (hash('sha256', bytes) !== sha256) throw new Error('Its SHA-256 is not the one that was signed.');
  if (imageTypeOf(bytes) !== mimeType) throw new Error(`Its bytes are not ${mimeType}.`);
  if (mimeType === 'image/heic')
    return { mediaType: 'image/jpeg', base64: (await heicToJpeg(bytes)).toString('base64') };
  return { mediaType: mimeType, base64: bytes.toString('base64') };
}

export function checkFitsInMessage(images: Image[]): void {
  const bytes = images.reduce((sum, { base64 }) => sum + Buffer.byteLength(base64, 'base64'), 0);
  if (bytes <= limits.linkImageBytes) return;
  throw new Error(
    `An agent takes at most ${limits.linkImageBytes / 2 ** 20} MiB of images at once. Send smaller ones.`,
  );
}
