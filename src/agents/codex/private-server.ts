import { homedir } from 'node:os';
import * as v from 'valibot';
import { messageOf } from '../../protocol/text.ts';
import { findProgram, JsonChild } from '../../system/children.ts';
import { NOT_INSTALLED, SIGNED_OUT } from './host.ts';
import { Rpc } from './rpc.ts';

const SignedOut = v.object({ account: v.null(), requiresOpenaiAuth: v.literal(true) });

export interface PrivateServer {
  rpc: Rpc;
  /** Resolves with its last complaint. */
  exited: Promise<string>;
  end(): Promise<void>;
}

/**
 * A Codex server of our own. In the shared one, a session would get the environment of whichever terminal came
 * first, and would run on after our daemon had gone, with nobody left to answer it.
 */
export async function launchServer(): Promise<PrivateServer> {
  const program = findProgram('codex');
  if (!program) throw new Error(NOT_INSTALLED);
  const rpc = new Rpc((message) => child.send(message));
  let onExit!: (complaint: string) => void;
  const exited = new Promise<string>((resolve) => (onExit = resolve));
  const child = new JsonChild(program, ['app-server'], {
    cwd: homedir(),
    onMessage: (message) => rpc.receive(message),
    onExit,
  });
  let complaint: string | undefined;
  void exited.then((why) => {
    complaint = why;
    rpc.close();
  });

  const account = await rpc
    .greet()
    .then(() => rpc.call('account/read', {}))
    .catch((error) => new Error(`Codex did not start: ${complaint ?? messageOf(error)}`));
  if (account instanceof Error || v.is(SignedOut, account)) {
    await child.end();
    throw account instanceof Error ? account : new Error(SIGNED_OUT);
  }
  return { rpc, exited, end: () => child.end() };
}
