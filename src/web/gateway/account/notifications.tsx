import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Account, TargetView, Topics, Webhook } from '../../../protocol/gateway.ts';
import { Segments } from '../../compose/segments.tsx';
import { Button } from '../../ui/button.tsx';
import { EntryRow } from '../../ui/entry-row.tsx';
import { Group, Row } from '../../ui/group.tsx';
import { useKept } from '../../ui/kept.ts';
import { Note } from '../../ui/outcome-note.tsx';
import { ask } from '../client.ts';
import { canPush, push, pushIsDead, subscribe, turnOnPush, unsubscribe } from '../push.ts';
import { SwitchRow } from './switch-row.tsx';
import { type Task, useTask } from './task.ts';
import { when } from './when.ts';

const TOPICS: [keyof Topics, string][] = [
  ['request', 'Requests'],
  ['failed', 'Failures'],
  ['finished', 'Finished turns'],
];
const EVERYTHING: Topics = { request: true, failed: true, finished: true };
const FORMATS = [
  { value: 'ntfy', label: 'ntfy' },
  { value: 'json', label: 'JSON' },
] as const satisfies { value: Webhook['format']; label: string }[];

export function PushSettings(): VNode {
  const task = useTask();
  const { disabled, error, run } = task;
  const target = pushIsDead.value ? undefined : push.value;
  const turnOn = (): Promise<void> => turnOnPush(push.value?.topics ?? EVERYTHING);
  const turnOff = (): Promise<void> => ask({ type: 'remove_target', target: 'push' }).then(unsubscribe);
  return (
    <>
      <Group title="Notifications">
        {canPush ? (
          <SwitchRow
            label="Push to this device"
            hint={pushIsDead.value ? 'Its subscription has ended, so nothing arrives.' : undefined}
            on={!!target}
            disabled={disabled}
            onChange={(on) => run(on ? turnOn : turnOff)}
          />
        ) : (
          <p class="row hint">This browser takes no pushes. A webhook can reach you instead.</p>
        )}
        {target && <TargetRows kind="push" target={target} task={task} setTopics={subscribe} />}
      </Group>
      <Note text={error} alert />
    </>
  );
}

export function WebhookSettings({ webhook }: Pick<Account, 'webhook'>): VNode {
  const task = useTask();
  const { disabled, error, run } = task;
  const [kept, setFormat] = useKept('typed.webhook format');
  const format = FORMATS.find(({ value }) => value === kept) ?? FORMATS[0];
  const add = (url: string): Promise<boolean> =>
    run(() => ask({ type: 'set_webhook', webhook: { url, format: format.value }, topics: EVERYTHING }));
  return (
    <>
      <Group title="Webhook" hint="It is sent the same words as a push, and its server can read them.">
        {webhook ? (
          <>
            <Row title={webhook.host} detail={FORMATS.find(({ value }) => value === webhook.format)?.label}>
              {(armed) => (
                <Button
                  look="quiet"
                  disabled={disabled || !armed}
                  onClick={() => run(() => ask({ type: 'remove_target', target: 'webhook' }))}
                >
                  Remove
                </Button>
              )}
            </Row>
            <TargetRows
              kind="webhook"
              target={webhook}
              task={task}
              setTopics={(topics) => ask({ type: 'set_webhook', topics })}
            />
          </>
        ) : (
          <>
            <div class="row">
              <Segments label="Format" options={FORMATS} chosen={format} onChange={setFormat} />
            </div>
            <EntryRow
              label="Webhook address"
              placeholder="https://ntfy.sh/your-topic"
              action="Add"
              disabled={disabled}
              submit={add}
            />
          </>
        )}
      </Group>
      <Note text={error} alert />
    </>
  );
}

interface TargetRowsProps {
  kind: 'push' | 'webhook';
  target: TargetView;
  task: Task;
  setTopics(topics: Topics): Promise<unknown>;
}

function deliveryOf(kind: TargetRowsProps['kind'], { sentAt, receivedAt = 0, error }: TargetView): string {
  if (error) return `Failed. ${error}`;
  if (sentAt === undefined) return 'Nothing sent yet.';
  if (kind === 'webhook') return `Accepted ${when(sentAt)}.`;
  return receivedAt >= sentAt
    ? `Received on this device ${when(receivedAt)}.`
    : `Sent ${when(sentAt)}. Not received yet.`;
}

function TargetRows({ kind, target, task: { disabled, run }, setTopics }: TargetRowsProps): VNode {
  const [isTesting, setTesting] = useState(false);
  const test = async (): Promise<void> => {
    setTesting(true);
    await run(() => ask({ type: 'test_target', target: kind }));
    setTesting(false);
  };
  return (
    <>
      {TOPICS.map(([topic, label]) => (
        <SwitchRow
          key={topic}
          label={label}
          on={target.topics[topic]}
          disabled={disabled}
          onChange={(on) => run(() => setTopics({ ...target.topics, [topic]: on }))}
        />
      ))}
      <div class="row">
        <p class="hint" role="status">
          {isTesting ? 'Sending…' : deliveryOf(kind, target)}
        </p>
        <Button disabled={disabled} onClick={test}>
          Send a test
        </Button>
      </div>
    </>
  );
}
