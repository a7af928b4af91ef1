import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

interface LongListProps<Item> {
  items: readonly Item[];
  /** How many are drawn together. */
  batch: number;
  /** A guess in pixels, which holds the place of a row that is not drawn yet. */
  rowHeight: number;
  draw(item: Item): ComponentChildren;
}

/** Draws its first rows at once, and the others only while they are near the screen. */
export function LongList<Item>(props: LongListProps<Item>): VNode {
  const { items, batch } = props;
  const starts = Array.from({ length: Math.ceil(items.length / batch) }, (_, index) => index * batch);
  return (
    <>
      {starts.map((start) => (
        <Batch key={start} {...props} start={start} />
      ))}
    </>
  );
}

function Batch<Item>({ items, batch, rowHeight, draw, start }: LongListProps<Item> & { start: number }): VNode {
  const element = useRef<HTMLDivElement>(null);
  /** Set while its rows are not drawn: the height that each of them stands for. */
  const [standIn, setStandIn] = useState(start === 0 ? undefined : rowHeight);
  const count = Math.min(batch, items.length - start);
  useLayoutEffect(() => {
    const box = element.current;
    if (start === 0 || !box) return undefined;
    const onCrossing = (crossings: IntersectionObserverEntry[]): void => {
      if (crossings.at(-1)?.isIntersecting) setStandIn(undefined);
      else if (!box.contains(document.activeElement)) setStandIn(box.getBoundingClientRect().height / count);
    };
    const observer = new IntersectionObserver(onCrossing, { root: box.closest('.scroller'), rootMargin: '600px' });
    observer.observe(box);
    return () => observer.disconnect();
  }, [start, count]);
  return (
    <div ref={element} style={standIn === undefined ? undefined : { height: `${count * standIn}px` }}>
      {standIn === undefined && items.slice(start, start + batch).map(draw)}
    </div>
  );
}
