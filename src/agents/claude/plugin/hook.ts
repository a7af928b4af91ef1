// The PermissionRequest hook: one process for each prompt. It prints a decision only if the daemon sends one.
// In every other case it prints nothing, and Claude Code goes on with its own dialog.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { configFolder } from '../host.ts';
import { HAND_BACK_SIGNAL } from './offer.ts';
import type { HookCall, HookReply } from './wire.ts';

const HELD_WITHIN_MS = 2000;
const RETRY_MS = 400;

const leave = (): never => process.exit(0);
process.on(HAND_BACK_SIGNAL, leave).on('uncaughtException', leave);

const payload = (await json(process.stdin)) as HookCall['payload'];
const call: HookCall = {
  key: randomUUID(),
  raisedAt: Math.round(performance.timeOrigin),
  held: false,
  pid: process.pid,
  payload,
};
// A hung daemon must not hold up a subagent, whose dialog comes only after this hook.
const impatience = setTimeout(leave, HELD_WITHIN_MS);

/** Claude Code does not tell a hook that its prompt was answered, so with the daemon away we have to look. */
function promptMayStillWait(): boolean {
  const pid = Number(process.env.CLAUDE_PID);
  try {
    process.kill(pid, 0);
    const registration = readFileSync(join(configFolder(), 'sessions', `${pid}.json`), 'utf8');
    return !/"status":\s*"(idle|busy)"/.test(registration);
  } catch {
    return false;
  }
}

function onReply(line: string): void {
  const { held, decision }: HookReply = JSON.parse(line);
  if (held) {
    call.held = true;
    clearTimeout(impatience);
  } else if (decision) {
    call.held = false;
    process.stdout.write(
      JSON.stringify({ hookSpecificOutput: { hookEventName: 'PermissionRequest', decision } }),
      leave,
    );
  } else {
    leave();
  }
}

function connect(): void {
  request({ socketPath: process.argv[2], method: 'POST', path: '/prompt', agent: false }, (response) => {
    if (response.statusCode !== 200) leave();
    createInterface(response)
      .on('line', onReply)
      .on('error', () => {});
  })
    .on('error', () => {})
    .on('close', () => {
      impatience.unref();
      if (call.held) setTimeout(() => (promptMayStillWait() ? connect() : leave()), RETRY_MS);
    })
    .end(JSON.stringify(call));
}

connect();
