import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { PairingView } from '../../../protocol/gateway.ts';
import { plain } from '../../../protocol/text.ts';
import { link } from '../../machines/connection.ts';
import { machines } from '../../machines/machine.ts';
import { Presence } from '../../machines/presence.tsx';
import { screenHref } from '../../shell/route.ts';
import { Exact } from '../../text/exact.tsx';
import { EntryRow } from '../../ui/entry-row.tsx';
import { Group, Row } from '../../ui/group.tsx';
import { Note } from '../../ui/outcome-note.tsx';
import { Screen } from '../../ui/screen.tsx';
import { ask } from '../client.ts';
import { linkedPairingCode } from '../links.ts';
import { Question } from './confirm.tsx';
import { useTask } from './task.ts';

interface Found extends PairingView {
  code: string;
}

export function MachinesScreen(): VNode {
  const [found, setFound] = useState<Found>();
  const { disabled, error, run } = useTask();
  const find = (code: string): Promise<boolean> =>
    run(async () => setFound({ ...(await ask({ type: 'find_pairing', code })), code }));
  const linkedCode = link.value === 'online' ? linkedPairingCode.value : undefined;
  useEffect(() => {
    if (!linkedCode) return;
    linkedPairingCode.value = undefined;
    void find(linkedCode);
  }, [linkedCode]);

  const howToPair = (
    <>
      For a code, run this on the machine: <code>flybridge pair {location.origin}</code>
    </>
  );
  return (
    <Screen title="Machines">
      {machines.value.length > 0 && (
        <Group title="Paired">
          {machines.value.map((machine) => (
            <Row
              key={machine.id}
              href={screenHref('machine', machine)}
              title={machine.name.value}
              detail={machine.view.value?.plainV1 && 'Trusts this gateway'}
              aside={<Presence machine={machine} />}
            />
          ))}
        </Group>
      )}
      <Group title="Pair a machine" hint={howToPair}>
        <EntryRow label="Pairing code" placeholder="XXXX-XXXX" action="Look up" disabled={disabled} submit={find} />
      </Group>
      <Note text={error} alert />
      {found && <PairingQuestion key={found.code} found={found} onClose={() => setFound(undefined)} />}
    </Screen>
  );
}

function PairingQuestion({ found, onClose }: { found: Found; onClose(): void }): VNode {
  const { code, name, system, from, replaces } = found;
  const facts = { Name: name, System: system, 'Asking from': from, Code: code.toUpperCase() };
  return (
    <Question
      title="Pair this machine?"
      onClose={onClose}
      choices={[
        { label: 'Pair', look: 'primary', work: () => ask({ type: 'approve_pairing', code }) },
        { label: 'Reject', work: () => ask({ type: 'reject_pairing', code }) },
      ]}
    >
      <dl class="particulars">
        {Object.entries(facts).map(([term, value]) => (
          <div key={term}>
            <dt>{term}</dt>
            <dd>
              <Exact text={value} />
            </dd>
          </div>
        ))}
      </dl>
      {replaces && <Note text={`It replaces ${plain(replaces)}, which will be revoked.`} alert />}
      <p class="hint">Pair it only if you have just run the command yourself, and it shows this code.</p>
    </Question>
  );
}
