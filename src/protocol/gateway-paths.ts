// Apart from gateway.ts, so that the app can use these without loading any schema.

/** Answers `{"ok":true}` on a gateway, and 404 on the desk. */
export const HEALTH_PATH = '/v1/health';
/** A bridge's `pairUrl` is the app's address followed by this and the pairing code. */
export const PAIR_FRAGMENT = '#pair=';
/** Followed by `machineId/sessionId` for a turn that ended, or `machineId/sessionId/requestId` for a request. */
export const OPEN_FRAGMENT = '#open=';
/** The close code after too many attempts from one address. Nothing was spent: try again in a minute. */
export const CLOSE_RATE_LIMITED = 4029;
