import type { ErrorCode, EventPayload } from '../protocol/device.ts';

/** An ack, less the id of its command. */
export type Verdict = Omit<EventPayload<'command.ack'>, 'commandId'>;

/** Ends a command with an error code: `rejected` by the guard, or `failed` once it has been dispatched. */
export class CommandError extends Error {
  readonly verdict: Verdict;

  constructor(status: 'rejected' | 'failed', errorCode: ErrorCode, message: string) {
    super(message);
    this.verdict = { status, errorCode, message };
  }
}

export const rejected = (code: ErrorCode, message: string): CommandError => new CommandError('rejected', code, message);
export const failed = (code: ErrorCode, message: string): CommandError => new CommandError('failed', code, message);
