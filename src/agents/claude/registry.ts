// Claude Code keeps one small file for each of its processes. It needs no plugin, and its format is not promised.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { parseJson } from '../../protocol/json.ts';
import { configFolder } from './host.ts';

const Registration = v.object({
  pid: v.pipe(v.number(), v.integer(), v.minValue(1)),
  sessionId: v.string(),
  cwd: v.string(),
  startedAt: v.optional(v.number()),
  procStart: v.optional(v.string()),
  version: v.optional(v.string()),
  kind: v.optional(v.string(), 'interactive'),
  entrypoint: v.optional(v.string(), 'cli'),
  name: v.optional(v.string()),
  nameSource: v.optional(v.string()),
  status: v.optional(v.string(), 'idle'),
  statusUpdatedAt: v.optional(v.number()),
  waitingFor: v.optional(v.string()),
});
export type Registration = v.InferOutput<typeof Registration>;

export function registryFolder(): string {
  return join(configFolder(), 'sessions');
}

/** A killed process leaves its file behind, and its id may since have gone to another program. */
export function isAlive({ pid, procStart }: Registration): boolean {
  try {
    process.kill(pid, 0);
    if (process.platform !== 'linux') return true;
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] !== 'Z' && (procStart === undefined || fields[19] === procStart);
  } catch {
    return false;
  }
}

/** Programs that drive Claude Code through its SDK, Flybridge among them, register too. */
export function isTerminal({ kind, entrypoint }: Registration): boolean {
  return (kind === 'interactive' || kind === 'bg') && !entrypoint.startsWith('sdk');
}

/** By file name. A file that is caught half written keeps what `before` had for it. */
export function readRegistry(before?: Map<string, Registration>): Map<string, Registration> {
  const folder = registryFolder();
  const registry = new Map<string, Registration>();
  for (const name of ifReadable(() => readdirSync(folder)) ?? []) {
    const text = /^\d+\.json$/.test(name) ? ifReadable(() => readFileSync(join(folder, name), 'utf8')) : undefined;
    if (text === undefined) continue;
    const parsed = v.safeParse(Registration, parseJson(text));
    const registration = parsed.success ? parsed.output : before?.get(name);
    if (registration && isAlive(registration)) registry.set(name, registration);
  }
  return registry;
}

/** While it cannot be read no terminal is found, and a mod's calls do not get through either. */
export function registryIsUnreadable(): boolean {
  return existsSync(registryFolder()) && !ifReadable(() => readdirSync(registryFolder()));
}

function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
