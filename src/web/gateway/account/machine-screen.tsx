import type { VNode } from 'preact';
import { plain } from '../../../protocol/text.ts';
import type { MachineView } from '../../../protocol/views.ts';
import { Segments } from '../../compose/segments.tsx';
import type { Machine } from '../../machines/machine.ts';
import { Presence } from '../../machines/presence.tsx';
import { screenHref } from '../../shell/route.ts';
import { Group, Row } from '../../ui/group.tsx';
import { Note, OutcomeNote } from '../../ui/outcome-note.tsx';
import { Screen } from '../../ui/screen.tsx';
import { useSender } from '../../ui/sender.ts';
import { ask } from '../client.ts';
import { Confirm } from './confirm.tsx';
import { when } from './when.ts';

type Policy = NonNullable<NonNullable<MachineView['plainV1']>['policy']>;

const WAITS = [2, 10, 30, 60].map((minutes) => ({ value: String(minutes * 60), label: `${minutes} min` }));
const TIER_A = [
  { value: 'ask', label: 'Ask' },
  { value: 'allow', label: 'Allow without asking' },
];
const FIRST_POLICY: Policy = { autoApproveTierA: false, approvalSeconds: 600 };

export function MachineScreen({ machine }: { machine: Machine }): VNode {
  const { system = '', bridgeVersion, since, online } = machine.pairing.value ?? {};
  const { hosts = [], projects = [], plainV1 } = machine.view.value ?? {};
  const name = machine.name.value;
  const removeProject = async (projectId: string): Promise<void> => {
    const { status, message } = await machine.client.command({ type: 'remove_project', projectId });
    if (status !== 'done') throw new Error(message);
  };
  const howToAdd = (
    <>
      To add one, run <code>flybridge project add</code> in its folder.
    </>
  );
  return (
    <Screen title={name} back={screenHref('machines')} tools={<Presence machine={machine} />}>
      <Group title="About">
        <Row
          title={`${system}, bridge ${bridgeVersion}`}
          detail={since !== undefined && `${online ? 'Connected' : 'Last heard'} ${when(since)}`}
        />
        {plainV1 && (
          <Row
            title="Trusts this gateway"
            detail="It speaks plain protocol v1. Whoever controls the gateway can start agents on it, read previews and allow requests."
          />
        )}
        <Row title="Log" href={screenHref('log', machine)} />
      </Group>
      <Group title="Projects" hint={howToAdd}>
        {projects.map((project) => (
          <Row
            key={project.id}
            title={project.name}
            aside={
              machine.online.value && (
                <Confirm
                  label="Remove"
                  question={`Remove ${project.name}?`}
                  consequence="No file is touched. It can be added again only at the machine."
                  work={() => removeProject(project.id)}
                />
              )
            }
          />
        ))}
        {projects.length === 0 && <p class="row hint">None yet, so none of its sessions show here.</p>}
      </Group>
      {hosts.length > 0 && (
        <Group title="Agents">
          {hosts.map(({ id, display_name, version = '', diagnostic }) => (
            <Row key={id} title={`${display_name} ${version}`} detail={plain(diagnostic)} />
          ))}
        </Group>
      )}
      {plainV1 && <PolicySettings machine={machine} policy={plainV1.policy} />}
      <Group title="Pairing">
        <Row
          title="Remove this machine"
          aside={
            <Confirm
              label="Revoke"
              question={`Revoke ${name}?`}
              consequence="It is cut off at once, and all that the gateway holds of it is deleted. Its agents keep running."
              work={() => ask({ type: 'revoke_machine', machineId: machine.id })}
            />
          }
        />
      </Group>
    </Screen>
  );
}

function PolicySettings({ machine, policy }: { machine: Machine; policy: Policy | undefined }): VNode {
  const sender = useSender(machine, ({ action, outcome }) => action === 'policy' && !outcome);
  const disabled = !machine.online.value || sender.pending.value;
  const change = (changes: Partial<Policy>): unknown =>
    sender.send({ type: 'policy', ...FIRST_POLICY, ...policy, ...changes });
  return (
    <>
      <Group
        title="Policy"
        hint={!policy && 'Not yet set from here, so the machine keeps what it had. A change sets both.'}
      >
        <div class="row">
          <Segments
            label="Tier A, which provably only reads"
            options={TIER_A}
            chosen={policy && TIER_A[Number(policy.autoApproveTierA)]}
            disabled={disabled}
            onChange={(value) => change({ autoApproveTierA: value === 'allow' })}
          />
        </div>
        <div class="row">
          <Segments
            label="A request waits here for"
            options={WAITS}
            chosen={WAITS.find(({ value }) => Number(value) === policy?.approvalSeconds)}
            disabled={disabled}
            onChange={(seconds) => change({ approvalSeconds: Number(seconds) })}
          />
        </div>
      </Group>
      {sender.pending.value && <Note text="Sent. Waiting for the machine to take it…" />}
      <OutcomeNote outcome={sender.outcome.value} />
    </>
  );
}
