// From the app's commands to v1's. What cannot work is refused here, before anything is recorded.
import * as v from 'valibot';
import type { Command, Image } from '../../protocol/app.ts';
import { type Attachment, device, idOf, Policy, PROVIDERS } from '../../protocol/device.ts';
import { limits } from '../../protocol/limits.ts';
import { oneLine } from '../../protocol/text.ts';
import type { SentCommand } from '../../protocol/views.ts';
import { newId } from '../../system/ed25519.ts';
import type { Order } from '../bridges/envelopes.ts';
import { Refusal } from '../refusal.ts';
import type { Edit } from './edit.ts';
import { whyNotAllowed } from './request-view.ts';
import { approvalIdIn, requestIdOf, type Session } from './state.ts';

type Of<Type extends Command['type']> = Extract<Command, { type: Type }>;
type Attach = (images: Image[]) => Promise<Attachment[]>;

interface Translation {
  order: Order;
  shown: Pick<SentCommand, 'action' | 'sessionId' | 'requestId' | 'detail'>;
}

export const notInV1 = (what: string): Refusal => new Refusal(`${what} cannot be done from afar on this machine.`);

export async function requireSession(edit: Edit, id: string): Promise<Session> {
  const session = v.is(idOf('ses'), id) && (await edit.session(id));
  if (!session) throw new Refusal('That session has ended.');
  return session;
}

export async function translate(edit: Edit, command: Command, attach: Attach): Promise<Translation> {
  switch (command.type) {
    case 'answer':
      return answer(edit, command);
    case 'start':
      return start(edit, command, attach);
    case 'send': {
      const { sessionId } = await requireSession(edit, command.sessionId);
      const payload = { sessionId, mode: command.mode, ...(await instruction(command, attach)) };
      return {
        order: { type: 'agent.send_instruction', payload },
        shown: { action: 'send', sessionId, detail: command.text },
      };
    }
    case 'stop': {
      const { sessionId } = await requireSession(edit, command.sessionId);
      return {
        order: { type: 'agent.stop_session', payload: { sessionId } },
        shown: { action: 'stop', sessionId, detail: '' },
      };
    }
    case 'remove_project': {
      const { projectId, displayName } = await requireProject(edit, command.projectId);
      return {
        order: { type: 'project.remove', payload: { projectId } },
        shown: { action: command.type, detail: displayName },
      };
    }
    case 'policy':
      return policy(command);
    default:
      throw notInV1('That');
  }
}

async function answer(edit: Edit, { requestId, answer }: Of<'answer'>): Promise<Translation> {
  const approval = (await edit.approvals()).get(approvalIdIn(requestId));
  if (!approval || approval.expiresAt <= Date.now()) throw new Refusal('That request no longer waits.');
  if (requestIdOf(approval) !== requestId) throw new Refusal('That request has changed. Read it again.');
  const { decision } = answer;
  if (decision !== 'allow' && decision !== 'deny')
    throw new Refusal('This request can only be allowed once, or denied.');
  if (decision === 'deny' && answer.note) throw notInV1('Denying with a note');
  const objection = decision === 'allow' && whyNotAllowed(approval);
  if (objection) throw new Refusal(objection);
  const { approvalId, sessionId, providerRequestId, previewHash, preview } = approval;
  return {
    order: {
      type: 'agent.respond_to_approval',
      payload: { approvalId, sessionId, providerRequestId, previewHash, decision },
    },
    shown: { action: decision, sessionId, requestId, detail: preview },
  };
}

async function start(edit: Edit, command: Of<'start'>, attach: Attach): Promise<Translation> {
  const provider = PROVIDERS.find((each) => each === command.agent);
  if (!provider) throw notInV1('Starting that agent');
  if (command.worktree) throw notInV1('Choosing a worktree');
  if (command.mode === 'plan') throw notInV1('Starting in plan mode');
  const { projectId } = await requireProject(edit, command.projectId);
  const sessionId = newId('ses');
  const payload = {
    provider,
    projectId,
    sessionId,
    displayName: oneLine(command.text, limits.derivedTitleChars),
    readOnly: command.mode === 'read_only',
    ...(await instruction(command, attach)),
  };
  return {
    order: { type: 'agent.start_session', payload },
    shown: { action: 'start', sessionId, detail: command.text },
  };
}

function policy({ autoApproveTierA, approvalSeconds }: Of<'policy'>): Translation {
  const payload = { smartApprovalsTierA: autoApproveTierA, approvalTimeoutSeconds: approvalSeconds };
  const { least, most } = device.approvalSeconds;
  if (!v.is(Policy, payload)) throw new Refusal(`The timeout must be from ${least} to ${most} seconds.`);
  const detail = `Tier A ${autoApproveTierA ? 'is approved automatically' : 'asks'}; requests wait ${approvalSeconds} s`;
  return { order: { type: 'settings.sync_public_policy', payload }, shown: { action: 'policy', detail } };
}

async function instruction(
  { text, images }: Of<'start' | 'send'>,
  attach: Attach,
): Promise<{ instruction: string; attachments: Attachment[] }> {
  if (text.length > device.instructionChars)
    throw new Refusal(`This machine takes at most ${device.instructionChars} characters in a message.`);
  return { instruction: text, attachments: await attach(images) };
}

async function requireProject(edit: Edit, id = ''): Promise<{ projectId: string; displayName: string }> {
  const project = (await edit.facts()).projects[id]?.value;
  if (!project) throw new Refusal('Choose a project that is registered on this machine.');
  return project;
}
