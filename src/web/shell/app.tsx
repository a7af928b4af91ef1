import type { VNode } from 'preact';
import { StartScreen } from '../compose/start-screen.tsx';
import { isWide } from '../environment.ts';
import { InboxScreen } from '../inbox/inbox-screen.tsx';
import { LogScreen } from '../log/log-screen.tsx';
import { machines } from '../machines/machine.ts';
import { SessionList } from '../sessions/session-list.tsx';
import { SessionScreen } from '../sessions/session-screen.tsx';
import { Toasts } from '../ui/toasts.tsx';
import { edition } from './edition.ts';
import { Masthead, Navigation } from './navigation.tsx';
import { route } from './route.ts';
import { ShortcutSheet } from './shortcut-sheet.tsx';

export function App(): VNode {
  return (
    edition.gate() ?? (
      <div class="app">
        <main>
          <edition.Banners />
          <Toasts />
          <CurrentScreen />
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
        <ShortcutSheet />
      </div>
    )
  );
}

function CurrentScreen(): VNode {
  const { screen, machineId, sessionId = '' } = route.value;
  const machine = machines.value.find(({ id }) => !machineId || id === machineId);
  if (machine && screen === 'session')
    return <SessionScreen key={machine.id + sessionId} machine={machine} sessionId={sessionId} />;
  if (machine && screen === 'log') return <LogScreen key={machine.id} machine={machine} />;
  if (machine && screen === 'start') return <StartScreen />;
  return edition.screen(screen, machine) ?? <InboxScreen />;
}
