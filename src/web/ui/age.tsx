import { useComputed } from '@preact/signals';
import type { VNode } from 'preact';
import { age } from '../../protocol/text.ts';
import { now } from '../environment.ts';

export function Age({ since }: { since: number }): VNode {
  return <Ticking key={since} since={since} />;
}

/** The text is a signal, so that the passing of time renders nothing. */
function Ticking({ since }: { since: number }): VNode {
  const text = useComputed(() => age(now.value - since));
  return <span class="age">{text}</span>;
}
