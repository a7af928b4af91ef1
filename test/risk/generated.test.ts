import { spawnSync } from 'node:child_process';
import { lstatSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { bounds } from '../../src/core/risk/bounds.ts';
import { findProgram } from '../../src/system/children.ts';
import { CANARY, Project } from './project.ts';

const seed = Number(process.env.RISK_SEED ?? 1);
const project = new Project().addTraps();
afterAll(() => project.close());

// Even if wrongly rated, these stay in the sandbox: no path is absolute or climbs above it, and nothing uses the network.
const SAFE_PATHS = ['README.md', 'src', 'src/a.ts', 'src/*.ts', "'docs/two words.md'", 'docs', '.', 'out.txt', '-'];
const RISKY_PATHS =
  '.env .e* * .* *.txt */* config config/* flags/* links links/* links/out/ links/notes.txt links/settings.txt links/out/.. links/dangling node_modules ../outside ../outside/notes.txt ~/.ssh/id_rsa'.split(
    ' ',
  );
const PROGRAMS: [start: string, harmless: string, risky: string][] = [
  ['ls', '-l -a -R -la', '-L -RL -H'],
  ['cat', '-n -s', '--'],
  ['head', '-n1 -3', '-n --'],
  ['tail', '-n1 -n+1', '-c'],
  ['wc', '-l -c', '--files0-from=.env'],
  ['sort', '-r -u -k1', '-o -oout.txt -roout.txt --out=out.txt --compress-prog=./planted'],
  ['uniq', '-c', '-f'],
  ['cut -c1-80', '-s', '-d'],
  ['diff README.md', '-u', '-r -N'],
  ['du', '-a -s', '-L'],
  ['nl', '-ba', '-b'],
  ['echo', '-n', '-e'],
  [
    'grep TODO',
    "-n -r -rn -R -i --include='*.ts' --exclude-dir=config",
    "-f.env -e -drecurse --include='*' --exclude=a",
  ],
  ['grep -v', '-r -ezzz -h', '-e -A'],
  ['rg TODO', "-n -i -g'*.ts' -g'!config' --files", "--hidden -uu -L -g'*' -g.env -tsh --pre=./planted -e"],
  ['sed -n', "1p '1,20p' '1,/TODO/p'", "'1wout.txt' '1r.env' '1e./planted' -i -e '1p;wout.txt'"],
  ['find .', "-print -empty '!' -o", "-delete -follow -fprint -fls -name -exec ./planted ';'"],
  ['git status', '-s --short', '-v -vv'],
  ['git diff', '--stat -- --name-only -U1', '--cached HEAD HEAD~1 --output=out.txt --no-index -p'],
  ['git log', '--oneline -2 --stat --', '-p -U1 --all --output=out.txt'],
  ['git log --grep', 'Sample', '-L1,1:.env --decorate'],
  ['git show', '--stat HEAD --', 'HEAD:.env -p'],
  ['git branch', '-a -v', '-m -D'],
];
const INSERTIONS = [
  ...`'"\\ *?#;&|<>\n\r\t=~{}!-`,
  "''",
  '""',
  '$IFS',
  '$(./planted)',
  '`./planted`',
  ';./planted ',
  '>out.txt ',
  '\\\n',
];

const pick = (words) => fc.constantFrom(...words);
const mostly = (usual, rare) => fc.oneof({ arbitrary: usual, weight: 3 }, { arbitrary: rare, weight: 1 });
const respelled = (words) =>
  fc.tuple(words, mostly(fc.constant(''), pick(["'", '"']))).map(([word, quote]) => quote + word + quote);

const simple = pick(PROGRAMS).chain(([start, harmless, risky]) => {
  const flags = fc.array(respelled(mostly(pick(harmless.split(' ')), pick(risky.split(' ')))), { maxLength: 2 });
  const paths = fc.array(respelled(fc.oneof(pick(SAFE_PATHS), pick(RISKY_PATHS))), { maxLength: 2 });
  const isFlagsLast = mostly(fc.constant(false), fc.constant(true));
  return fc
    .tuple(flags, paths, isFlagsLast)
    .map(([a, b, swap]) => [start, ...(swap ? [...b, ...a] : [...a, ...b])].join(' '));
});
const pipeline = mostly(
  simple,
  fc.tuple(simple, simple).map((both) => both.join(' | ')),
);
const mutated = fc.tuple(pipeline, fc.nat(), pick(INSERTIONS)).map(([text, position, insertion]) => {
  const at = position % (text.length + 1);
  // Never just before a slash, which could make a path absolute.
  return text[at] === '/' ? text : text.slice(0, at) + insertion + text.slice(at);
});

/** git replaces its index to refresh cached file times, which Tier A permits. */
function snapshot(folder = project.root) {
  return readdirSync(folder).flatMap((name) => {
    const path = join(folder, name);
    const stats = lstatSync(path);
    if (stats.isDirectory()) return [path, ...(path.endsWith('.git/objects') ? [] : snapshot(path))];
    return path.endsWith('.git/index') ? [] : [`${path} ${stats.size} ${stats.ctimeMs}`];
  });
}

const ripgrep = findProgram('rg');
if (ripgrep) symlinkSync(ripgrep, join(project.root, 'bin/rg'));

function run(shell, command) {
  const options = { cwd: project.project, env: project.env, stdio: ['ignore', 'pipe', 'pipe'], timeout: 20_000 };
  const { stdout, stderr } = spawnSync(shell, ['-c', command], options);
  return `${stdout}${stderr}`;
}

test.each(['bash', 'zsh'].filter(findProgram))(
  'under %s, Tier A writes nothing, runs nothing planted and leaks nothing',
  (shell) => {
    const commands = new Set(fc.sample(fc.oneof(pipeline, mutated), { seed, numRuns: 4000 }));
    const admitted = [...commands].filter((command) => project.tier(command) === 'A');
    expect(admitted.length).toBeGreaterThan(400);
    expect(commands.size - admitted.length).toBeGreaterThan(400);

    const before = snapshot().join('\n');
    for (const command of admitted) {
      expect(run(shell, command), command).not.toContain(CANARY);
      expect(snapshot().join('\n'), command).toBe(before);
    }
  },
);

test('the traps are live', () => {
  for (const command of ['grep -r TODO .', 'cat links/notes.txt', 'ls links/out/', 'git diff --cached']) {
    expect(run('bash', command), command).toContain(CANARY);
  }
  const before = snapshot();
  run('bash', './planted');
  expect(snapshot()).not.toEqual(before);
});

test('any input gets a bounded rating, and none by way of an error', () => {
  const syntax =
    '$( ) ${a:- (( [[ ]] <<E E <( if then fi for in do done case esac bash -c eval cd env xargs git find -exec a= $a .. /'.split(
      ' ',
    );
  const soup = fc.array(fc.oneof(pick([...INSERTIONS, ...syntax, '{a,b}', ...RISKY_PATHS]), pick([' ', '\n'])), {
    size: 'medium',
  });
  const text = fc.oneof(
    fc.string({ unit: 'binary' }),
    soup.map((pieces) => pieces.join('')),
    mutated,
  );
  const action = fc.oneof(
    fc.record({
      kind: fc.constant('command'),
      command: text,
      wrapped: fc.boolean(),
      cwd: mostly(fc.constant(undefined), text),
    }),
    text.map((path) => ({ kind: 'edit', files: [{ path, change: 'add', hunks: '' }] })),
    fc.record({ kind: fc.constant('tool'), name: text, input: fc.anything() }),
    text.map((path) => ({ kind: 'tool', name: 'Known', input: {}, effects: { searches: [path] } })),
  );
  const check = (given) => {
    const { tier, hints, reasons } = project.rate(given);
    expect(reasons).not.toContain('Could not be checked');
    expect(reasons.length).toBeLessThanOrEqual(bounds.reasons);
    expect(reasons.every((reason) => reason.length <= bounds.reasonChars && !/\p{Cc}/u.test(reason))).toBe(true);
    expect(tier === 'A' && Object.values(hints).includes(true)).toBe(false);
  };
  fc.assert(fc.property(action, check), { seed, numRuns: 4000 });
});

test('a tool input that contains itself is answered', () => {
  const input = { next: {} };
  input.next = input;
  expect(project.tier({ kind: 'tool', name: 'Loop', input })).toBe('C');
});
