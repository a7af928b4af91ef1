import type { VNode } from 'preact';
import { Dialog } from '../ui/dialog.tsx';
import { screensAfterG, shortcutsAreShown } from './keyboard.ts';

type Shortcut = [keys: string, does: string];

const shortcuts = (): Record<string, Shortcut[]> => ({
  'The selected card': [
    ['a', 'Allow, or send the answer'],
    ['s', 'Allow for the session, then Enter'],
    ['d', 'Deny'],
    ['n', 'Deny with a note'],
    ['v', 'Show all of a long request'],
    ['1–9', 'Choose an option'],
    ['e', 'Dismiss a finished turn'],
    ['o', 'Open its session'],
  ],
  Anywhere: [
    ['j', 'Select the next'],
    ['k', 'Select the previous'],
    ['c', 'Start a session'],
    ['r', 'Write to the open session'],
    ...screensAfterG().map((name): Shortcut => [`g ${name[0]}`, `Go to ${name}`]),
    ['Esc', 'Leave the field or screen'],
  ],
});

export function ShortcutSheet(): VNode | null {
  if (!shortcutsAreShown.value) return null;
  const close = (): void => {
    shortcutsAreShown.value = false;
  };
  return (
    <Dialog title="Keyboard shortcuts" onClose={close}>
      <div class="shortcuts">
        {Object.entries(shortcuts()).map(([heading, rows]) => (
          <section key={heading}>
            <h3 class="label">{heading}</h3>
            <dl>
              {rows.map(([keys, does]) => (
                <div key={keys}>
                  <dt>{does}</dt>
                  <dd>
                    {keys.split(' ').map((key) => (
                      <kbd key={key}>{key}</kbd>
                    ))}
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
      <p class="hint">
        On a Tier C request, <kbd>a</kbd> goes to Allow and <kbd>Enter</kbd> presses it. A card takes no answer for half
        a second after it appears, moves or is selected.
      </p>
    </Dialog>
  );
}
