import type { VNode } from 'preact';
import type { CommandInput } from '../../protocol/app.ts';
import { plain } from '../../protocol/text.ts';
import type { SessionView } from '../../protocol/views.ts';
import type { Machine } from '../machines/machine.ts';
import { screenHref } from '../shell/route.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Guarded } from '../ui/guarded.tsx';
import { Icon } from '../ui/icon.tsx';
import { BackLink, Title } from '../ui/screen.tsx';
import { useSender } from '../ui/sender.ts';
import { toast } from '../ui/toasts.tsx';
import { Branch, MachineName, Mode, StatusLabel } from './facts.tsx';
import { projectName, shortPath, titleOf } from './names.ts';

export function SessionHeader({ machine, session }: { machine: Machine; session: SessionView }): VNode {
  const { id: sessionId, can, effort, efforts, cwd, workspace } = session;
  const sender = useSender(machine, (sent) => sent.sessionId === sessionId && sent.action === 'stop');
  const online = machine.online.value;
  const disabled = !online || sender.pending.value;
  const run = async (command: CommandInput): Promise<void> => {
    const outcome = await sender.send(command);
    if (outcome) toast(outcome);
    if (outcome?.status === 'done' && command.type === 'forget') location.hash = screenHref('inbox');
  };
  const control = (type: 'open' | 'new_session' | 'forget', label: string, armed = true): VNode => (
    <Button look="quiet" disabled={disabled || !armed} onClick={() => run({ type, sessionId })}>
      {label}
    </Button>
  );
  // Up and down mean nothing until the present level is known, so the first step names the middle one.
  const firstLevel = efforts && !efforts.includes(effort ?? '') ? efforts[efforts.length >> 1] : undefined;
  const step = (direction: 'up' | 'down', end: string | undefined): VNode => (
    <IconButton
      icon={direction === 'up' ? 'plus' : 'minus'}
      label={direction === 'up' ? 'More effort' : 'Less effort'}
      disabled={disabled || (effort !== undefined && effort === end)}
      onClick={() => run({ type: 'effort', sessionId, to: firstLevel ?? direction })}
    />
  );
  return (
    <div class="session-header">
      <div class="column">
        <div class="screen-title">
          <BackLink href={screenHref('inbox')} label="Back to the inbox" />
          <Title>{titleOf(session)}</Title>
          <StatusLabel session={session} online={online} />
        </div>
        <div class="session-bar">
          <p class="facts">
            {workspace && <strong title={cwd && plain(cwd)}>{projectName(session)}</strong>}
            <MachineName machine={machine} />
            <Branch session={session} />
            {workspace && workspace.root !== workspace.project && (
              <span title={plain(workspace.root)}>
                Worktree {plain(shortPath(workspace.root, machine.view.value?.home))}
              </span>
            )}
            <span>{plain(session.app)}</span>
            <Mode session={session} />
          </p>
          <div class="controls">
            {(can.effort || effort) && (
              <span class="stepper">
                {can.effort && step('down', efforts?.[0])}
                <span>{effort ? `${plain(effort)} effort` : 'Effort'}</span>
                {can.effort && step('up', efforts?.at(-1))}
              </span>
            )}
            {can.open && control('open', 'Open in its app')}
            {can.newSession && control('new_session', 'New session')}
            {can.forget && <Guarded>{(armed) => control('forget', 'Forget', armed)}</Guarded>}
            {can.stop && (
              <Button disabled={disabled} onClick={() => run({ type: 'stop', sessionId })}>
                <Icon name="stop" />
                {sender.pending.value && machine.pairing.value ? 'Stopping…' : 'Stop'}
              </Button>
            )}
          </div>
        </div>
      </div>
    </div>
  );
}
