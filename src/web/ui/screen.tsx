import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Icon, type IconName } from './icon.tsx';

interface ScreenProps {
  title: string;
  /** Beside the title. */
  tools?: ComponentChildren;
  /** The screen that it is reached from. */
  back?: string;
  children: ComponentChildren;
}

export function Screen({ title, tools, back, children }: ScreenProps): VNode {
  return (
    <div class="scroller screen">
      <div class="column">
        <div class="screen-title">
          {back && <BackLink href={back} label="Back" />}
          <Title>{title}</Title>
          {tools}
        </div>
        {children}
      </div>
    </div>
  );
}

export function BackLink({ href, label }: { href: string; label: string }): VNode {
  return (
    <a class="button quiet square back" href={href} aria-label={label}>
      <Icon name="back" />
    </a>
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
