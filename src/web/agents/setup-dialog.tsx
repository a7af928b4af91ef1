import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { plain } from '../../protocol/text.ts';
import type { HostView } from '../../protocol/views.ts';
import type { Machine } from '../machines/machine.ts';
import { Exact } from '../text/exact.tsx';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { useGuard } from '../ui/guard.ts';
import { Note, OutcomeNote } from '../ui/outcome-note.tsx';
import { useSender } from '../ui/sender.ts';
import { toast } from '../ui/toasts.tsx';
import { useSetupPlan } from './host-state.ts';

interface Proposal {
  machine: Machine;
  host: HostView;
  connected: boolean;
}

const proposal = signal<Proposal | undefined>(undefined);

/** Shows what connecting or disconnecting a host would change, and asks first. */
export function askToSetUp(machine: Machine, host: HostView, connected: boolean): void {
  proposal.value = { machine, host, connected };
}

function close(): void {
  proposal.value = undefined;
}

export function SetupDialog(): VNode | null {
  return proposal.value ? <Consent {...proposal.value} /> : null;
}

function Consent({ machine, host, connected }: Proposal): VNode {
  const actions = useRef<HTMLDivElement>(null);
  const armed = useGuard(actions);
  const sender = useSender(machine);
  const { plan, error } = useSetupPlan(machine, host);
  const verb = connected ? 'Connect' : 'Disconnect';
  const steps = connected ? plan?.connect : plan?.disconnect;
  const isPossible = plan !== undefined && (plan.installed || !connected);
  const confirm = async (): Promise<void> => {
    const outcome = await sender.send({ type: 'connect', host: host.id, connected });
    if (outcome?.status !== 'done') return;
    if (sender.isShown) close();
    toast(outcome);
  };
  return (
    <Dialog title={`${verb} ${plain(host.display_name)}`} onClose={close}>
      {!plan && !error && <p class="hint">Looking at this machine…</p>}
      {isPossible && <p>{steps?.length ? 'Flybridge will:' : 'None of its own settings will change.'}</p>}
      {isPossible && !!steps?.length && (
        <ul class="steps">
          {steps.map((step) => (
            <li key={step}>
              <Exact text={step} />
            </li>
          ))}
        </ul>
      )}
      <Note text={error ?? plan?.problem} alert />
      <OutcomeNote outcome={sender.outcome.value} />
      <div ref={actions} class="actions">
        {isPossible && (
          <Button look="primary" disabled={!armed || sender.pending.value || !machine.online.value} onClick={confirm}>
            {sender.pending.value ? `${verb}ing…` : verb}
          </Button>
        )}
        <Button disabled={!armed} onClick={close}>
          Cancel
        </Button>
      </div>
    </Dialog>
  );
}
