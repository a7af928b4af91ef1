// Reads the names in a git index. Running git to ask would run the very settings that are being checked.
import type { EntryKind, Listed } from '../core/ports.ts';

const HEADER_BYTES = 12;
const CHECKSUM_BYTES = 20;
const MODE_AT = 24;
const FLAGS_AT = 60;
const HAS_EXTENDED_FLAGS = 0x4000;
const NAME_LENGTH = 0x0fff;
const KIND_BY_TYPE: Record<number, EntryKind> = { 8: 'file', 10: 'link', 14: 'folder' };

/** Versions 2 and 3, with SHA-1 ids. Anything else, split and sparse indexes included, gives undefined. */
export function entriesOfIndex(bytes: Buffer): Listed[] | undefined {
  const end = bytes.length - CHECKSUM_BYTES;
  if (end < HEADER_BYTES || bytes.toString('latin1', 0, 4) !== 'DIRC') return undefined;
  if (![2, 3].includes(bytes.readUInt32BE(4))) return undefined;

  const entries: Listed[] = [];
  let at = HEADER_BYTES;
  for (let left = bytes.readUInt32BE(8); left > 0; left--) {
    if (at + FLAGS_AT + 2 > end) return undefined;
    const flags = bytes.readUInt16BE(at + FLAGS_AT);
    const nameAt = at + FLAGS_AT + (flags & HAS_EXTENDED_FLAGS ? 4 : 2);
    const nameEnd = nameAt + (flags & NAME_LENGTH);
    const kind = KIND_BY_TYPE[bytes.readUInt32BE(at + MODE_AT) >> 12];
    if (!kind || bytes[nameEnd] !== 0) return undefined;
    entries.push({ name: bytes.toString('utf8', nameAt, nameEnd), kind });
    // Each entry is padded with one to eight zeros, to a multiple of eight bytes.
    at += (nameEnd - at + 8) & ~7;
  }

  for (; at < end; at += 8 + bytes.readUInt32BE(at + 4)) {
    // An extension that is not named with a capital changes what the entries mean.
    if (!/[A-Z]/.test(bytes.toString('latin1', at, at + 1))) return undefined;
  }
  return at === end ? entries : undefined;
}
