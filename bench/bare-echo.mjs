// The baseline for the link: a WebSocket client, in a process of its own, that sends back what it gets.
import { WebSocket } from 'ws';

const socket = new WebSocket(process.argv[2], { perMessageDeflate: false });
socket.on('message', (data) => socket.send(data, { binary: false }));
