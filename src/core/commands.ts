// One function for each command, whichever door it came through.
import type { Command as AppCommand } from '../protocol/app.ts';
import type { Outcome } from '../protocol/views.ts';
import { Refusal } from './agent.ts';
import { answerRequest } from './answers.ts';
import type { Core } from './core.ts';
import { failure, type Intent } from './journal.ts';
import type { Caller } from './ports.ts';
import { checkMayAllow } from './remote-policy.ts';
import type { Session } from './session.ts';

/** A door may give a session that it starts an id of its own. */
type Command = AppCommand & { alias?: string };

type Of<Type extends Command['type']> = Extract<Command, { type: Type }>;

const done = (message: string): Outcome => ({ status: 'done', message });

/** Records the intent, acts, and records the outcome. What cannot be recorded is not done. */
export async function execute(core: Core, command: Command, caller: Caller): Promise<Outcome> {
  try {
    if (command.type === 'seen' || command.type === 'refresh') return await act(core, command, caller);
    return await core.journal.record({ ...intentOf(core, command), caller }, () => act(core, command, caller));
  } catch (error) {
    return failure(error);
  }
}

function intentOf(core: Core, command: Exclude<Command, { type: 'seen' | 'refresh' }>): Omit<Intent, 'caller'> {
  switch (command.type) {
    case 'answer': {
      const { answer, requestId } = command;
      const request = core.board.requests.get(requestId);
      const words = answer.decision === 'answer' ? answer.choices.flat().join(', ') : 'note' in answer && answer.note;
      const detail = [request?.preview, words].filter(Boolean).join('\n→ ');
      return { action: answer.decision, requestId, sessionId: request?.session.id, detail };
    }
    case 'start': {
      const mode = command.mode === 'normal' ? '' : ` (${command.mode.replace('_', '-')})`;
      return {
        action: 'start',
        detail: `${command.agent}${mode} in ${command.cwd ?? command.projectId}: ${command.text}`,
      };
    }
    case 'send':
      return { action: 'send', sessionId: command.sessionId, detail: command.text };
    case 'effort':
      return { action: 'effort', sessionId: command.sessionId, detail: command.to };
    case 'connect':
      return { action: command.connected ? 'connect' : 'disconnect', detail: command.host };
    case 'add_project':
      return { action: 'add_project', detail: command.folder };
    case 'remove_project':
      return { action: 'remove_project', detail: core.projects.get(command.projectId)?.root ?? command.projectId };
    case 'policy':
      return { action: 'policy' };
    default:
      return { action: command.type, sessionId: command.sessionId };
  }
}

async function act(core: Core, command: Command, caller: Caller): Promise<Outcome> {
  if (command.type === 'answer') return answer(core, command, caller);
  if (command.type === 'start') return core.starter.start(command, caller);
  if (command.type === 'add_project') return { ...done('Added.'), projectId: core.projects.add(command.folder).id };
  if (command.type === 'remove_project') {
    core.projects.remove(command.projectId);
    return done('Removed. No file was touched.');
  }
  if (command.type === 'policy') throw new Error('The policy is set through a gateway.');
  if (command.type === 'connect') {
    await core.hosts.setConnected(command.host, command.connected);
    return done(command.connected ? 'Connected.' : 'Disconnected.');
  }
  if (command.type === 'refresh') {
    await core.settings.reload();
    await core.hosts.refresh(command.host);
    return done('Refreshed.');
  }

  const session = core.board.sessions.get(command.sessionId);
  if (!session) throw new Error('That session has ended.');
  switch (command.type) {
    case 'send':
      return core.messenger.send(session, { text: command.text, images: command.images }, command.mode, caller);
    case 'unqueue':
      if (core.messenger.discard(session, 'Taken out of the queue.', command.messageId)) return done('Removed.');
      throw new Error('That message has already left the queue.');
    case 'stop':
      return stop(core, session);
    case 'effort':
      return changeEffort(session, command.to);
    case 'open':
      await control(session, 'open', 'be brought to the front')();
      return done('Asked its app to open it.');
    case 'new_session':
      await control(session, 'newSession', 'start another')();
      return done('Asked its app for a new session.');
    case 'seen':
      core.board.markSeen(session, Math.min(command.statusSince, session.statusSince));
      return done('Seen.');
    case 'forget':
      if (!session.view().can.forget)
        throw new Error('Only a session that Flybridge started, and that is not running, can be forgotten.');
      core.board.remove(session);
      return done('Forgotten.');
  }
}

function control<Name extends 'stop' | 'setEffort' | 'open' | 'newSession'>(
  session: Session,
  name: Name,
  verb: string,
): NonNullable<Session['controls'][Name]> {
  const found = session.controls[name];
  if (!found) throw new Refusal(`This session cannot ${verb} from Flybridge. ${session.facts.limitation ?? ''}`.trim());
  return found;
}

function answer(core: Core, { requestId, answer }: Of<'answer'>, caller: Caller): Promise<Outcome> {
  if (answer.decision !== 'deny' && caller.runByAgent && !core.settings.config.allow_agent_callers) {
    throw new Error(
      `An agent may not approve requests, and ${caller.runByAgent} is set in this shell. ` +
        'Answer from your own terminal, or set allow_agent_callers = true in the config.',
    );
  }
  const request = core.board.requests.get(requestId);
  if (request && answer.decision !== 'deny') checkMayAllow(core, request, caller);
  return answerRequest(core.board, request, answer);
}

async function stop(core: Core, session: Session): Promise<Outcome> {
  const interrupt = control(session, 'stop', 'be stopped');
  // First, or the end of this turn would begin the next.
  const dropped = core.messenger.discard(session, 'The session was stopped.');
  // A message that is on its way is about to begin the turn that the person wants stopped.
  if (!session.turnIsRunning) await core.messenger.handover(session);
  const running = session.turnIsRunning;
  if (running) await interrupt();
  const queueNote = dropped > 0 ? ` Dropped ${dropped} queued ${dropped === 1 ? 'message' : 'messages'}.` : '';
  return done((running ? 'Stopped.' : 'It was not running.') + queueNote);
}

async function changeEffort(session: Session, to: string): Promise<Outcome> {
  const setEffort = control(session, 'setEffort', 'have its effort changed');
  const { effort, efforts } = session.facts;
  const step = to === 'up' ? 1 : to === 'down' ? -1 : 0;
  if (!efforts) {
    if (step === 0) throw new Error('This session takes only "up" and "down".');
    await setEffort(to);
    return done(`Asked its app to turn the effort ${to}.`);
  }
  if (efforts.length === 0) throw new Error("This session's model has no effort levels.");
  const current = efforts.indexOf(effort ?? '');
  if (step !== 0 && current < 0) throw new Error(`Its effort is not known yet. Name a level: ${efforts.join(', ')}.`);
  const level = step === 0 ? efforts.find((each) => each === to) : (efforts[current + step] ?? effort);
  if (!level) throw new Error(`"${to}" is not an effort level here. Use up, down, or one of: ${efforts.join(', ')}.`);
  if (level === effort) return done(`Effort is already ${level}.`);
  await setEffort(level);
  return done(`Effort is now ${level}.`);
}
