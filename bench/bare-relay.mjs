// The baseline: the least that Node can do with the bus. It parses each status, keeps it, and passes it on.
import { createServer } from 'node:net';

const sessions = new Map();
const listeners = new Set();

createServer((socket) => {
  let partial = '';
  socket.setEncoding('utf8');
  socket.on('error', () => {});
  socket.on('close', () => listeners.delete(socket));
  socket.on('data', (chunk) => {
    const lines = (partial + chunk).split('\n');
    partial = lines.pop();
    let events = '';
    for (const line of lines) {
      const { type, session } = JSON.parse(line);
      if (type === 'subscribe') {
        listeners.add(socket);
        socket.write('{"type":"snapshot"}\n');
      } else if (type === 'status') {
        sessions.set(session.id, session);
        events += `${JSON.stringify({ type: 'event', event: { kind: 'session_upserted', session } })}\n`;
      }
    }
    if (events === '') return;
    const bytes = Buffer.from(events);
    for (const listener of listeners) listener.write(bytes);
  });
}).listen(process.argv[2], () => console.log('{}'));
