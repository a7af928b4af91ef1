// Claude Code does not tell a hook that its prompt was answered in the terminal. This works it out from what is known.
import { fingerprintOf } from '../plugin/fingerprint.ts';
import type { Dialog, HookCall, Report } from '../plugin/wire.ts';
import type { ModLink } from './mod-link.ts';

/** A dialog is drawn no earlier than this before its hook's process begins. */
const DIALOG_LEAD_MS = 2000;

/** What is known of the terminal at this moment. */
export interface Evidence {
  waiting: boolean;
  mod?: { link: ModLink; report: Report };
  /** A mod may be about to connect. */
  modExpected?: boolean;
}

/** Pairs hooks with the dialogs that the mod has seen. A hook is not told its call's id, so this goes by the input. */
export class DialogPairs {
  readonly #fingerprints = new WeakMap<HookCall, string>();
  readonly #paired = new WeakMap<HookCall, string>();
  #pairedIds: string[] = [];
  #dialogs: Dialog[] = [];

  /** Gives each call that has no dialog yet the nearest in time for the same input, unless another call has it. */
  update(dialogs: Dialog[], calls: HookCall[]): void {
    this.#dialogs = dialogs;
    for (const call of calls.filter((each) => !this.has(each))) {
      const { tool_name: tool, tool_input: input } = call.payload;
      const fingerprint = this.#fingerprints.get(call) ?? fingerprintOf(tool, input);
      this.#fingerprints.set(call, fingerprint);
      const [nearest] = dialogs
        .filter((dialog) => dialog.fingerprint === fingerprint && dialog.shownAt > call.raisedAt - DIALOG_LEAD_MS)
        .filter(({ id }) => !this.#pairedIds.includes(id))
        .sort((a, b) => Math.abs(a.shownAt - call.raisedAt) - Math.abs(b.shownAt - call.raisedAt));
      if (!nearest) continue;
      this.#paired.set(call, nearest.id);
      this.#pairedIds = [...this.#pairedIds.slice(-dialogs.length), nearest.id];
    }
  }

  /** Whether a dialog has ever been drawn for it. */
  has(call: HookCall): boolean {
    return this.#paired.has(call);
  }

  stateOf(call: HookCall): Dialog['state'] | undefined {
    return this.#dialogs.find(({ id }) => id === this.#paired.get(call))?.state;
  }
}

/** For a prompt that has had no dialog: it is queued behind another, or Claude Code draws it without telling the mod. */
export function waitsUnseen(call: HookCall, others: HookCall[], { waiting, mod }: Evidence): boolean {
  // Its dialog may be waiting for this hook, and only a mod can keep it answerable in the terminal meanwhile.
  if (call.payload.agent_id) return mod !== undefined;
  if (mod) return waiting && mod.report.waitEndedAt <= call.raisedAt;
  // Nothing tells which of several has been answered, but the newest is the last in line.
  return waiting && !others.some(({ payload, raisedAt }) => !payload.agent_id && raisedAt > call.raisedAt);
}
