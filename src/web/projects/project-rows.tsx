import type { VNode } from 'preact';
import { plain } from '../../protocol/text.ts';
import type { Machine } from '../machines/machine.ts';
import { shortPath } from '../sessions/names.ts';
import { Button } from '../ui/button.tsx';
import { Row } from '../ui/group.tsx';
import { toast } from '../ui/toasts.tsx';

export function ProjectRows({ machine }: { machine: Machine }): VNode {
  const { projects = [], home } = machine.view.value ?? {};
  const remove = async (projectId: string): Promise<void> =>
    toast(await machine.client.command({ type: 'remove_project', projectId }));
  return (
    <>
      {projects.map(({ id, name, root }) => (
        <Row key={id} title={name} detail={root && plain(shortPath(root, home))}>
          {(armed) => (
            <Button look="quiet" disabled={!armed || !machine.online.value} onClick={() => remove(id)}>
              Remove
            </Button>
          )}
        </Row>
      ))}
    </>
  );
}
