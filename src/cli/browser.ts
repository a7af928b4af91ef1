import { spawn } from 'node:child_process';

/** Opens an address in the person's browser, if they sit at a screen that has one. */
export function openInBrowser(url: string): void {
  const { DISPLAY, WAYLAND_DISPLAY, SSH_CONNECTION } = process.env;
  const mac = process.platform === 'darwin';
  if (SSH_CONNECTION || !(mac || DISPLAY || WAYLAND_DISPLAY)) return;
  spawn(mac ? 'open' : 'xdg-open', [url], { detached: true, stdio: 'ignore' })
    // The link is printed as well.
    .on('error', () => {})
    .unref();
}
