import { spawn } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { outputOf } from './children.ts';

const mac = process.platform === 'darwin';
const SUPPLIES = '/sys/class/power_supply';

/** Keeps the machine from idle sleep until the returned function is called, or this process dies. */
export function preventSleep(onFailure: (why: string) => void): () => void {
  const [program, ...flags] = mac
    ? ['caffeinate', '-i']
    : ['systemd-inhibit', '--what=sleep', '--who=Flybridge', '--why=Agents can be reached from a phone'];
  // The hold lasts as long as `cat` does, and that is as long as its input is open.
  const holder = spawn(program ?? '', [...flags, 'cat'], { stdio: ['pipe', 'ignore', 'ignore'] });
  holder.stdin.on('error', () => {});
  holder.on('error', () => onFailure(`${program} is not installed`));
  holder.on('exit', (code) => code && onFailure(`${program} was refused`));
  return () => holder.stdin.end();
}

export async function isOnMains(): Promise<boolean> {
  if (mac) return !(await outputOf('pmset', ['-g', 'batt'])).includes('Battery Power');
  const facts = (supply: string): string => readFileSync(`${SUPPLIES}/${supply}/uevent`, 'utf8');
  try {
    // A mouse has a battery too, with the scope "Device".
    return !readdirSync(SUPPLIES)
      .map(facts)
      .some((text) => text.includes('STATUS=Discharging') && !text.includes('SCOPE=Device'));
  } catch {
    return true;
  }
}

/** When the owner last touched this machine, if the system says. */
export async function lastInputAt(): Promise<number | undefined> {
  if (mac) {
    const nanoseconds = /"HIDIdleTime" = (\d+)/.exec(
      await outputOf('ioreg', ['-c', 'IOHIDSystem', '-r', '-d', '1']),
    )?.[1];
    return nanoseconds === undefined ? undefined : Date.now() - Number(nanoseconds) / 1e6;
  }
  const hints = await outputOf('loginctl', [
    'show-user',
    String(process.getuid?.()),
    '-p',
    'IdleHint',
    '-p',
    'IdleSinceHint',
  ]);
  // A desktop that never reports idleness leaves this at 0, and "not idle" then means nothing.
  const microseconds = Number(/IdleSinceHint=(\d+)/.exec(hints)?.[1]);
  if (!microseconds) return undefined;
  return hints.includes('IdleHint=no') ? Date.now() : microseconds / 1000;
}
