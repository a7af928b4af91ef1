import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Icon, type IconName } from './icon.tsx';

interface ScreenProps {
  title: string;
  /** Beside the title. */
  tools?: ComponentChildren;
  children: ComponentChildren;
}

export function Screen({ title, tools, children }: ScreenProps): VNode {
  return (
    <div class="scroller screen">
      <div class="column">
        <div class="screen-title">
          <Title>{title}</Title>
          {tools}
        </div>
        {children}
      </div>
    </div>
  );
}

/** Takes the focus as its screen opens, so that the keys scroll that screen and a screen reader names it. */
export function Title({ children }: { children: string }): VNode {
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => {
    if (!document.activeElement?.matches('[data-stop], textarea')) heading.current?.focus();
  }, []);
  return (
    <h1 ref={heading} tabIndex={-1}>
      {children}
    </h1>
  );
}

export function Empty({
  icon,
  title,
  children,
}: {
  icon: IconName;
  title: string;
  children?: ComponentChildren;
}): VNode {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      {children}
    </div>
  );
}
