// How the page gets into the desk. After `signed_in`, the WebSocket carries the app protocol.

export const DESK_SOCKET_PATH = '/app';
/** The sign-in link is the page's address followed by this and a code that works once. */
export const SIGN_IN_FRAGMENT = '#sign-in=';
/** The close code for a secret that is wrong, spent or expired. */
export const CLOSE_SIGNED_OUT = 4001;

/** The page's first message. Either secret is enough, so a page that is signed in survives a spent link. */
export interface SignIn {
  type: 'sign_in';
  code?: string;
  token?: string;
}

export interface SignedIn {
  type: 'signed_in';
  token: string;
}
