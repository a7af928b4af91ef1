import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useReducer, useRef, useState } from 'preact/hooks';
import { Button } from '../ui/button.tsx';
import { type Entry, soughtKey } from './entries.ts';
import { Slot } from './slot.tsx';

/** Long enough to read the outcome, and to outlast a double tap. */
const LINGER_MS = 1200;
const PAGE = 20;

interface Row extends Entry {
  goneAt?: number;
}

/** The entries, with each that has gone left in its old place. */
function keepPlaces(earlier: Row[], entries: Entry[]): Row[] {
  const live = new Set(entries.map(({ key }) => key));
  const goneAfter = new Map<string | undefined, Row[]>();
  let anchor: string | undefined;
  for (const row of earlier) {
    if (live.has(row.key)) anchor = row.key;
    else goneAfter.set(anchor, [...(goneAfter.get(anchor) ?? []), { goneAt: Date.now(), ...row }]);
  }
  return [
    ...(goneAfter.get(undefined) ?? []),
    ...entries.flatMap((entry) => [entry, ...(goneAfter.get(entry.key) ?? [])]),
  ];
}

/** A list of cards that does not close up while a pointer or the keyboard is aimed at it. */
export function EntryList({ entries, empty }: { entries: Entry[]; empty?: ComponentChildren }): VNode {
  const list = useRef<HTMLDivElement>(null);
  const drawn = useRef<Row[]>([]);
  const pointerIsOver = useRef(false);
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  const [wanted, setWanted] = useState(PAGE);

  const all = keepPlaces(drawn.current, entries);
  const sought = all.findIndex(({ key }) => key === soughtKey.value) + 1;
  if (sought > wanted) setWanted(sought);
  const rows = all.slice(0, wanted);
  drawn.current = rows;

  const closeUp = (): void => {
    const aimedAt = pointerIsOver.current || list.current?.querySelector('.placeholder:focus-visible');
    if (aimedAt && drawn.current.some(({ goneAt }) => !goneAt)) return;
    const kept = drawn.current.filter(({ goneAt }) => !goneAt || Date.now() - goneAt < LINGER_MS);
    if (kept.length === drawn.current.length) return;
    drawn.current = kept;
    redraw();
  };
  const departures = rows.flatMap(({ goneAt }) => goneAt ?? []);
  useEffect(() => {
    const timers = departures.map((at) => setTimeout(closeUp, at + LINGER_MS + 20 - Date.now()));
    return () => timers.forEach(clearTimeout);
  }, [departures.join()]);

  return (
    <>
      <div
        ref={list}
        class="entries"
        onPointerOver={({ pointerType }) => {
          pointerIsOver.current = pointerType !== 'touch';
        }}
        onPointerLeave={() => {
          pointerIsOver.current = false;
          closeUp();
        }}
        onFocusOut={() => setTimeout(closeUp)}
      >
        {rows.map(({ key, machine, session, request, goneAt }) => (
          <Slot key={key} entryKey={key} machine={machine} session={session} request={request} gone={!!goneAt} />
        ))}
        {all.length > wanted && (
          <Button onClick={() => setWanted(wanted + PAGE)}>Show more ({all.length - wanted} left)</Button>
        )}
      </div>
      {rows.length === 0 && empty}
    </>
  );
}
