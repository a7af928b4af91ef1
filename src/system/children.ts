import { type ChildProcessWithoutNullStreams, execFile, spawn } from 'node:child_process';
import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseJson } from '../protocol/json.ts';
import { limits } from '../protocol/limits.ts';
import { oneLine } from '../protocol/text.ts';
import { AGENT_MARKERS } from './agent-markers.ts';
import { readLines } from './lines.ts';

export function findProgram(name: string): string | undefined {
  // A relative entry would let the folder that an agent works in supply the program.
  const candidates = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute);
  return candidates
    .map((folder) => join(folder, name))
    .find((path) => {
      try {
        accessSync(path, constants.X_OK);
        return statSync(path).isFile();
      } catch {
        return false;
      }
    });
}

/** Without this, the complaint would be that /bin/sh is missing, or there would be none and every command would fail. */
export function checkFolderExists(cwd: string): void {
  if (!existsSync(cwd)) throw new Error(`This session's folder is gone. Put it back, or start a new session: ${cwd}`);
}

/** Ours, less what would point an agent at Flybridge or make it think that it runs inside another. */
function childEnvironment(): NodeJS.ProcessEnv {
  const withheld = (name: string): boolean =>
    name.startsWith('MICROBRIDGE_') || AGENT_MARKERS.some((marker) => marker === name);
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !withheld(name)));
}

/** Runs a short command, and gives its output whatever its exit status. */
export function outputOf(program: string, args: string[]): Promise<string> {
  return new Promise((resolve) => {
    const options = { env: childEnvironment(), timeout: limits.agentReplyMs, killSignal: 'SIGKILL' } as const;
    execFile(program, args, options, (_, stdout) => resolve(stdout)).stdin?.end();
  });
}

const GRACE_SECONDS = 3;

// A guard waits on descriptor 3, which closes when we let go of it or die, even by kill -9. It then ends the group.
const GUARDED = `(trap '' TERM; read -r _ <&3; kill -TERM 0; sleep ${GRACE_SECONDS}; kill -KILL 0) </dev/null >/dev/null 2>&1 &
exec "$@" 3<&-`;

/** The children of a killed daemon hold their sessions until their guards end them. Says whether to try one again. */
export async function waitForOrphans(): Promise<boolean> {
  if (process.uptime() > GRACE_SECONDS + 1) return false;
  await sleep(100);
  return true;
}

interface ChildOptions {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  onMessage(message: unknown): void;
  /** `complaint` is the end of what it wrote to standard error, or else its exit status. */
  onExit(complaint: string): void;
}

/** A program that speaks JSON lines, in a process group of its own that cannot outlive the daemon. */
export class JsonChild {
  readonly #process: ChildProcessWithoutNullStreams;
  readonly #exited: Promise<void>;

  constructor(program: string, args: string[], { cwd, env, onMessage, onExit }: ChildOptions) {
    const child = spawn('/bin/sh', ['-c', GUARDED, 'sh', program, ...args], {
      cwd,
      env: { ...childEnvironment(), PWD: cwd, ...env },
      detached: true,
      stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    });
    this.#process = child;
    let stderr = '';
    for (const stream of child.stdio) stream?.on('error', () => {});
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      stderr = (stderr + text).slice(-400);
    });
    readLines(child.stdout, {
      limit: limits.agentMessageBytes,
      onLine: (line) => onMessage(parseJson(line)),
      onOverflow: () => {
        stderr = `it sent a message of over ${limits.agentMessageBytes / 2 ** 20} MiB`;
        void this.end();
      },
    });
    this.#exited = new Promise<string>((resolve) => {
      child.on('error', (error) => resolve(error.message));
      child.on('exit', () => void this.end());
      child.on('close', (code, signal) => resolve(oneLine(stderr, 400) || signal || `exit status ${code}`));
    }).then(onExit);
  }

  send(message: unknown): void {
    this.#process.stdin.write(`${JSON.stringify(message)}\n`);
  }

  /** Ends it and all that it started in its group: politely first, by force three seconds later. */
  end(): Promise<void> {
    (this.#process.stdio[3] as Duplex | undefined)?.destroy();
    // Something that left the group could hold the pipes open for ever.
    setTimeout(() => {
      for (const stream of this.#process.stdio) stream?.destroy();
    }, 3500).unref();
    return this.#exited;
  }
}
