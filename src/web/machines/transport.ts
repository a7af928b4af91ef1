import type { ClientMessage, ServerMessage } from '../../protocol/app.ts';

/** Why a machine will not talk to this browser. */
export type Refusal = 'no_link' | 'spent_link' | 'expired';

export interface ChannelListener {
  /** The channel is signed in, and carries the app protocol from now on. */
  opened(): void;
  received(message: ServerMessage): void;
  closed(refusal?: Refusal): void;
}

export interface Channel {
  send(message: ClientMessage): void;
  /** The listener hears nothing after this. */
  close(): void;
}

/** Whatever carries the app protocol to one machine. */
export interface Transport {
  /** Never calls the listener before it returns. */
  open(listener: ChannelListener): Channel;
  /** `retry` is called when there is a new way to sign in. */
  onCredentials(retry: () => void): void;
}
