import type { ComponentChildren, VNode } from 'preact';
import { Logo } from '../ui/icon.tsx';

/** A whole page that stands in for the app. */
export function Gate({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <main class="gate">
      <Logo />
      <h1>{title}</h1>
      {children}
    </main>
  );
}

export function Connecting(): VNode {
  return (
    <main class="gate late">
      <h1>Connecting…</h1>
    </main>
  );
}
