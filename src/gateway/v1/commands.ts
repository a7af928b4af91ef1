import type { Command } from '../../protocol/app.ts';
import { isLive } from '../../protocol/device.ts';
import { limits } from '../../protocol/limits.ts';
import type { Outcome } from '../../protocol/views.ts';
import { sha256 } from '../../system/hash.ts';
import { type Login, requireLogin } from '../accounts/logins.ts';
import { commandBody } from '../bridges/envelopes.ts';
import type { Context } from '../context.ts';
import { Refusal } from '../refusal.ts';
import { fromJson, toJson } from '../store/tables.ts';
import { storeAttachments } from './attachments.ts';
import { type Edit, editMachine } from './edit.ts';
import { requireSession, translate } from './orders.ts';

export interface Submission {
  login: Login;
  key: string;
  command: Command;
  sentAt: number;
}

/** Resolves with the outcome if there already is one, and otherwise once the command is on record for delivery. */
export async function submit(
  context: Context,
  machineId: string,
  submission: Submission,
): Promise<Outcome | 'recorded'> {
  const { login, command } = submission;
  const result = await editMachine(context, machineId, async (edit) => {
    await requireLogin(edit.db, login);
    return command.type === 'seen' || command.type === 'forget' ? tidy(edit, command) : record(edit, submission);
  });
  if (!result) throw new Refusal('You have no such machine.');
  return result;
}

/** These two concern only the gateway's own list. */
async function tidy(edit: Edit, command: Extract<Command, { type: 'seen' | 'forget' }>): Promise<Outcome> {
  const session = await requireSession(edit, command.sessionId);
  if (command.type === 'seen') {
    if (command.statusSince >= session.statusSince) edit.keep(session).unseen = false;
    return { status: 'done', message: 'Seen.' };
  }
  const isWaiting = [...(await edit.approvals()).values()].some(({ sessionId }) => sessionId === session.sessionId);
  if (isLive(session) || isWaiting) throw new Refusal('A session that is running cannot be forgotten.');
  await edit.drop([session.sessionId]);
  return { status: 'done', message: 'Forgotten.' };
}

async function record(edit: Edit, { login, key, command, sentAt }: Submission): Promise<'recorded'> {
  const { db, machine, context } = edit;
  const commands = db.selectFrom('commands').where('machine_id', '=', machine.id);
  const fingerprint = sha256(JSON.stringify(command));
  const earlier = await commands.select('fingerprint').where('key', '=', key).executeTakeFirst();
  if (earlier?.fingerprint === fingerprint) return 'recorded';
  if (earlier) throw new Refusal("That key is another command's.");

  const now = Date.now();
  const expires_at =
    Math.floor(Math.min(sentAt, now)) + (command.type === 'answer' ? limits.answerLifeMs : limits.commandLifeMs);
  if (context.isDraining) throw new Refusal('The gateway is restarting, so nothing was sent. Try again.');
  if (machine.socket_id === null) throw new Refusal('The machine is offline, so nothing was sent.');
  if (expires_at <= now) throw new Refusal('It took too long to reach the gateway, so it was not sent on.');
  const pending = await commands.select('shown').where('outcome', 'is', null).execute();
  if (pending.length >= limits.pendingCommands) throw new Refusal('The machine has yet to answer earlier commands.');
  if (command.type === 'answer' && pending.some(({ shown }) => fromJson(shown).requestId === command.requestId))
    throw new Refusal('An answer to that request is already on its way.');

  const { order, shown } = await translate(edit, command, (images) => storeAttachments(edit, images, key, expires_at));
  const body = commandBody(order, { userId: machine.user_id, deviceId: machine.id }, expires_at);
  await db
    .insertInto('commands')
    .values({
      machine_id: machine.id,
      key,
      number: machine.version,
      version: machine.version,
      fingerprint,
      who: login.name,
      shown: toJson(shown),
      command_id: body.commandId,
      body: toJson(body),
      created_at: now,
      expires_at,
      sends: 0,
      send_at: 0,
    })
    .execute();
  edit.announce(`bridge:${machine.id}`);
  context.alarm.ringBy(expires_at);
  return 'recorded';
}
