// Between the app and a gateway: one WebSocket, which carries the account and each machine's app protocol.
//
//   app      sign_in                      gateway  signed_in, then account (and again whenever it changes)
//            ask {id}                              result {id} or refused {id}
//            machine {machineId}                   machine {machineId}
//            ping                                  pong
//
// Signing in is the desk's, with its path, link fragment and close code (desk.ts). A wrong, spent or expired secret,
// and a login revoked later, close the socket with CLOSE_SIGNED_OUT. After any other close, connect again.
//
// Use one AppClient for each machine for the life of the socket. A subscription works while its machine is offline,
// and gives what was last heard with every control withdrawn. Commands are then refused at once: none is held back.
import * as v from 'valibot';
import type { ClientMessage, ServerMessage } from './app.ts';
import type { SignedIn } from './desk.ts';
import { idOf } from './device.ts';
import { limits } from './limits.ts';

const id = v.pipe(v.string(), v.regex(/^[\w-]{1,64}$/, 'is not an id'));
const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const label = v.pipe(v.string(), v.trim(), v.nonEmpty('is empty'), v.maxLength(limits.labelChars));
const address = v.pipe(v.string(), v.maxLength(limits.uriChars), v.url('is not a URL'));
const base64url = (bytes: number) =>
  v.pipe(v.string(), v.regex(new RegExp(`^[\\w-]{${Math.ceil((bytes * 4) / 3)}}=*$`), `is not ${bytes} bytes`));

/** The app's first message. A token that is still good wins, and the code is then left unspent. */
export const GatewaySignIn = v.object({
  type: v.literal('sign_in'),
  /** From a link or typed. Case, spaces and hyphens do not matter. */
  code: v.optional(v.string()),
  token: v.optional(v.string()),
  /** What a new login is listed as, such as "Safari on iPhone". */
  name: v.optional(label),
});
export type GatewaySignIn = v.InferInput<typeof GatewaySignIn>;

/** What is worth a notification. */
const Topics = v.object({ request: v.boolean(), failed: v.boolean(), finished: v.boolean() });
export type Topics = v.InferOutput<typeof Topics>;

/** As `PushSubscription.toJSON()` gives it. */
const Subscription = v.object({ endpoint: address, keys: v.object({ p256dh: base64url(65), auth: base64url(16) }) });
export type Subscription = v.InferOutput<typeof Subscription>;

const Webhook = v.object({ url: address, format: v.picklist(['ntfy', 'json']) });
export type Webhook = v.InferOutput<typeof Webhook>;

const Ask = v.variant('type', [
  /** Changes nothing: show the person what the code would let in, and then approve or reject it. */
  v.object({ type: v.literal('find_pairing'), code: label }),
  v.object({ type: v.literal('approve_pairing'), code: label }),
  v.object({ type: v.literal('reject_pairing'), code: label }),
  /** Closes its socket, refuses it from now on, and deletes all that is stored of it. */
  v.object({ type: v.literal('revoke_machine'), machineId: idOf('dev') }),
  /** With one's own `loginId`, this signs out. The socket may close before the result comes. */
  v.object({ type: v.literal('revoke_login'), loginId: id }),
  /** Signs the same user in somewhere else: another browser, or the app once it is installed on iOS. */
  v.object({ type: v.literal('new_sign_in_code') }),
  /** Owner only. Makes a user, who signs in with the code. */
  v.object({ type: v.literal('invite'), name: label }),
  /** Owner only. Withdraws an invitation, or removes a user with their logins and machines. */
  v.object({ type: v.literal('remove_user'), userId: idOf('usr') }),
  /** For this login, replacing what it had. Send it again to change the topics or to renew a subscription. */
  v.object({ type: v.literal('set_push'), subscription: Subscription, topics: Topics }),
  /** One for each user. Leave `webhook` out to change only the topics. */
  v.object({ type: v.literal('set_webhook'), webhook: v.optional(Webhook), topics: Topics }),
  v.object({ type: v.literal('remove_target'), target: v.picklist(['push', 'webhook']) }),
  /** Has its result once the service has taken it. The phone's receipt then comes as the target's `receivedAt`. */
  v.object({ type: v.literal('test_target'), target: v.picklist(['push', 'webhook']) }),
]);
export type Ask = v.InferOutput<typeof Ask>;

