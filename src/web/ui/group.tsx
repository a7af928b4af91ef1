import type { ComponentChildren, VNode } from 'preact';
import { plain } from '../../protocol/text.ts';
import { Guarded } from './guarded.tsx';
import { Icon } from './icon.tsx';

interface GroupProps {
  title: string;
  /** Under the rows. */
  hint?: ComponentChildren;
  children: ComponentChildren;
}

/** Rows under a heading, as in a list of settings. */
export function Group({ title, hint, children }: GroupProps): VNode {
  return (
    <section class="group" aria-label={title}>
      <h2 class="label">{title}</h2>
      <div class="rows">{children}</div>
      {hint && <p class="hint">{hint}</p>}
    </section>
  );
}

interface RowProps {
  title: string;
  detail?: ComponentChildren;
  aside?: ComponentChildren;
  /** Makes the whole row a link. */
  href?: string;
  /** Its buttons. They are guarded, since the next row takes the place of one that goes. */
  children?(armed: boolean): VNode;
}

export function Row({ title, detail, aside, href, children }: RowProps): VNode {
  const Tag = href ? 'a' : 'div';
  return (
    <Tag class="row" href={href}>
      <div>
        <strong>{plain(title)}</strong>
        {detail && <div class="hint">{detail}</div>}
      </div>
      {aside}
      {children && <Guarded>{children}</Guarded>}
      {href && <Icon name="forward" />}
    </Tag>
  );
}
