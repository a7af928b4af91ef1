import type { ServerResponse } from 'node:http';
import type { Decision } from '../permission.ts';
import type { HookCall, HookReply } from '../plugin/wire.ts';

/** The open connection of one permission hook. A decision sent here can reach that prompt and no other. */
export class HeldHook {
  readonly call: HookCall;
  readonly #response: ServerResponse;
  #open = true;
  /** Called if the hook goes away by itself. */
  onLost?: () => void;

  constructor(call: HookCall, response: ServerResponse) {
    this.call = call;
    this.#response = response;
    response.on('close', () => {
      if (!this.#open) return;
      this.#open = false;
      this.onLost?.();
    });
  }

  get isOpen(): boolean {
    return this.#open;
  }

  /** From now on the hook reconnects if the daemon goes away. */
  acknowledge(): void {
    if (this.#open) this.#response.write(line({ held: true }));
  }

  /** Resolves once the hook has printed the decision and gone. */
  decide(decision: Decision): Promise<void> {
    this.#open = false;
    this.#response.write(line({ decision }));
    return new Promise((resolve) => this.#response.once('close', resolve));
  }

  /** Leaves the prompt to its terminal. */
  release(): void {
    if (this.#open) this.#response.end(line({}));
    this.#open = false;
  }
}

function line(reply: HookReply): string {
  return `${JSON.stringify(reply)}\n`;
}
