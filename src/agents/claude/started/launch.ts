// How a headless Claude Code is started, and what it says of itself.
import * as v from 'valibot';
import type { Facts, StartedSession } from '../../../core/agent.ts';
import { limits } from '../../../protocol/limits.ts';
import { messageOf } from '../../../protocol/text.ts';
import { waitForOrphans } from '../../../system/children.ts';
import { EFFORTS } from '../efforts.ts';
import { isSignedOut, SIGNED_OUT } from '../program.ts';
import { readRegistry } from '../registry.ts';
import type { Stream } from './stream.ts';

/** The tools are taken away, not forbidden: a mode alone gives way to the user's allow rules. */
const READ_ONLY = [
  ...['--permission-mode', 'dontAsk', '--tools', 'Read,Grep,Glob'],
  ...['--strict-mcp-config', '--disallowedTools', 'mcp__*'],
];

const Settings = v.object({ applied: v.object({ model: v.string(), effort: v.nullish(v.string()) }) });
const Models = v.object({
  models: v.array(
    v.object({ resolvedModel: v.optional(v.string()), supportedEffortLevels: v.optional(v.array(v.string())) }),
  ),
});

function nativeIdOf({ id }: StartedSession): string {
  return id.slice('claude:'.length);
}

export async function checkNotOpenElsewhere(saved: StartedSession): Promise<void> {
  while ([...readRegistry().values()].some(({ sessionId }) => sessionId === nativeIdOf(saved))) {
    if (await waitForOrphans()) continue;
    throw new Error('This session is open in another Claude Code. Use it there, or close that first.');
  }
}

export function argumentsFor(saved: StartedSession, permissionMode: string, resumes: boolean): string[] {
  return [
    ...[resumes ? '--resume' : '--session-id', nativeIdOf(saved)],
    ...(saved.mode === 'read_only' ? READ_ONLY : ['--permission-mode', permissionMode]),
    ...(saved.effort ? ['--effort', saved.effort] : []),
  ];
}

/** Undefined from a version that cannot say. */
export async function appliedSettings(stream: Stream): Promise<v.InferOutput<typeof Settings>['applied'] | undefined> {
  const reply = await stream.control({ subtype: 'get_settings' }).catch(() => undefined);
  return v.is(Settings, reply) ? reply.applied : undefined;
}

/** Resolves once the process can take a message. */
export async function greet(stream: Stream, program: string): Promise<Pick<Facts, 'effort' | 'efforts'>> {
  const greeting = stream.control({ subtype: 'initialize' }, limits.agentStartMs);
  if (await isSignedOut(program)) throw new Error(SIGNED_OUT);
  const hello = await greeting.catch((error) => {
    throw new Error(`Claude Code did not start: ${stream.complaint ?? messageOf(error)}`);
  });
  const applied = await appliedSettings(stream);
  const model = v.is(Models, hello) ? hello.models.find((each) => each.resolvedModel === applied?.model) : undefined;
  return {
    effort: applied?.effort ?? undefined,
    efforts: model?.supportedEffortLevels ?? (applied?.effort ? EFFORTS : []),
  };
}
