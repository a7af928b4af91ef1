// The commands that act on a thread's turn.
import * as v from 'valibot';
import type { Message } from '../../core/agent.ts';
import { limits } from '../../protocol/limits.ts';
import { Turn } from './schemas.ts';
import type { Thread } from './thread.ts';

function inputOf({ text, images }: Message): object[] {
  const pictures = images.map(({ mediaType, base64 }) => ({
    type: 'image',
    url: `data:${mediaType};base64,${base64}`,
  }));
  return [...pictures, { type: 'text', text }];
}

/** Codex decodes images before it replies, which takes seconds for a large one. */
function patienceFor({ images }: Message): number {
  return images.length > 0 ? limits.agentStartMs : limits.agentReplyMs;
}

/** `mode` switches the thread into or out of planning, from this turn on. */
export function startTurn(thread: Thread, message: Message, mode?: 'plan' | 'default'): Promise<void> {
  return thread.whileSubscribed(async () => {
    const { model, effort } = thread.settings ?? {};
    const collaborationMode = mode && { mode, settings: { model, reasoning_effort: effort } };
    const params = { threadId: thread.id, input: inputOf(message), collaborationMode };
    thread.turnBegan((await thread.rpc.ask('turn/start', params, v.object({ turn: Turn }), patienceFor(message))).turn);
  });
}

export function steer(thread: Thread, message: Message): Promise<void> {
  return thread.whileSubscribed(async () => {
    await thread.underWay;
    const params = { threadId: thread.id, expectedTurnId: thread.turn?.id, input: inputOf(message) };
    await thread.rpc.call('turn/steer', params, patienceFor(message));
  });
}

export function interrupt(thread: Thread): Promise<void> {
  return thread.whileSubscribed(async () => {
    const threadId = thread.id;
    await thread.underWay;
    if (thread.isRunning) await thread.rpc.call('turn/interrupt', { threadId, turnId: thread.turn?.id });
    // An interrupt leaves the running command running.
    await thread.rpc.call('thread/backgroundTerminals/clean', { threadId });
  });
}

/** For this thread alone: config.toml is not written. */
export function setEffort(thread: Thread, effort: string): Promise<void> {
  return thread.whileSubscribed(async () => {
    await thread.rpc.call('thread/settings/update', { threadId: thread.id, effort });
    thread.info = { ...thread.info, reasoningEffort: effort };
    if (thread.settings) thread.settings = { ...thread.settings, effort };
  });
}
