import { join, resolve } from 'node:path';
import { Log } from '../gateway/log.ts';
import { approveForOwner, newOwnerLink, rotateKey } from '../gateway/shell.ts';
import type { StoreOptions } from '../gateway/store/store.ts';
import type { SignInCode } from '../protocol/gateway.ts';
import { userHome } from '../system/home.ts';
import { builtFile } from '../system/installation.ts';
import { refuseAgentCaller } from './agent-caller.ts';
import { untilTerminated } from './lifetime.ts';
import { print } from './output.ts';

interface Options {
  data?: string;
  databaseUrl?: string;
  host: string;
  port: number;
  publicUrl?: string;
  trustProxy?: boolean;
  metricsPort?: number;
  allowTarget?: string[];
}

function storeOptions({ data, databaseUrl }: Options): StoreOptions {
  // The URL is not quoted, since it may hold a password.
  if (databaseUrl && !/^postgres(ql)?:\/\//.test(databaseUrl))
    throw new Error('The database URL must begin with postgres://.');
  return { dataFolder: resolve(data ?? join(userHome().folder, 'gateway')), databaseUrl };
}

function originOf(option: string, text: string): string {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url.origin;
  throw new Error(`${option} takes an address with no path, such as https://example.org.`);
}

function publicOrigin(text: string): string {
  const origin = originOf('--public-url', text);
  if (/^https:|^http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:|$)/.test(origin)) return origin;
  throw new Error('--public-url must begin with https://, or tokens would cross the network in clear.');
}

function ownerLinkText({ link, code, expiresAt }: SignInCode): string {
  return `Sign in as the owner, once, before ${new Date(expiresAt).toLocaleString()}:\n  ${link}\nOr type the code ${code}`;
}

export async function gateway(options: Options): Promise<void> {
  const { startGateway } = await import('../gateway/gateway.ts');
  const terminated = untilTerminated();
  const log = new Log((line) => process.stderr.write(line));
  process.stderr.on('error', () => {});
  const { url, port, metricsPort, owner, close } = await startGateway({
    ...storeOptions(options),
    host: options.host,
    port: options.port,
    publicUrl: options.publicUrl && publicOrigin(options.publicUrl),
    trustProxy: options.trustProxy ?? false,
    metricsPort: options.metricsPort,
    allowedTargets: (options.allowTarget ?? []).map((text) => originOf('--allow-target', text)),
    webFolder: builtFile('web'),
    log,
  });
  // A fault in serving one peer must not cut off all the others.
  process.on('uncaughtException', (error) => log.failure('unexpected', error));
  const signIn = owner ? ownerLinkText(owner) : 'For a sign-in link: flybridge gateway owner-link';
  print(
    { url, port, metricsPort, ownerLink: owner?.link },
    () => `The gateway is at ${url}, on port ${port}.\n${signIn}`,
  );

  await terminated;
  await close();
  process.exit();
}

export async function approve(code: string, options: Options): Promise<void> {
  await refuseAgentCaller('approve a pairing');
  const pairing = await approveForOwner(storeOptions(options), code);
  const replaced = pairing.replaces ? ` It replaces ${pairing.replaces}.` : '';
  print(pairing, () => `Paired ${pairing.name} (${pairing.system}, asking from ${pairing.from}).${replaced}`);
}

export async function ownerLink(options: Options): Promise<void> {
  await refuseAgentCaller('sign in to a gateway');
  const owner = await newOwnerLink(storeOptions(options));
  print(owner, () => ownerLinkText(owner));
}

export async function rotate(options: Options): Promise<void> {
  const keyId = await rotateKey(storeOptions(options));
  print(
    { keyId },
    () => `Made key ${keyId}. Machines that are online move to it now, and the others when they connect.`,
  );
}
