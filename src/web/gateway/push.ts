import { computed, effect, signal } from '@preact/signals';
import type { Subscription, Topics } from '../../protocol/gateway.ts';
import { isVisible } from '../environment.ts';
import { account, ask } from './client.ts';

export const canPush = 'serviceWorker' in navigator && 'PushManager' in globalThis;

/** This login's subscription, as the gateway has it. */
export const push = computed(() => account.value?.logins.find(({ id }) => id === account.value?.loginId)?.push);

/** The browser no longer has a subscription to go with the gateway's, or no longer lets it show anything. */
const isLost = signal(false);
export const pushIsDead = computed(() => push.value !== undefined && (push.value.gone || isLost.value));

interface TrustedTypes {
  createPolicy(name: string, rules: { createScriptURL(): string }): { createScriptURL(input: ''): string };
}

let registration: Promise<ServiceWorkerRegistration> | undefined;

function worker(): Promise<ServiceWorkerRegistration> {
  // The content security policy takes a script's address only from a policy, and this one can give no other.
  const rules = { createScriptURL: () => '/sw.js' };
  const trustedTypes: TrustedTypes | undefined = Reflect.get(globalThis, 'trustedTypes');
  registration ??= navigator.serviceWorker
    .register((trustedTypes?.createPolicy('service-worker', rules) ?? rules).createScriptURL(''))
    .then(() => navigator.serviceWorker.ready)
    .catch((error) => {
      registration = undefined;
      throw error;
    });
  return registration;
}

/** Tells the gateway this browser's subscription, which is made if there is none. */
export async function subscribe(topics: Topics): Promise<void> {
  const { pushManager } = await worker();
  const made = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: account.peek()?.pushKey });
  await ask({ type: 'set_push', subscription: made.toJSON() as Subscription, topics });
  isLost.value = false;
}

export async function unsubscribe(): Promise<void> {
  if (canPush) await (await (await worker()).pushManager.getSubscription())?.unsubscribe();
}

/** Call it straight from a tap: Safari asks for permission at no other time. */
export async function turnOnPush(topics: Topics): Promise<void> {
  if ((await Notification.requestPermission()) !== 'granted')
    throw new Error('Notifications are blocked for this app. Allow them in this device’s settings.');
  // The browser would hand back one that has ended.
  await unsubscribe();
  await subscribe(topics);
}

async function checkSubscription(): Promise<void> {
  const subscription = await (await worker()).pushManager.getSubscription();
  isLost.value = !subscription || Notification.permission !== 'granted';
}

async function clearNotifications(): Promise<void> {
  for (const notification of await (await worker()).getNotifications()) notification.close();
}

export function followPushes(): void {
  if (!canPush) return;
  navigator.serviceWorker.onmessage = ({ data }) => {
    if (data) location.hash = data;
  };
  effect(() => {
    if (!isVisible.value) return;
    // Back in the app, the inbox says what still waits. And a browser may drop a subscription without a word.
    void Promise.allSettled([clearNotifications(), checkSubscription()]);
  });
}
