import type { VNode } from 'preact';
import { inboxCount } from '../inbox/entries.ts';
import { IconButton } from '../ui/button.tsx';
import { Icon, type IconName, Logo } from '../ui/icon.tsx';
import { shortcutsAreShown } from './keyboard.ts';
import { canNotify, isNotifying, toggleNotifications } from './notifications.ts';
import { route, type ScreenName, screenHref } from './route.ts';

const PLACES: { screen: ScreenName; label: string; icon: IconName; shortcut?: string }[] = [
  { screen: 'inbox', label: 'Inbox', icon: 'inbox' },
  { screen: 'start', label: 'Start', icon: 'plus', shortcut: 'c' },
  { screen: 'projects', label: 'Projects', icon: 'folder' },
  { screen: 'agents', label: 'Agents', icon: 'plug' },
  { screen: 'log', label: 'Log', icon: 'list' },
];

export function Navigation(): VNode {
  return (
    <nav class="navigation" aria-label="Screens">
      {PLACES.map(({ screen, label, icon, shortcut }) => (
        <a
          key={screen}
          href={screenHref(screen)}
          aria-current={route.value.screen === screen ? 'page' : undefined}
          aria-keyshortcuts={shortcut}
        >
          <Icon name={icon} />
          {label}
          {screen === 'inbox' && inboxCount.value > 0 && <span class="count">{inboxCount}</span>}
        </a>
      ))}
    </nav>
  );
}

export function Masthead(): VNode {
  const showShortcuts = (): void => {
    shortcutsAreShown.value = true;
  };
  return (
    <div class="masthead">
      <Logo />
      <strong>Flybridge</strong>
      <NotificationSwitch />
      <IconButton icon="keyboard" label="Keyboard shortcuts" onClick={showShortcuts} />
    </div>
  );
}

export function NotificationSwitch(): VNode | null {
  if (!canNotify) return null;
  const on = isNotifying.value;
  return (
    <IconButton icon={on ? 'bell' : 'bellOff'} label="Notifications" aria-pressed={on} onClick={toggleNotifications} />
  );
}
