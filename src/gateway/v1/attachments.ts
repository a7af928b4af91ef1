// Photos wait here for the bridge to fetch them. It sends no credentials, so each URL is its own.
import type { Image } from '../../protocol/app.ts';
import type { Attachment } from '../../protocol/device.ts';
import { limits } from '../../protocol/limits.ts';
import { newId } from '../../system/ed25519.ts';
import { randomSecret, sha256 } from '../../system/hash.ts';
import { Refusal } from '../refusal.ts';
import type { Db } from '../store/tables.ts';
import type { Edit } from './edit.ts';

export const ATTACHMENT_PATH = '/v1/attachments/';

/** They last until the command with this key has an outcome. */
export async function storeAttachments(
  edit: Edit,
  images: Image[],
  key: string,
  expiresAt: number,
): Promise<Attachment[]> {
  if (images.length === 0) return [];
  const machine_id = edit.machine.id;
  const held = await edit.db.selectFrom('attachments').select('size').where('machine_id', '=', machine_id).execute();
  let total = held.reduce((sum, { size }) => sum + size, 0);
  const attachments: Attachment[] = [];
  for (const { mediaType, base64 } of images) {
    const bytes = Buffer.from(base64, 'base64');
    const size = bytes.length;
    total += size;
    if (mediaType === 'image/gif' || size === 0) throw new Refusal('This machine takes only PNG, JPEG and WebP.');
    if (total > limits.pendingPhotoBytes) throw new Refusal('The machine has yet to fetch earlier photos. Try again.');
    const secret = randomSecret();
    await edit.db
      .insertInto('attachments')
      .values({
        secret_hash: sha256(secret),
        machine_id,
        command_key: key,
        media_type: mediaType,
        size,
        bytes,
        expires_at: expiresAt,
      })
      .execute();
    attachments.push({
      attachmentId: newId('att'),
      downloadUrl: edit.context.publicUrl + ATTACHMENT_PATH + secret,
      sha256: sha256(bytes),
      sizeBytes: size,
      mimeType: mediaType,
      expiresAt: new Date(expiresAt).toISOString(),
    });
  }
  return attachments;
}

export async function readAttachment(db: Db, secret: string): Promise<{ mediaType: string; bytes: Buffer }> {
  const attachment = await db
    .selectFrom('attachments')
    .select(['media_type', 'bytes'])
    .where('secret_hash', '=', sha256(secret))
    .where('expires_at', '>', Date.now())
    .executeTakeFirst();
  if (!attachment) throw new Refusal('There is no such attachment, or it has expired.', 404);
  // libsql gives an ArrayBuffer.
  return { mediaType: attachment.media_type, bytes: Buffer.from(attachment.bytes) };
}
