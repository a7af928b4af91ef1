import type { VNode } from 'preact';
import { inboxCount } from '../inbox/entries.ts';
import { IconButton } from '../ui/button.tsx';
import { Icon, Logo } from '../ui/icon.tsx';
import { edition, type Place } from './edition.ts';
import { shortcutsAreShown } from './keyboard.ts';
import { route, screenHref } from './route.ts';

function places(): Place[] {
  return [
    { screen: 'inbox', label: 'Inbox', icon: 'inbox' },
    { screen: 'start', label: 'Start', icon: 'plus' },
    ...edition.places,
  ];
}

export function Navigation(): VNode {
  return (
    <nav class="navigation" aria-label="Screens">
      {places().map(({ screen, label, icon, covers = [] }) => (
        <a
          key={screen}
          href={screenHref(screen)}
          aria-current={[screen, ...covers].includes(route.value.screen) ? 'page' : undefined}
          aria-keyshortcuts={screen === 'start' ? 'c' : undefined}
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
      {edition.Tools && <edition.Tools />}
      <IconButton icon="keyboard" label="Keyboard shortcuts" onClick={showShortcuts} />
    </div>
  );
}
