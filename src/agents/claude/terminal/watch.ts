import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import * as v from 'valibot';
import type { AgentContext } from '../../../core/agent.ts';
import { describeIssue } from '../../../protocol/issues.ts';
import { parseJson } from '../../../protocol/json.ts';
import { limits } from '../../../protocol/limits.ts';
import { messageOf } from '../../../protocol/text.ts';
import { readLines } from '../../../system/lines.ts';
import { listenPrivately } from '../../../system/unix-socket.ts';
import { watchPath } from '../../../system/watch.ts';
import { HookCall, Report } from '../plugin/wire.ts';
import { installPlugin, pluginFolder, pluginIsInstalled } from '../plugin-files.ts';
import { registryFolder, registryIsUnreadable } from '../registry.ts';
import { HeldHook } from './held-hook.ts';
import { Terminals } from './terminals.ts';

const Poll = v.object({ instance: v.string() });

function route(terminals: Terminals, path: string | undefined, body: unknown, response: ServerResponse): void {
  if (path === '/report') {
    terminals.takeReport(v.parse(Report, body));
    response.end();
  } else if (path === '/poll') terminals.holdPoll(v.parse(Poll, body).instance, response);
  else if (path === '/prompt') terminals.takeHook(new HeldHook(v.parse(HookCall, body), response));
  else response.writeHead(404).end();
}

function updateCard(context: AgentContext): void {
  const missing = 'The plugin is not installed, so terminals can only be watched. Run: flybridge setup claude';
  const unreadable = `Terminals cannot be seen until this is a folder that you can read: ${registryFolder()}`;
  if (registryIsUnreadable()) context.setCard({ state: 'error', diagnostic: unreadable });
  else if (pluginIsInstalled())
    context.setCard({ state: 'connected', diagnostic: 'Terminals connect through its plugin.' });
  else context.setCard({ state: 'needs_setup', diagnostic: missing });
}

/** Listens for the plugin, and follows the registry for terminals that do not have it. */
export async function watchTerminals(context: AgentContext, socket: string): Promise<() => void> {
  // An upgrade of Flybridge or of Node reaches the plugin here.
  if (pluginIsInstalled()) installPlugin(socket);
  updateCard(context);

  const terminals = new Terminals(context);
  const server = createServer((request: IncomingMessage, response: ServerResponse) => {
    readLines(request, {
      limit: limits.agentMessageBytes,
      onOverflow: () => request.destroy(),
      // Each body is one line of JSON.
      onLine: (line) => {
        try {
          route(terminals, request.url, parseJson(line), response);
        } catch (error) {
          const cause = v.isValiError(error) ? describeIssue(error.issues) : messageOf(error);
          context.warn(`refused ${request.url} from its plugin: ${cause}`);
          response.statusCode = 400;
          response.end();
        }
      },
    });
  });
  server.maxConnections = limits.requests * 2;
  await listenPrivately(server, socket);
  const watches = [
    watchPath(registryFolder(), () => {
      terminals.readRegistry();
      updateCard(context);
    }),
    watchPath(pluginFolder(), () => updateCard(context)),
  ];
  terminals.readRegistry();

  return () => {
    for (const stopWatching of watches) stopWatching();
    terminals.close();
    server.close();
    server.closeAllConnections();
  };
}
