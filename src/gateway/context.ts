import type { Departure } from './bridges/presence.ts';
import type { Log } from './log.ts';
import type { Metrics } from './metrics.ts';
import type { Courier } from './notices/courier.ts';
import type { Rates } from './rates.ts';
import type { Store } from './store/store.ts';
import type { Alarm } from './timing.ts';

/** What the parts of one gateway process share. */
export interface Context {
  readonly processId: string;
  /** An origin, with no slash at its end. */
  readonly publicUrl: string;
  readonly store: Store;
  readonly log: Log;
  readonly metrics: Metrics;
  readonly rates: Rates;
  readonly courier: Courier;
  /** Runs the chores. Set it for whatever is stored with a time at which it falls due. */
  readonly alarm: Alarm;
  /** Sockets that closed while the database was failing. Their machines still read as online. */
  readonly unrecordedDepartures: Set<Departure>;
  /** It is shutting down, and takes on nothing new. */
  isDraining: boolean;
}

export function socketOrigin({ publicUrl }: Context): string {
  return publicUrl.replace(/^http/, 'ws');
}
