import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Machine } from '../machines/machine.ts';
import { Button } from '../ui/button.tsx';
import { Empty, Screen } from '../ui/screen.tsx';
import type * as Screens from './account/screens.tsx';

let loaded: typeof Screens | undefined;

/** They are seldom opened, so their code is fetched only then. */
export function AccountScreen(props: { name: Screens.Name; machine: Machine | undefined }): VNode | null {
  const [state, setState] = useState<'loaded' | 'failed'>();
  useEffect(() => {
    import('./account/screens.tsx').then(
      (screens) => {
        loaded = screens;
        setState('loaded');
      },
      () => setState('failed'),
    );
  }, []);
  if (loaded) return <loaded.NamedScreen {...props} />;
  if (state !== 'failed') return null;
  return (
    <Screen title="Not loaded">
      <Empty icon="offline" title="This screen could not be fetched">
        <Button onClick={() => location.reload()}>Reload</Button>
      </Empty>
    </Screen>
  );
}
