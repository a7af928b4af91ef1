import type { Readable } from 'node:stream';

interface LineReader {
  /** In characters. Read for each line, so it may change as the conversation goes on. */
  limit: number;
  onLine(line: string): void;
  /** Nothing more is read after this. */
  onOverflow(): void;
}

/** Splits a stream into lines, skipping blank ones. Time is linear and memory is bounded by the limit. */
export function readLines(stream: Readable, reader: LineReader): void {
  let partial = '';
  const overflow = (): void => {
    partial = '';
    stream.off('data', onData);
    reader.onOverflow();
  };
  const onData = (chunk: string): void => {
    let start = 0;
    for (let end = chunk.indexOf('\n'); end >= 0 && !stream.destroyed; end = chunk.indexOf('\n', start)) {
      const line = partial + chunk.slice(start, end);
      partial = '';
      start = end + 1;
      if (line.length > reader.limit) {
        overflow();
        return;
      }
      if (line.trim() !== '') reader.onLine(line);
    }
    partial += chunk.slice(start);
    if (partial.length > reader.limit) overflow();
  };
  stream.setEncoding('utf8');
  stream.on('data', onData);
  stream.on('end', () => {
    if (partial.trim() !== '') reader.onLine(partial);
  });
}
