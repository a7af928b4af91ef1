// Shows pushes and follows taps on them. It caches nothing, so the app is never older than its gateway.
import type { Notice } from '../../protocol/gateway.ts';

// TypeScript's library for workers cannot be loaded beside the one for pages.
interface Extendable {
  waitUntil(work: Promise<unknown>): void;
}
interface Events {
  install: Extendable;
  push: Extendable & { data: { json(): Notice } };
  notificationclick: Extendable & { notification: Notification };
}
declare const self: {
  registration: ServiceWorkerRegistration;
  clients: {
    matchAll(options: object): Promise<{ focus(): Promise<unknown>; postMessage(message: string): void }[]>;
    openWindow(url: string): Promise<unknown>;
  };
  skipWaiting(): Promise<void>;
  addEventListener<Name extends keyof Events>(name: Name, listener: (event: Events[Name]) => void): void;
};

async function show({ title, body, tag, url, receiptPath }: Notice): Promise<void> {
  // Only the fragment is kept, so that a tap can lead nowhere but into this app.
  const options = { body, tag, renotify: true, icon: '/icon-192.png', data: new URL(url).hash };
  await self.registration.showNotification(title, options);
  if (receiptPath) await fetch(receiptPath, { method: 'POST' }).catch(() => {});
}

async function open(fragment: string): Promise<void> {
  const [page] = await self.clients.matchAll({ type: 'window', includeUncontrolled: true });
  page?.postMessage(fragment);
  await (page ? page.focus() : self.clients.openWindow(`/${fragment}`));
}

self.addEventListener('install', (event) => event.waitUntil(self.skipWaiting()));
self.addEventListener('push', (event) => event.waitUntil(show(event.data.json())));
self.addEventListener('notificationclick', (event) => {
  event.notification.close();
  event.waitUntil(open(event.notification.data));
});
