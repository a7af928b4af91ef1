import { expect, test } from 'vitest';
import { Courier } from './courier.ts';

const courier = new Courier({ publicKey: '', privateKey: '' }, 'https://gateway.example', ['http://10.0.0.5:8080']);
const check = (url) => () => courier.check(new URL(url));

test.for([
  'http://ntfy.example/topic',
  'file:///etc/hosts',
  'https://10.0.0.5/',
  'http://10.0.0.5:8081/',
  'https://169.254.0.1/',
  'https://0/',
  'https://[::1]/',
  'https://[fd00::1]/',
  'https://[64:ff9b::a00:5]/',
  'https://ntfy.example@192.168.1.1/',
])('%s is refused before any request is made', (url) => {
  expect(check(url)).toThrow();
});

test("a name, and exactly the operator's own origin, pass", () => {
  for (const url of ['https://ntfy.example/topic', 'http://10.0.0.5:8080/topic']) expect(check(url)).not.toThrow();
});
