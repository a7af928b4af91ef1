import type { VNode } from 'preact';
import { plain } from '../../protocol/text.ts';
import type { SessionView } from '../../protocol/views.ts';
import type { Machine } from '../machines/machine.ts';
import { projectName } from '../sessions/names.ts';
import { Button } from '../ui/button.tsx';
import { Guarded } from '../ui/guarded.tsx';
import { Note } from '../ui/outcome-note.tsx';
import { toast } from '../ui/toasts.tsx';

interface ReachProps {
  machine: Machine;
  session: SessionView;
}

/** Worth saying only on a machine that has a gateway. */
export function isDeskOnly({ machine, session }: ReachProps): boolean {
  return !session.projectId && !machine.pairing.value && machine.view.value?.link.state !== 'unpaired';
}

export function Reach({ machine, session }: ReachProps): VNode | null {
  if (!isDeskOnly({ machine, session })) return null;
  const folder = session.workspace?.project;
  return (
    <div class="reach">
      <Note text="Desk only: it is in no registered project, so your gateway cannot see it." />
      {folder && (
        <Guarded>
          {(armed) => (
            <Button
              title={plain(folder)}
              disabled={!armed || !machine.online.value}
              onClick={async () => toast(await machine.client.command({ type: 'add_project', folder }))}
            >
              Register {projectName(session)}
            </Button>
          )}
        </Guarded>
      )}
    </div>
  );
}
