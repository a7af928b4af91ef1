import { Refusal } from './refusal.ts';

/** There is no field for free text, so a secret or a person's words have no way in. */
interface Fields {
  userId?: string;
  machineId?: string;
  loginId?: string;
  commandId?: string;
  /** One of the gateway's own fixed words. */
  reason?: string;
  count?: number;
}

/** One JSON object a line. */
export class Log {
  readonly #write: (line: string) => void;

  constructor(write: (line: string) => void) {
    this.#write = write;
  }

  info(event: string, fields: Fields = {}): void {
    this.#line('info', event, fields);
  }

  /** Gives the error's kind and place. Its message may quote a value, and is left out. */
  failure(event: string, error: unknown, fields: Fields = {}): void {
    const { name, code, message = '', stack = '' } = Object(error) as Partial<NodeJS.ErrnoException>;
    const frames = stack.slice(stack.indexOf(message) + message.length).match(/(?<=^ +at ).+/gm);
    this.#line('error', event, { ...fields, error: name, code, stack: frames?.slice(0, 5) });
  }

  /** What to tell the person. A fault of ours is logged, and not described to them. */
  explain(event: string, error: unknown): string {
    if (error instanceof Refusal) return error.message;
    this.failure(event, error);
    return 'The gateway failed. Its log has more.';
  }

  #line(level: string, event: string, fields: object): void {
    this.#write(`${JSON.stringify({ time: new Date().toISOString(), level, event, ...fields })}\n`);
  }
}
