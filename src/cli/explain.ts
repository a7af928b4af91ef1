import type { Action, Ask } from '../core/agent.ts';
import { describe } from '../core/preview.ts';
import { rate } from '../core/risk/rate.ts';
import type { Rating, Tier } from '../protocol/views.ts';
import { systemPaths } from '../system/paths.ts';
import { print, type Style, styled } from './output.ts';

const TIERS: Record<Tier, { meaning: string; style: Style }> = {
  A: { meaning: 'provably harmless', style: 'green' },
  B: { meaning: 'needs an ordinary approval', style: 'yellow' },
  C: { meaning: 'high risk, so a gateway alone cannot allow it', style: 'red' },
};

function ratingText({ tier, hints, reasons }: Rating): string {
  const { meaning, style } = TIERS[tier];
  const set = Object.entries(hints).flatMap(([hint, isSet]) => (isSet ? [hint] : []));
  return [
    `${styled(style, `Tier ${tier}`)}: ${meaning}`,
    ...reasons.map((reason) => `  - ${reason}`),
    styled('dim', `Hints: ${set.join(', ') || 'none'}`),
  ].join('\n');
}

export function explain(command: string): void {
  const cwd = process.cwd();
  const action: Action = { kind: 'command', command };
  const place = { root: systemPaths.workspaceOf(cwd).root, cwd, paths: systemPaths };
  const rating = rate(action, place, describe({ action } as Ask, cwd).previewWasCut);
  print(rating, () => ratingText(rating));
}
