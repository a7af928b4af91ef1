import { clip, head, visible } from '../../protocol/text.ts';
import type { Hint, Rating } from '../../protocol/views.ts';
import { bounds } from './bounds.ts';

/** Everything that keeps a request out of Tier A, in the order that its reasons are shown. */
const CONCERNS = {
  flybridge: { tier: 'C', hints: [] },
  agentSettings: { tier: 'C', hints: [] },
  downloadedCode: { tier: 'C', hints: [] },
  privilege: { tier: 'C', hints: [] },
  destructive: { tier: 'C', hints: ['destructive'] },
  secrets: { tier: 'C', hints: ['secretsTouch'] },
  production: { tier: 'C', hints: ['productionHint'] },
  push: { tier: 'C', hints: ['gitPush', 'networkAccess'] },
  writesOutside: { tier: 'C', hints: ['touchesOutsideProject'] },
  // Were this B, padding or nesting would turn any Tier C request into one that can be allowed from afar.
  unreadable: { tier: 'C', hints: [] },
  install: { tier: 'B', hints: ['packageInstall', 'networkAccess'] },
  network: { tier: 'B', hints: ['networkAccess'] },
  outside: { tier: 'B', hints: ['touchesOutsideProject'] },
  unproved: { tier: 'B', hints: [] },
} satisfies Record<string, { tier: 'B' | 'C'; hints: Hint[] }>;

export type Concern = keyof typeof CONCERNS;

/** Ends a rating early, as Tier C. Its message is the reason. */
export class Unreadable extends Error {}

export class Findings {
  /** The first reason of each concern. */
  readonly #reasons = new Map<Concern, string>();

  get isEmpty(): boolean {
    return this.#reasons.size === 0;
  }

  note(concern: Concern, reason: string): void {
    if (!this.#reasons.has(concern)) this.#reasons.set(concern, reason);
  }

  rating(): Rating {
    const hints: Rating['hints'] = {
      touchesOutsideProject: false,
      networkAccess: false,
      destructive: false,
      gitPush: false,
      packageInstall: false,
      secretsTouch: false,
      productionHint: false,
    };
    if (this.isEmpty) return { tier: 'A', hints, reasons: ['Only reads, inside the project'] };

    const found = (Object.keys(CONCERNS) as Concern[]).filter((concern) => this.#reasons.has(concern));
    for (const concern of found) for (const hint of CONCERNS[concern].hints) hints[hint] = true;
    const reasons = new Set(found.map((concern) => showable(this.#reasons.get(concern) ?? '')));
    const gravest = found
      .filter((concern) => CONCERNS[concern].tier === 'C')
      .map((concern) => CONCERNS[concern].hints[0]);
    return {
      tier: gravest.length > 0 ? 'C' : 'B',
      ...(gravest.length > 0 && gravest.every((hint) => hint !== undefined) && { gravestHints: gravest }),
      hints,
      reasons: [...reasons].slice(0, bounds.reasons),
    };
  }
}

/** Reasons quote the agent's words, in which a private-use character stands for what is not known. */
function showable(reason: string): string {
  const start = head(reason, bounds.reasonChars + 1);
  return clip(visible(start.replace(/\s/g, ' ').replace(/\p{Co}/gu, '…')), bounds.reasonChars);
}
