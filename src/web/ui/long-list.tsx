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

/** Draws its first rows at once, and the others as they are scrolled near. */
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
  const [drawn, setDrawn] = useState(start === 0);
  useLayoutEffect(() => {
    if (drawn || !element.current) return undefined;
    const observer = new IntersectionObserver((seen) => seen.some((each) => each.isIntersecting) && setDrawn(true), {
      root: element.current.closest('.scroller'),
      rootMargin: '600px',
    });
    observer.observe(element.current);
    return () => observer.disconnect();
  }, [drawn]);
  if (drawn) return <div>{items.slice(start, start + batch).map(draw)}</div>;
  return <div ref={element} style={{ height: `${Math.min(batch, items.length - start) * rowHeight}px` }} />;
}
