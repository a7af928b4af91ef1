import { type Dirent, lstatSync, opendirSync, readFileSync, readlinkSync, type Stats, statSync } from 'node:fs';
import type { Disk, DiskEntry, EntryKind, Listed } from '../core/ports.ts';
import { entriesOfIndex } from './git-index.ts';

const TEXT_BYTES = 256 * 1024;
const INDEX_BYTES = 4 * 1024 * 1024;

/** A name that is not UTF-8 loses its bytes in a string, and could not be looked up again. */
const isGarbled = (name: string): boolean => name.includes('\uFFFD');

function kindOf(entry: Stats | Dirent): EntryKind {
  if (entry.isSymbolicLink()) return 'link';
  return entry.isFile() ? 'file' : entry.isDirectory() ? 'folder' : 'other';
}

export function smallFileBytes(path: string, most: number): Buffer | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size < most ? readFileSync(path) : undefined;
  } catch {
    return undefined;
  }
}

function entry(path: string): DiskEntry | undefined {
  const unknown: DiskEntry = { kind: 'other', mode: 0 };
  try {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return undefined;
    const target = stats.isSymbolicLink() ? readlinkSync(path) : undefined;
    return target && isGarbled(target) ? unknown : { kind: kindOf(stats), mode: stats.mode & 0o7777, target };
  } catch {
    return unknown;
  }
}

function list(folder: string, most: number): Listed[] | undefined {
  try {
    // One entry at a time, so that a huge folder costs no more than `most`.
    const open = opendirSync(folder);
    try {
      const entries: Listed[] = [];
      for (let next = open.readSync(); next; next = open.readSync()) {
        if (entries.length >= most || isGarbled(next.name)) return undefined;
        entries.push({ name: next.name, kind: kindOf(next) });
      }
      return entries;
    } finally {
      open.closeSync();
    }
  } catch {
    return undefined;
  }
}

export const systemDisk: Disk = {
  entry,
  list,
  text: (path) => smallFileBytes(path, TEXT_BYTES)?.toString(),
  tracked(indexPath) {
    if (!entry(indexPath)) return [];
    const bytes = smallFileBytes(indexPath, INDEX_BYTES);
    return bytes && entriesOfIndex(bytes);
  },
  variable: (name) => process.env[name],
  processId: process.pid,
};
