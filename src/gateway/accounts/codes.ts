// Secrets that a person may have to type.
import { randomInt } from 'node:crypto';
import { sha256 } from '../../system/hash.ts';

/** Crockford's base 32, which has no two characters that look alike. */
const ALPHABET = '0123456789ABCDEFGHJKMNPQRSTVWXYZ';

/** Groups of four characters, each worth 20 bits. */
export function newCode(groups: number): string {
  const group = (): string => Array.from({ length: 4 }, () => ALPHABET[randomInt(ALPHABET.length)]).join('');
  return Array.from({ length: groups }, group).join('-');
}

/** The same however the code was typed. */
export function codeHash(typed: string): string {
  return sha256(typed.toUpperCase().replace(/[\s-]/g, '').replaceAll('O', '0').replace(/[IL]/g, '1'));
}
