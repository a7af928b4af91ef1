// The nine commands, each put to the core. The guard's last two steps are here, as they need the core's tables.
import { execute } from '../core/commands.ts';
import type { Caller, Kept } from '../core/ports.ts';
import type { Project } from '../core/projects.ts';
import type { Session } from '../core/session.ts';
import type { Image } from '../protocol/app.ts';
import {
  type Attachment,
  type CommandBody,
  type CommandPayload,
  device,
  type Policy,
  UNKNOWN_OUTCOME,
} from '../protocol/device.ts';
import type { Outcome } from '../protocol/views.ts';
import { failed, rejected } from './acks.ts';
import type { Approvals } from './approvals.ts';
import { checkFitsInMessage, fetchImage } from './attachments.ts';
import type { LinkContext } from './context.ts';
import type { Completion } from './dispatcher.ts';
import { fitting, type Inventory } from './inventory.ts';
import { causeOf } from './network.ts';
import type { SharedSessions } from './sessions.ts';

interface Parts extends LinkContext {
  sessions: SharedSessions;
  approvals: Approvals;
  inventory: Inventory;
  policy: Kept<Policy>;
  caller: Caller;
  gatewayHosts: string[];
}

export class Handlers {
  readonly #link: Parts;
  readonly #starting = new Set<string>();
  #closed = false;

  constructor(link: Parts) {
    this.#link = link;
    link.onClose(() => (this.#closed = true));
  }

  async run({ type, payload }: CommandBody): Promise<Completion> {
    const { core, sessions, approvals, inventory, policy, caller } = this.#link;
    switch (type) {
      case 'device.probe':
        return { result: await inventory.hello(true) };
      case 'project.list':
        return { result: { projects: inventory.projects() } };
      case 'project.remove':
        await this.#execute({ type: 'remove_project', projectId: this.#project(payload.projectId).id });
        return { result: payload };
      case 'agent.start_session':
        return this.#start(payload);
      case 'agent.send_instruction':
        return this.#send(payload);
      case 'agent.stop_session': {
        const { message } = await this.#execute({ type: 'stop', sessionId: this.#session(payload.sessionId).id });
        return { result: payload, message };
      }
      case 'agent.get_status': {
        const { sessionId: id } = payload;
        return { result: { sessions: id ? [sessions.summaryOf(this.#session(id))] : fitting(sessions.summaries()) } };
      }
      case 'agent.respond_to_approval': {
        const { approvalId, decision } = payload;
        this.#session(payload.sessionId);
        await this.#execute({ type: 'answer', requestId: approvals.requestFor(payload).id, answer: { decision } });
        return { result: { approvalId, decision } };
      }
      case 'settings.sync_public_policy': {
        const forbidden = payload.smartApprovalsTierA && !core.settings.config.allow_auto_approval;
        const stored = { ...payload, smartApprovalsTierA: payload.smartApprovalsTierA && !forbidden };
        const message = forbidden ? "This machine's config forbids auto-approval, so it stays off." : undefined;
        core.journal.note(
          { action: 'policy', caller, detail: JSON.stringify(stored) },
          { status: 'done', message: message ?? 'Set.' },
        );
        policy.set(stored);
        return { result: stored, message };
      }
    }
  }

  async #start(payload: CommandPayload<'agent.start_session'>): Promise<Completion> {
    const { core, sessions, scrubber } = this.#link;
    const { sessionId: alias, provider: agent, instruction: text, displayName } = payload;
    this.#project(payload.projectId);
    if (this.#starting.has(alias) || sessions.wasUsed(alias))
      throw failed('invalid_payload', 'Its sessionId is already in use.');
    checkNotBlank(text);
    this.#starting.add(alias);
    if (displayName) sessions.names.set(alias, scrubber.prose(displayName, device.sessionNameChars));
    try {
      const images = await this.#download(payload.attachments);
      // The project may have gone during the download, or its folder have become a link to somewhere else.
      const cwd = core.projects.get(payload.projectId)?.root;
      if (cwd === undefined || core.ports.paths.placesOf(cwd)[0] !== cwd)
        throw failed('unknown_project', "The project's folder is no longer there.");
      const mode = payload.readOnly ? 'read_only' : 'normal';
      const { message, worktree } = await this.#execute({ type: 'start', agent, cwd, text, images, mode, alias });
      const session = sessions.find(alias);
      if (!session)
        throw failed('unknown_project', 'The session has started, but its project is no longer registered.');
      return { result: sessions.summaryOf(session), message: worktree && message };
    } finally {
      this.#starting.delete(alias);
      sessions.names.delete(alias);
    }
  }

  async #send({
    sessionId,
    instruction: text,
    attachments,
    mode: wanted,
  }: CommandPayload<'agent.send_instruction'>): Promise<Completion> {
    this.#session(sessionId);
    checkNotBlank(text);
    const images = await this.#download(attachments);
    const session = this.#link.sessions.find(sessionId);
    if (!session) throw failed('unknown_session', 'The session has ended.');
    // In protocol v1, a steer that cannot be made is queued.
    const { delivered, message } = await this.#execute({
      type: 'send',
      sessionId: session.id,
      text,
      images,
      mode: wanted === 'queue' ? wanted : 'auto',
    });
    const mode = wanted !== 'auto' ? wanted : delivered === 'steered' ? 'steer' : 'queue';
    return { result: { sessionId, mode, delivered }, message };
  }

  async #download(attachments: Attachment[]): Promise<Image[]> {
    const { outbox, gatewayHosts, scrubber } = this.#link;
    const images: Image[] = [];
    for (const attachment of attachments) {
      const { attachmentId } = attachment;
      try {
        const image = await fetchImage(attachment, gatewayHosts);
        checkFitsInMessage([...images, image]);
        images.push(image);
        outbox.post('attachment.consumed', { attachmentId, ok: true });
      } catch (cause) {
        const error = scrubber.prose(causeOf(cause), device.ackMessageChars);
        outbox.post('attachment.consumed', { attachmentId, ok: false, error });
        throw failed('invalid_payload', `Image ${images.length + 1} was refused. ${error}`);
      }
    }
    return images;
  }

  #project(id: string): Project {
    const project = this.#link.core.projects.get(id);
    if (!project) throw rejected('unknown_project', 'No such project is registered on this machine.');
    return project;
  }

  #session(id: string): Session {
    const session = this.#link.sessions.find(id);
    if (!session) throw rejected('unknown_session', 'There is no such session in a registered project.');
    return session;
  }

  async #execute(command: Parameters<typeof execute>[1]): Promise<Outcome> {
    // A download can outlast the pairing.
    if (this.#closed) throw new Error('The link has closed.');
    const outcome = await execute(this.#link.core, command, this.#link.caller);
    if (outcome.status === 'done') return outcome;
    const message = outcome.status === 'unknown' ? `The ${UNKNOWN_OUTCOME}. ${outcome.message}` : outcome.message;
    throw failed(outcome.refused ? 'capability_unsupported' : 'provider_error', message);
  }
}

function checkNotBlank(instruction: string): void {
  if (instruction.trim() === '') throw failed('invalid_payload', 'The instruction is blank.');
}
