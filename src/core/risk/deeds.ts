import type { Rating } from '../../protocol/views.ts';
import type { Action } from '../agent.ts';
import { Findings } from './findings.ts';

/** An action that would do something by itself. Only these need the classifier, which is loaded on demand. */
export type Deed = Extract<Action, { kind: 'command' | 'edit' | 'tool' }>;

const NOT_DEEDS = {
  question: 'A question for a person',
  plan: 'A plan for a person to read',
  unknown: 'The agent gives no details',
};

export function isDeed(action: Action): action is Deed {
  return !(action.kind in NOT_DEEDS);
}

/** A deed comes here only if the classifier failed to load, as after an upgrade under a running daemon. */
export function rateByKind(action: Action): Rating {
  const findings = new Findings();
  if (isDeed(action)) findings.note('unreadable', 'Could not be checked');
  else findings.note('unproved', NOT_DEEDS[action.kind]);
  return findings.rating();
}
