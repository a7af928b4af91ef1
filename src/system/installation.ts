import { join } from 'node:path';
import { version } from '../../package.json';

export const VERSION: string = version;

/** A file of the built package. Every bundle lies directly in `dist/`, so this holds whichever one it ends up in. */
export function builtFile(...path: string[]): string {
  return join(import.meta.dirname, ...path);
}
