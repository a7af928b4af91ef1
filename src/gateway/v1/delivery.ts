// A recorded command is sent, and sent again, until it is acknowledged or has expired.
import type { Selectable } from 'kysely';
import { type CommandBody, device } from '../../protocol/device.ts';
import type { Outcome } from '../../protocol/views.ts';
import type { Context } from '../context.ts';
import { fromJson, type Tables, toJson } from '../store/tables.ts';
import { type Edit, editMachine } from './edit.ts';

export type CommandRow = Selectable<Tables['commands']>;

interface DueCommands {
  /** In the order given. */
  bodies: CommandBody[];
  /** When to ask again. Absent if nothing awaits an ack. */
  resendAt?: number;
}

/**
 * What this socket should send now, or why it should close. Each send is counted before it is made, so a command whose
 * count is 0 has certainly not reached the machine.
 */
export async function takeDueCommands(
  { store: { db }, isDraining }: Context,
  machineId: string,
  socketId: string,
): Promise<DueCommands | 'revoked' | 'replaced' | 'offline'> {
  const now = Date.now();
  const rows = await db
    .selectFrom('machines')
    .leftJoin('commands', (join) =>
      join.onRef('machine_id', '=', 'id').on('outcome', 'is', null).on('expires_at', '>', now),
    )
    .select(['socket_id', 'send_at'])
    .where('id', '=', machineId)
    .execute();
  const [machine] = rows;
  if (!machine) return 'revoked';
  if (machine.socket_id !== socketId) return machine.socket_id ? 'replaced' : 'offline';
  const sendTimes = rows.flatMap(({ send_at }) => send_at ?? []);
  if (sendTimes.length === 0) return { bodies: [] };
  const again = now + device.resendMs;
  const resendAt = Math.min(...sendTimes.map((time) => (time <= now ? again : time)));
  if (isDraining || sendTimes.every((time) => time > now)) return { bodies: [], resendAt };

  const due = await db
    .updateTable('commands')
    .set((row) => ({ sends: row('sends', '+', 1), send_at: again }))
    .where('machine_id', '=', machineId)
    .where('outcome', 'is', null)
    .where('expires_at', '>', now)
    .where('send_at', '<=', now)
    .where(({ exists, selectFrom }) =>
      exists(selectFrom('machines').select('id').where('id', '=', machineId).where('socket_id', '=', socketId)),
    )
    .returning(['number', 'body'])
    .execute();
  return { bodies: due.sort((a, b) => a.number - b.number).map(({ body }) => fromJson(body)), resendAt };
}

export async function settle(edit: Edit, { key, command_id }: CommandRow, outcome: Outcome): Promise<void> {
  const { id: machineId, version } = edit.machine;
  const command = edit.db.updateTable('commands').where('machine_id', '=', machineId).where('key', '=', key);
  await command.set({ outcome: toJson(outcome), version }).execute();
  await edit.db.deleteFrom('attachments').where('machine_id', '=', machineId).where('command_key', '=', key).execute();
  edit.afterwards.push(() => {
    edit.context.metrics.commands.inc({ status: outcome.status });
    edit.context.log.info('command_settled', { machineId, commandId: command_id, reason: outcome.status });
  });
}

const NEVER_SENT: Outcome = {
  status: 'failed',
  message: 'The machine could not be reached in time, so nothing was sent.',
};
const NO_ACK: Outcome = {
  status: 'unknown',
  message: 'The machine has not said whether it took this. It will not be sent again.',
};

export async function expireCommands(context: Context): Promise<void> {
  const now = Date.now();
  const expired = context.store.db.selectFrom('commands').where('outcome', 'is', null).where('expires_at', '<=', now);
  for (const { machine_id } of await expired.select('machine_id').distinct().execute()) {
    await editMachine(context, machine_id, async (edit) => {
      // Written first, so that a process whose clock is behind cannot send one that is about to be called unsent.
      const commands = await edit.db
        .updateTable('commands')
        .set({ outcome: toJson(NO_ACK) })
        .where('machine_id', '=', machine_id)
        .where('outcome', 'is', null)
        .where('expires_at', '<=', now)
        .returningAll()
        .execute();
      for (const command of commands) await settle(edit, command, command.sends === 0 ? NEVER_SENT : NO_ACK);
    });
  }
}
