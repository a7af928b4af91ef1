import type { ComponentChildren, VNode } from 'preact';
import type { Status } from '../../protocol/views.ts';
import { Icon } from './icon.tsx';

export type Look = Status | 'unknown' | 'offline';

export function State({ look, label, children }: { look: Look; label: string; children?: ComponentChildren }): VNode {
  return (
    <span class={`status ${look}`}>
      <Icon name={look} />
      <span>{label}</span>
      {children}
    </span>
  );
}