/** What each ask gives. Those not listed give null. The account that an ask changed is sent before its result. */
interface Results {
  find_pairing: PairingView;
  approve_pairing: { machineId: string };
  new_sign_in_code: SignInCode;
  invite: SignInCode;
  test_target: { sentAt: number };
}
export type ResultOf<Type extends Ask['type']> = Type extends keyof Results ? Results[Type] : null;

export const AppFrame = v.variant('type', [
  v.object({ type: v.literal('ping') }),
  v.object({ type: v.literal('ask'), id: count, ask: Ask }),
  v.object({
    type: v.literal('machine'),
    machineId: idOf('dev'),
    /** By the gateway's clock (see `now`). A command's life runs from here, so one held up on the way is refused. */
    sentAt: v.number(),
    /** Opaque at this level: it is checked by whatever serves that machine. */
    message: v.custom<ClientMessage>(() => true),
  }),
]);
export type AppFrame = v.InferInput<typeof AppFrame>;

export type AccountFrame =
  /** `now` is the gateway's clock. Keep its difference from the browser's, for `sentAt`. */
  | (SignedIn & { now: number })
  | { type: 'pong'; now: number }
  | { type: 'account'; account: Account }
  | { type: 'result'; id: number; result: ResultOf<Ask['type']> }
  /** `message` is for the person. Without an `id`, the frame could not be read at all. */
  | { type: 'refused'; id?: number; message: string }
  | { type: 'machine'; machineId: string; message: ServerMessage };

export interface Account {
  user: { id: string; name: string; isOwner: boolean };
  /** Which of `logins` this socket is. */
  loginId: string;
  /** Oldest first, as are the other lists. */
  machines: PairedMachine[];
  logins: LoginView[];
  /** For the owner, everybody else. For the others, empty. */
  guests: GuestView[];
  /** The `applicationServerKey` to subscribe with, in base64url. */
  pushKey: string;
  webhook?: TargetView & Pick<Webhook, 'format'>;
}

/** As the machine describes itself. */
export interface MachineLabel {
  name: string;
  system: string;
  bridgeVersion: string;
}

export interface PairedMachine extends MachineLabel {
  id: string;
  pairedAt: number;
  online: boolean;
  /** When it came online, or when it was last heard. Absent if it has never connected. */
  since?: number;
}

export interface PairingView extends MachineLabel {
  /** The network address that asked. */
  from: string;
  expiresAt: number;
  /** The name of the user's own machine that approving this would revoke. */
  replaces?: string;
}

export interface LoginView {
  id: string;
  name: string;
  createdAt: number;
  usedAt: number;
  push?: TargetView;
}

export interface GuestView {
  id: string;
  name: string;
  invitedAt: number;
  /** False until the invitation is used. */
  joined: boolean;
}

/** Where notifications go, and how that has gone. */
export interface TargetView {
  /** Of its address. The rest is a secret, and is never given back. */
  host: string;
  topics: Topics;
  /** The push service says that the subscription has ended. Nothing is sent until `set_push` brings another. */
  gone: boolean;
  /** When the newest notification that the service took was sent. */
  sentAt?: number;
  /** When the phone last confirmed the newest push. It has arrived if this is no earlier than `sentAt`. */
  receivedAt?: number;
  /** Why the newest attempt failed. */
  error?: string;
}

/** Works once, as a link or typed. */
export interface SignInCode {
  code: string;
  link: string;
  expiresAt: number;
}

/** What a push decrypts to, and the body of a `json` webhook. */
export interface Notice {
  topic: keyof Topics | 'test';
  /** Names the project and what is asked. */
  title: string;
  body: string;
  /** A later notice with the same tag replaces this one. */
  tag: string;
  /** What a tap opens: the app, with OPEN_FRAGMENT (gateway-paths.ts) unless it is a test. */
  url: string;
  /** Push only. Having shown it, the service worker POSTs, with no body, to this path of the gateway. */
  receiptPath?: string;
}
