import { useEffect, useState } from 'preact/hooks';
import { messageOf } from '../../protocol/text.ts';
import type { HostView, SetupPlan } from '../../protocol/views.ts';
import type { Machine } from '../machines/machine.ts';

export function needsConnecting({ kind, state }: HostView): boolean {
  return kind === 'native' && (state === 'disabled' || state === 'needs_setup');
}

/** What connecting a built-in host would change. Read again when its state or `revision` changes. */
export function useSetupPlan(machine: Machine, host: HostView, revision = 0): { plan?: SetupPlan; error?: string } {
  const [result, setResult] = useState({});
  const online = machine.online.value;
  useEffect(() => {
    if (host.kind !== 'native' || !online) return;
    machine.client.fetch({ type: 'setup', host: host.id }).then(
      (plan) => setResult({ plan }),
      (error) => setResult({ error: messageOf(error) }),
    );
  }, [machine, online, host.id, host.kind, host.state, revision]);
  return result;
}
