// From a plain v1 bridge's events to stored state. They may come twice, late or out of order.
import type { DeviceEvent } from '../../protocol/device.ts';
import type { Context } from '../context.ts';
import { toJson } from '../store/tables.ts';
import { takeAck } from './acks.ts';
import { endApproval, raiseApproval } from './approvals.ts';
import { type Edit, editMachine } from './edit.ts';
import { takeAgent, takeHelloFacts, takeProject } from './facts.ts';
import { takeHelloSessions, takeSessionEvent, takeSummary } from './sessions.ts';
import { bridgeTime } from './state.ts';

/** An event's id is recorded in the transaction that has its effects, so a repeat has none. */
export async function recordEvents(context: Context, machineId: string, events: DeviceEvent[]): Promise<void> {
  const fresh = await editMachine(context, machineId, async (edit) => {
    const seen_at = Date.now();
    const inserted = await edit.db
      .insertInto('seen_events')
      .values(events.map(({ eventId }) => ({ machine_id: machineId, id: toJson(eventId), seen_at })))
      .onConflict((conflict) => conflict.doNothing())
      .returning('id')
      .execute();
    const unseen = new Set(inserted.map(({ id }) => id));
    for (const event of events) if (unseen.delete(toJson(event.eventId))) await apply(edit, event);
    return inserted.length;
  });
  if (fresh === undefined) return;
  context.metrics.events.inc({ result: 'stored' }, fresh);
  context.metrics.events.inc({ result: 'repeat' }, events.length - fresh);
}

async function apply(edit: Edit, event: DeviceEvent): Promise<void> {
  const at = bridgeTime(event.at);
  switch (event.type) {
    case 'device.hello':
      takeHelloFacts(await edit.facts(), event.payload, at);
      return takeHelloSessions(edit, event.payload.sessions, at);
    case 'agent.connection':
      return takeAgent(await edit.facts(), event.payload, at);
    case 'project.registered':
      return takeProject(await edit.facts(), event.payload.projectId, { at, value: event.payload });
    case 'project.removed':
      return takeProject(await edit.facts(), event.payload.projectId, { at, value: null });
    case 'session.updated':
      return takeSummary(edit, event.payload, at, 'news');
    case 'session.event':
      return takeSessionEvent(edit, event.payload);
    case 'approval.requested':
      return raiseApproval(edit, event.payload, at);
    case 'approval.resolved_locally':
      return endApproval(edit, event.payload.approvalId);
    case 'command.ack':
      return takeAck(edit, event, at);
    // The ack says whether an attachment failed, and the bytes are deleted with it.
    case 'attachment.consumed':
    case 'device.heartbeat':
      return;
  }
}
