import type { VNode } from 'preact';
import type { Machine } from '../../machines/machine.ts';
import { Screen } from '../../ui/screen.tsx';
import { account } from '../client.ts';
import { Guests, Logins } from './access.tsx';
import { MachineScreen } from './machine-screen.tsx';
import { MachinesScreen } from './machines-screen.tsx';
import { PushSettings, WebhookSettings } from './notifications.tsx';

export type Name = 'machine' | 'machines' | 'settings';

export function NamedScreen({ name, machine }: { name: Name; machine: Machine | undefined }): VNode {
  if (name === 'machine' && machine) return <MachineScreen key={machine.id} machine={machine} />;
  if (name !== 'settings' || !account.value) return <MachinesScreen />;
  const { webhook, user, guests } = account.value;
  return (
    <Screen title="Settings">
      <PushSettings />
      <WebhookSettings webhook={webhook} />
      <Logins account={account.value} />
      {user.isOwner && <Guests guests={guests} />}
    </Screen>
  );
}
