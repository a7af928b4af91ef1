import type { ComponentChildren, VNode } from 'preact';
import { Button } from '../ui/button.tsx';
import { Icon, type IconName } from '../ui/icon.tsx';

interface BannerProps {
  icon: IconName;
  /** Without one, it only informs. */
  alarm?: 'warning' | 'danger';
  children: ComponentChildren;
  retry?(): void;
}

export function Banner({ icon, alarm, children, retry }: BannerProps): VNode {
  return (
    <div class={`banner ${alarm ?? ''}`} role={alarm && 'alert'}>
      <Icon name={icon} />
      <p>{children}</p>
      {retry && <Button onClick={retry}>Try now</Button>}
    </div>
  );
}
