import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { plain } from '../../protocol/text.ts';
import type { HostView, Status } from '../../protocol/views.ts';
import type { Machine } from '../machines/machine.ts';
import { Button } from '../ui/button.tsx';
import { Icon } from '../ui/icon.tsx';
import { Note, OutcomeNote } from '../ui/outcome-note.tsx';
import { Empty, Screen } from '../ui/screen.tsx';
import { useSender } from '../ui/sender.ts';
import { needsConnecting, useSetupPlan } from './host-state.ts';
import { askToSetUp } from './setup-dialog.tsx';

const STATES: Record<HostView['state'] | 'missing' | 'unknown', [label: string, look: Status | 'unknown']> = {
  connected: ['Connected', 'done'],
  connecting: ['Connecting', 'thinking'],
  limited: ['Limited', 'waiting'],
  needs_setup: ['Not connected', 'waiting'],
  disabled: ['Off', 'idle'],
  incompatible: ['Incompatible', 'error'],
  error: ['Error', 'error'],
  missing: ['Not installed', 'idle'],
  unknown: ['Unknown', 'unknown'],
};

export function AgentsScreen({ machine }: { machine: Machine }): VNode {
  const { hosts = [], version } = machine.view.value ?? {};
  const builtInFirst = [...hosts].sort((a, b) => Number(b.kind === 'native') - Number(a.kind === 'native'));
  return (
    <Screen title="Agents">
      <div class="entries">
        {builtInFirst.map((host) => (
          <HostCard key={host.id} machine={machine} host={host} />
        ))}
      </div>
      {hosts.length === 0 && (
        <Empty icon="plug" title="No agents yet">
          <p>An adapter shows here when it first connects to the bus.</p>
        </Empty>
      )}
      <p class="hint colophon">Flybridge {version}</p>
    </Screen>
  );
}

function HostCard({ machine, host }: { machine: Machine; host: HostView }): VNode {
  const [checks, setChecks] = useState(0);
  const { plan, error } = useSetupPlan(machine, host, checks);
  const sender = useSender(machine);
  const online = machine.online.value;
  const isMissing = plan?.installed === false;
  const [label, look] = STATES[!online ? 'unknown' : isMissing ? 'missing' : host.state];
  const name = plain(host.display_name);
  const isBuiltIn = host.kind === 'native';
  const isOff = host.state === 'disabled';
  const problem = error ?? plan?.problem;
  const disabled = !online || sender.pending.value;
  const outcome = sender.outcome.value;
  const checkAgain = async (): Promise<void> => {
    await sender.send({ type: 'refresh', host: host.id });
    setChecks(checks + 1);
  };
  return (
    <section class="card" aria-label={name}>
      <div class="card-title">
        <h2>
          {name}{' '}
          <span class="hint">{plain([host.version, !isBuiltIn && 'bus adapter'].filter(Boolean).join(' · '))}</span>
        </h2>
        <span class={`status ${look}`}>
          <Icon name={look} />
          {label}
        </span>
      </div>
      {!isMissing && host.diagnostic !== problem && (
        <p class="hint">{isBuiltIn && isOff ? 'Its terminals are not shown.' : plain(host.diagnostic)}</p>
      )}
      <Note text={problem} alert />
      <div class="actions">
        {needsConnecting(host) && !isMissing && (
          <Button look="primary" disabled={disabled} onClick={() => askToSetUp(machine, host, true)}>
            Connect
          </Button>
        )}
        {isBuiltIn && (problem || (!isOff && host.state !== 'connected')) && (
          <Button disabled={disabled} onClick={checkAgain}>
            Check again
          </Button>
        )}
        {isBuiltIn && !isOff && (
          <Button disabled={disabled} onClick={() => askToSetUp(machine, host, false)}>
            Disconnect
          </Button>
        )}
        {!isBuiltIn && (
          <Button disabled={disabled} onClick={() => sender.send({ type: 'connect', host: host.id, connected: isOff })}>
            {isOff ? 'Turn on' : 'Turn off'}
          </Button>
        )}
      </div>
      {outcome?.status !== 'done' && <OutcomeNote outcome={outcome} />}
    </section>
  );
}
