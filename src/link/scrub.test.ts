import { expect, test } from 'vitest';
import { Scrubber } from './scrub.ts';

const scrubber = new Scrubber(['/Users/pat']);
const scrub = (text) => scrubber.whole(text, '/Users/pat/my app');

test.each([
  ['cat "/Users/pat/my app/a.ts" /Users/pat/my\\ app/b.ts', 'cat "./a.ts" ./b.ts'],
  ['/Users/pat/notes /Users/patrick/notes /etc/hosts', '~/notes …/notes …/hosts'],
  ['file:///Users/pat/a -I/usr/include/b "\\n/opt/c/d"', 'file:~/a -I…/b "\\n…/d"'],
  ['See **/Users/pat/a**, _/Users/pat/b_ and **/opt/c/d**', 'See **~/a**, _~/b_ and **…/d**'],
  ['cd $\u007bDIR:-/opt/a/b}', 'cd $\u007bDIR:-…/b}'],
  ['Reading.../Users/pat/a \u001b[1m/Users/pat/b', 'Reading...~/a \u001b[1m~/b'],
  ['PATH=/tmp/planted:/usr/bin make', 'PATH=…/planted:…/bin make'],
  ['docker run -v /etc:/mnt/data --mount=src=/opt/a,dst=/srv/b', 'docker run -v …/etc:…/data --mount=src=…/a,dst=…/b'],
])('paths: %j', (text, wanted) => expect(scrub(text)).toBe(wanted));

test.each([
  ['GITHUB_TOKEN=abc123 npm publish', 'GITHUB_TOKEN=••• npm publish'],
  ['{"apiKey": "abc123"} --password hunter22', '{"apiKey": "•••"} --password •••'],
  ['psql postgres://me:hunter2@db/app', 'psql postgres://me:•••@db/app'],
  ['curl -u me:hunter2 -H "Authorization: Bearer abcdefgh"', 'curl -u me:••• -H "Authorization: Bearer •••"'],
  [`AKIA${'A'.repeat(16)} sk-${'a'.repeat(20)}`, '••• •••'],
  [`-----BEGIN EC PRIVATE KEY-----\n${'A'.repeat(64)}\nAA==\n-----END`, '-----BEGIN EC PRIVATE KEY-----•••\n-----END'],
  ['TOKEN=abc;rm x', 'TOKEN=•••;rm x'],
  ['TOKEN=abc$(rm x)', 'TOKEN=•••$(rm x)'],
])('secrets: %j', (text, wanted) => expect(scrub(text)).toBe(wanted));

test.each([
  "sed '/x/d' src/token.ts; curl https://example.com/home/a",
  'ls **/bin/*.js a/usr/b ./etc/c',
  'curl http://dev@other.example/a http://media:8080/b',
  'curl https://other.example:443#@trusted.example https://other.example:443?@trusted.example',
])('hides nothing of %j', (text) => expect(scrub(text)).toBe(text));

test('prose is whole characters, masked before it is cut', () => {
  expect(scrubber.prose(`Use ghp_${'a'.repeat(36)} now`, 20)).toBe('Use ••• now');
  expect(scrubber.prose('a\ud800 😀😀😀', 6)).toBe('a 😀…');
});
