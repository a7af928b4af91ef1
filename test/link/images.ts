import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { crc32, deflateSync } from 'node:zlib';

function chunk(type, data) {
  const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  bytes.writeUInt32BE(data.length);
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4);
  return bytes;
}

/** Noise, which no encoder can make small: about three bytes a pixel. */
export function png(width, height = width) {
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 2, 0, 0, 0]);
  header.writeUInt32BE(width);
  header.writeUInt32BE(height, 4);
  const stride = width * 3 + 1;
  const rows = randomBytes(stride * height);
  for (let row = 0; row < height; row++) rows[row * stride] = 0;
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    chunk('IHDR', header),
    chunk('IDAT', deflateSync(rows, { level: 0 })),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}

export function heic(box) {
  const source = box.write('../photo.png', png(128));
  box.exec('heif-enc', [source, '-o', `${source}.heic`]);
  return readFileSync(`${source}.heic`);
}

/** The pictures in the newest request that a script got, as `[type, bytes]`. */
export function imagesHeard(script) {
  const found = script.heard().matchAll(/(?:data:|"media_type":")(image\/\w+)(?:;base64,|","data":")([^"]+)/g);
  return [...found].map(([, type, data]) => [type, Buffer.from(data, 'base64')]);
}
