import { MOVED_BY_VARIABLE } from '../sensitive.ts';
import { type Scan, UNKNOWN } from './scan.ts';

const SECRET_NAME =
  /(^|_)(TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS|(API|ACCESS|PRIVATE|SECRET)_?KEY)(_ID|_BASE)?$|^PGPASSWORD$/;
const USUAL_VALUES = new Map([
  ['IFS', ' '],
  ['TMPDIR', '/tmp'],
]);

function noteOwnVariable(scan: Scan, name: string): void {
  if (name.startsWith('MICROBRIDGE_')) scan.findings.note('flybridge', `Uses Flybridge's ${name}`);
  else if (Object.hasOwn(MOVED_BY_VARIABLE, name)) scan.findings.note('agentSettings', `Uses an agent's ${name}`);
}

export function readVariable(scan: Scan, name: string): string {
  noteOwnVariable(scan, name);
  const assigned = scan.variables.get(name);
  if (assigned !== undefined) return assigned;
  if (SECRET_NAME.test(name)) scan.findings.note('secrets', `Uses the secret in ${name}`);
  if (name === 'HOME') return scan.site.home;
  return (name === 'PWD' ? scan.cwd : USUAL_VALUES.get(name)) ?? UNKNOWN;
}

export function setVariable(scan: Scan, name: string, value: string): void {
  noteOwnVariable(scan, name);
  scan.variables.set(name, value);
}

/** Takes in a word such as `NAME=value`, and says whether it was one. */
export function assign(scan: Scan, word: string): boolean {
  const name = /^([A-Za-z_]\w*)=/.exec(word)?.[1];
  if (name) setVariable(scan, name, word.slice(name.length + 1));
  return name !== undefined;
}
