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

export function rateByKind({ kind }: Exclude<Action, Deed>): Rating {
  const findings = new Findings();
  findings.note('unproved', NOT_DEEDS[kind]);
  return findings.rating();
}
