import type { VNode } from 'preact';
import type { ClientMessage, ServerMessage } from '../../protocol/app.ts';
import { AgentsScreen } from '../agents/agents-screen.tsx';
import { SetupDialog } from '../agents/setup-dialog.tsx';
import { Connection } from '../machines/connection.ts';
import { Machine, machines } from '../machines/machine.ts';
import { ProjectsScreen } from '../projects/projects-screen.tsx';
import { startApp } from '../shell/start-app.tsx';
import { IconButton } from '../ui/button.tsx';
import { DeskBanners } from './banners.tsx';
import { EmptyInbox } from './empty-inbox.tsx';
import { DeskGate } from './gate.tsx';
import { canNotify, isNotifying, notifyOfNewEntries, toggleNotifications } from './notifications.ts';

const machine = new Machine('desk');
machines.value = [machine];

const connection: Connection<ClientMessage, ServerMessage> = new Connection({
  received: (message) => {
    if (message.type === 'signed_in') machine.attach((outgoing) => connection.send(outgoing));
    else machine.client.receive(message);
  },
  probe: () => void machine.client.fetch({ type: 'log', limit: 0 }).catch(() => {}),
  lost: (isRefused) => {
    machine.detach();
    if (isRefused) machine.view.value = undefined;
  },
});

function NotificationSwitch(): VNode {
  const on = isNotifying.value;
  return (
    <IconButton icon={on ? 'bell' : 'bellOff'} label="Notifications" aria-pressed={on} onClick={toggleNotifications} />
  );
}

notifyOfNewEntries();
startApp({
  places: [
    { screen: 'projects', label: 'Projects', icon: 'folder' },
    { screen: 'agents', label: 'Agents', icon: 'plug' },
    { screen: 'log', label: 'Log', icon: 'list' },
  ],
  gate: () => (machine.view.value ? undefined : <DeskGate />),
  screen: (name) => {
    if (name === 'projects') return <ProjectsScreen machine={machine} />;
    return name === 'agents' ? <AgentsScreen machine={machine} /> : undefined;
  },
  Banners: () => (
    <>
      <DeskBanners machine={machine} retry={() => connection.check()} />
      <SetupDialog />
    </>
  ),
  EmptyInbox,
  Tools: canNotify ? NotificationSwitch : undefined,
});
