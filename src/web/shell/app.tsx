import type { VNode } from 'preact';
import { AgentsScreen } from '../agents/agents-screen.tsx';
import { SetupDialog } from '../agents/setup-dialog.tsx';
import { StartScreen } from '../compose/start-screen.tsx';
import { isWide } from '../environment.ts';
import { InboxScreen } from '../inbox/inbox-screen.tsx';
import { LogScreen } from '../log/log-screen.tsx';
import { type Machine, machines } from '../machines/machine.ts';
import { ProjectsScreen } from '../projects/projects-screen.tsx';
import { SessionList } from '../sessions/session-list.tsx';
import { SessionScreen } from '../sessions/session-screen.tsx';
import { Toasts } from '../ui/toasts.tsx';
import { Banners } from './banners.tsx';
import { Gate } from './gate.tsx';
import { Masthead, Navigation } from './navigation.tsx';
import { route } from './route.ts';
import { ShortcutSheet } from './shortcut-sheet.tsx';

export function App(): VNode | null {
  const all = machines.value;
  const machine = all.find(({ id }) => id === route.value.machineId) ?? all[0];
  if (!machine) return null;
  if (!all.some(({ view }) => view.value)) return <Gate machine={machine} />;
  return (
    <div class="app">
      <main>
        {all.map((each) => (
          <Banners key={each.id} machine={each} />
        ))}
        <Toasts />
        <CurrentScreen key={machine.id} machine={machine} />
      </main>
      {isWide.value ? (
        <aside class="sidebar">
          <Masthead />
          <Navigation />
          <div class="scroller">
            <SessionList />
          </div>
        </aside>
      ) : (
        <Navigation />
      )}
      <SetupDialog />
      <ShortcutSheet />
    </div>
  );
}

function CurrentScreen({ machine }: { machine: Machine }): VNode {
  const { screen, sessionId = '' } = route.value;
  switch (screen) {
    case 'inbox':
      return <InboxScreen />;
    case 'session':
      return <SessionScreen key={sessionId} machine={machine} sessionId={sessionId} />;
    case 'start':
      return <StartScreen machine={machine} />;
    case 'projects':
      return <ProjectsScreen machine={machine} />;
    case 'agents':
      return <AgentsScreen machine={machine} />;
    case 'log':
      return <LogScreen machine={machine} />;
  }
}
