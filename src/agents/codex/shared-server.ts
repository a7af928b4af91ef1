import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { WebSocket } from 'ws';
import type { AgentContext, SessionHandle } from '../../core/agent.ts';
import { parseJson } from '../../protocol/json.ts';
import { limits } from '../../protocol/limits.ts';
import { dial } from '../../system/unix-socket.ts';
import { Conversation } from './conversation.ts';
import { identityOf } from './host.ts';
import { Rpc } from './rpc.ts';
import { Server, type ServerOwner } from './server.ts';

function terminalSessions(context: AgentContext): ServerOwner {
  const handles = new Map<Conversation, SessionHandle>();
  return {
    found(info) {
      const handle = context.open(identityOf(info.id, 'terminal'), {});
      const conversation: Conversation = new Conversation(handle, async () => {
        const [main] = conversation.threads;
        if (!main) throw new Error('That session has ended.');
        return main;
      });
      handle.setControls(conversation.controls);
      handles.set(conversation, handle);
      return conversation;
    },
    lost(conversation) {
      handles.get(conversation)?.report({ type: 'ended' });
      handles.delete(conversation);
    },
    // The terminal has it too, and any reply of ours would be taken as its answer.
    unhandled: () => {},
    warn: context.warn,
  };
}

/** Shows the shared server's threads as sessions. Resolves when the connection ends, or if nothing listens. */
export async function followSharedServer(
  context: AgentContext,
  path: string,
  signal: AbortSignal,
  onJoined: (version: string) => void,
): Promise<void> {
  // The path is a link, and may itself be too long for a socket address.
  const stream = await dial(realpathSync(path));
  if (!stream) return;
  const socket = new WebSocket('ws://localhost/', {
    createConnection: () => stream,
    perMessageDeflate: false,
    maxPayload: limits.agentMessageBytes,
    handshakeTimeout: limits.agentReplyMs,
  });
  const rpc = new Rpc((message) => socket.send(JSON.stringify(message)));
  const closed = new Promise((resolve) => socket.on('close', resolve).on('error', () => {}));
  const hangUp = (): void => socket.terminate();
  let server: Server | undefined;
  socket.on('message', (data) => rpc.receive(parseJson(String(data))));
  void closed.then(() => (server ?? rpc).close());
  signal.addEventListener('abort', hangUp);
  try {
    await once(socket, 'open');
    await rpc.greet();
    if (signal.aborted) return;
    server = new Server(rpc, terminalSessions(context));
    await server.findLoaded();
    onJoined(rpc.version);
    await closed;
  } catch (error) {
    if (socket.readyState === WebSocket.OPEN && !signal.aborted) throw error;
  } finally {
    signal.removeEventListener('abort', hangUp);
    hangUp();
  }
}
