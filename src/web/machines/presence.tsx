import type { VNode } from 'preact';
import { Age } from '../ui/age.tsx';
import { State } from '../ui/state.tsx';
import type { Machine } from './machine.ts';

export function Presence({ machine }: { machine: Machine }): VNode {
  const since = machine.pairing.value?.since;
  if (!machine.caughtUp.value) return <State look="unknown" label="Unknown" />;
  if (machine.online.value) return <State look="done" label="Online" />;
  if (since === undefined) return <State look="offline" label="Not yet connected" />;
  return (
    <State look="offline" label="Offline for">
      <Age since={since} />
    </State>
  );
}
