import type { ComponentChildren, VNode } from 'preact';
import { visible } from '../../protocol/text.ts';

const SPELLED_OUT = /((?:⟨U\+[0-9A-F]{4,6}⟩){1,64})/;

/** Marks the characters that `visible` has spelled out. */
export function marked(text: string): ComponentChildren {
  return text.split(SPELLED_OUT).map((piece, index) =>
    index % 2 === 0 ? (
      piece
    ) : (
      <mark key={index} title="A character that would not show">
        {piece}
      </mark>
    ),
  );
}

/** Text that a person is asked to approve: every character of it shows. */
export function Exact({ text }: { text: string }): VNode {
  return <>{marked(visible(text))}</>;
}
