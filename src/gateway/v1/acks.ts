// From the machine's own ack to a command's outcome.
import * as v from 'valibot';
import {
  type CommandBody,
  type DeviceEvent,
  type EventPayload,
  isLive,
  UNKNOWN_OUTCOME,
} from '../../protocol/device.ts';
import { limits } from '../../protocol/limits.ts';
import { clip, plain } from '../../protocol/text.ts';
import type { Outcome } from '../../protocol/views.ts';
import { commandBody, type Order } from '../bridges/envelopes.ts';
import { fromJson, toJson } from '../store/tables.ts';
import { endApproval } from './approvals.ts';
import { type CommandRow, settle } from './delivery.ts';
import type { Edit } from './edit.ts';
import { takeProject } from './facts.ts';
import { sessionFor, withdrawApproval } from './sessions.ts';

type Ack = EventPayload<'command.ack'>;

const FAILURES = new Map([
  ['bad_signature', "The machine does not trust this gateway's key. Pair it again."],
  ['expired', "It reached the machine too late, or the machine's clock is wrong."],
  ['unknown_project', 'That project is no longer registered.'],
  ['unknown_session', 'The machine no longer knows that session or request.'],
  ['unknown_approval', 'That request no longer waits.'],
  ['capability_unsupported', 'The machine cannot do that, or does not permit it from afar.'],
]);

const Delivery = v.object({ delivered: v.picklist(['new_turn', 'steered', 'queued']) });
const DELIVERIES = {
  new_turn: 'Sent.',
  steered: 'Sent into the running turn.',
  queued: 'Queued until this turn ends.',
};
const StoredPolicy = v.object({ smartApprovalsTierA: v.optional(v.boolean()) });

export async function takeAck(
  edit: Edit,
  event: Extract<DeviceEvent, { type: 'command.ack' }>,
  at: number,
): Promise<void> {
  const ack = event.payload;
  const command = await edit.db
    .selectFrom('commands')
    .selectAll()
    .where('machine_id', '=', edit.machine.id)
    // The payload of a repeat's ack names the first command.
    .where('command_id', '=', event.inReplyTo ?? ack.commandId)
    .executeTakeFirst();
  if (!command || !isFinal(ack, command)) return;
  if (command.outcome && fromJson(command.outcome).status !== 'unknown') return;

  const body = fromJson(command.body);
  const succeeded = ack.status === 'completed' || (ack.status === 'duplicate' && !ack.errorCode);
  const ownWords = plain(ack.message ?? '');
  if (succeeded) {
    const outcome = await takeSuccess(edit, body, command.number, ack.result, at);
    return settle(edit, command, { ...outcome, message: ownWords || outcome.message });
  }
  if (ack.errorCode === 'bad_signature' && !command.outcome && (await reissuePolicy(edit, command, body))) return;
  if (body.type === 'agent.respond_to_approval' && /^unknown_(approval|session)$/.test(ack.errorCode ?? ''))
    await withdrawApproval(edit, body.payload.approvalId);
  const message = ownWords || FAILURES.get(ack.errorCode ?? '') || 'The machine refused it.';
  return settle(edit, command, { status: message.includes(UNKNOWN_OUTCOME) ? 'unknown' : 'failed', message });
}

/** The rejection of a resend says nothing of the first copy, which may have run or may be running still. */
function isFinal({ status, errorCode }: Ack, { sends }: CommandRow): boolean {
  if (status === 'rejected') return sends <= 1 && errorCode !== 'replayed';
  return status !== 'accepted';
}

async function takeSuccess(
  edit: Edit,
  body: CommandBody,
  number: number,
  result: unknown,
  at: number,
): Promise<Outcome> {
  const done = (message: string): Outcome => ({ status: 'done', message });
  switch (body.type) {
    case 'agent.start_session': {
      const session = await sessionFor(edit, body.payload);
      session.title ||= body.payload.displayName ?? '';
      edit.addActivity(session, { at, kind: 'user', text: body.payload.instruction });
      return { ...done('Started.'), sessionId: session.sessionId };
    }
    case 'agent.send_instruction': {
      const { sessionId, instruction } = body.payload;
      const delivered = v.is(Delivery, result) ? result.delivered : undefined;
      const session = await edit.session(sessionId);
      if (session && delivered === 'queued' && isLive(session)) {
        // It joins the activity when it is delivered, which may be never.
        const queued = { id: number, text: clip(instruction, limits.lastMessageChars) };
        edit.keep(session).queued = [...session.queued, queued].slice(-limits.queuedMessages);
      } else if (session) {
        edit.addActivity(session, { at, kind: 'user', text: instruction });
      }
      return { ...done(delivered ? DELIVERIES[delivered] : 'The machine took it.'), delivered };
    }
    case 'agent.stop_session': {
      const session = await edit.session(body.payload.sessionId);
      if (session) edit.keep(session).queued = [];
      return done('Stopped.');
    }
    case 'agent.respond_to_approval':
      await endApproval(edit, body.payload.approvalId);
      return done(body.payload.decision === 'allow' ? 'Allowed.' : 'Denied.');
    case 'project.remove':
      takeProject(await edit.facts(), body.payload.projectId, { at, value: null });
      return done('Removed.');
    case 'settings.sync_public_policy': {
      // The result is what the machine stored, which may be less than was asked.
      const autoApproveTierA = v.is(StoredPolicy, result) && result.smartApprovalsTierA === true;
      (await edit.facts()).policy = { autoApproveTierA, approvalSeconds: body.payload.approvalTimeoutSeconds };
      const wasDeclined = body.payload.smartApprovalsTierA !== false && !autoApproveTierA;
      return done(wasDeclined ? 'Saved, but this machine approves nothing automatically.' : 'Saved.');
    }
    default:
      return done('Done.');
  }
}

/** Later bridges strip the Tier A flag before they verify, so for them the policy is signed once more, without it. */
async function reissuePolicy(edit: Edit, { key, expires_at }: CommandRow, body: CommandBody): Promise<boolean> {
  if (body.type !== 'settings.sync_public_policy' || !('smartApprovalsTierA' in body.payload)) return false;
  const order = { type: body.type, payload: { approvalTimeoutSeconds: body.payload.approvalTimeoutSeconds } } as Order;
  const reissued = commandBody(order, body, expires_at);
  await edit.db
    .updateTable('commands')
    .set({ command_id: reissued.commandId, body: toJson(reissued), sends: 0, send_at: 0 })
    .where('machine_id', '=', edit.machine.id)
    .where('key', '=', key)
    .execute();
  edit.announce(`bridge:${edit.machine.id}`);
  return true;
}
