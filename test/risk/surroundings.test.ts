// The same words are safe in one place and not in another.
import { chmodSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { hintsOf, Project } from './project.ts';

let project: Project;
beforeEach(() => {
  project = new Project();
});
afterEach(() => project.close());

const tiers = (...actions) => actions.map((action) => project.tier(action)).join('');

describe('git', () => {
  test.each([
    '[core]\nfsmonitor = ./planted',
    '[CORE]\n\tFSMonitor=./planted',
    '[core] fsmonitor = ./planted',
    '[user]\nname = a\\\n[user]\n',
    '[core]\npager = ./planted',
    '[core]\nworktree = ..',
    '[core]\nbare = true',
    '[diff "a"]\ntextconv = ./planted',
    '[filter "a"]\nclean = ./planted',
    '[include]\npath = ../more',
    '[log]\nshowSignature = true',
    '[remote "origin"]\npromisor = true',
  ])('is not Tier A with %j in its config', (text) => {
    project.write('.git/config', `${project.read('.git/config')}${text}\n`);
    expect(tiers('git status', 'git diff', 'git log', 'ls')).toBe('BBBA');
  });

  test('is Tier A with remotes and commit hooks, but not with a hook that reading runs', () => {
    project.git('remote', 'add', 'origin', 'git@example.invalid:a/b.git');
    project.git('config', 'core.hooksPath', '.husky/_');
    project.plant('.husky/_/pre-commit');
    expect(tiers('git status')).toBe('A');
    project.plant('.husky/_/post-index-change');
    expect(tiers('git status')).toBe('B');
  });

  test('is not Tier A in a nested repository, or over a submodule', () => {
    project.git('init', '-q', '--bare', 'bare');
    expect(tiers({ kind: 'command', command: 'git log', cwd: 'bare' })).toBe('B');
    project.git('update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},sub`);
    expect(tiers('git status', 'git log')).toBe('BA');
  });

  test('is Tier A in a linked worktree, but not where .git borrows another repository', () => {
    project.git('worktree', 'add', '-q', '.claude/worktrees/one');
    const at = (path) => ({ root: join(project.project, path), cwd: join(project.project, path) });
    expect(project.tier('git diff', at('.claude/worktrees/one'))).toBe('A');
    project.write('../other/.git', `gitdir: ${project.project}/.git\n`);
    expect(project.tier('git log', at('../other'))).toBe('B');
  });

  test.each(['--index-version=4', '--split-index'])('is not Tier A after update-index %s', (flag) => {
    project.git('update-index', flag);
    expect(tiers('git diff')).toBe('B');
  });

  test('does not print a tracked secret', () => {
    project.write('.env', 'A=1\n');
    project.write('HEAD^!', '');
    project.commit('.env');
    expect(tiers('git diff', "git show 'HEAD^!'", 'git diff --stat', 'git diff src/a.ts')).toBe('BBAA');
  });

  test('a config file is a secret once it holds a credential', () => {
    project.write('.npmrc', 'fund=false\n');
    expect(tiers('cat .npmrc', 'cat .git/config')).toBe('AA');
    project.write('.npmrc', '//a.invalid/:_authToken=x\n');
    project.git('remote', 'add', 'origin', 'https://user:x@example.invalid/a');
    expect(tiers('cat .npmrc', 'cat .git/config')).toBe('CC');
  });
});

describe('searches', () => {
  beforeEach(() => {
    project.write('.env', 'A=1\n');
    project.write('node_modules/lib/test.key', 'a\n');
  });

  test('are Tier A where they are certain to miss the secrets', () => {
    const grep = ['grep -rn a src', "grep -rn a . --include='*.ts'"];
    expect(tiers('rg a', "rg a -g '*.ts'", 'rg --files --hidden', ...grep)).toBe('AAAAA');
    const ripgrep = ['rg a --hidden', "rg a -g '*'", 'rg a -t sh', 'rg a node_modules', 'rg -uu a'];
    expect(tiers('grep -rn a .', ...ripgrep)).toBe('BBBBBB');
  });

  test.each(['.ignore', '.rgignore', '.gitignore', '.git/info/exclude', '../.ignore'])(
    'are not where %s brings a secret back',
    (file) => {
      project.write(file, 'node_modules\n!.en?\n');
      expect(project.rate('rg a').reasons).toEqual(['The search could read .env']);
    },
  );

  test('are not where ripgrep has a config file', () => {
    expect(project.tier('rg a src', { env: { RIPGREP_CONFIG_PATH: '/a' } })).toBe('B');
  });
});

describe('PATH', () => {
  const tierWith = (folder) => project.tier('ls', { env: { PATH: `${folder}:${project.env.PATH}` } });

  test('may not supply another program of that name', () => {
    project.plant('bin/ls');
    project.plant('../bin/ls');
    mkdirSync(join(project.home, 'links'));
    symlinkSync('/bin/rm', join(project.home, 'links/ls'));
    const folders = [`${project.project}/bin`, `${project.home}/bin`, `${project.home}/links`];
    expect(folders.map(tierWith).join('')).toBe('BBB');
  });

  test('may not begin with a relative folder, or one that anyone can write to', () => {
    const shared = join(project.home, 'outside');
    expect(['.', '', shared].map(tierWith).join('')).toBe('BBA');
    chmodSync(shared, 0o777);
    expect(tierWith(shared)).toBe('B');
  });
});

describe('a command', () => {
  const wrapped = (command, more = {}) => ({ kind: 'command', command, wrapped: true, ...more });

  test("is rated inside its host's wrapper, and no other", () => {
    const reads = ["/bin/bash -lc 'ls -la'", String.raw`bash -c "grep -n \"a\" 'README.md'"`, 'ls'];
    expect(tiers(...reads.map((command) => wrapped(command)))).toBe('AAA');
    project.plant('bash');
    const others = ['./bash -lc ls', 'bash -lc "bash -c ls"', 'bash -ic ls', 'bash -c ls x', 'bash -c ls | sh'];
    expect(tiers(...others.map((command) => wrapped(command)))).toBe('BBBBB');
    expect(tiers(wrapped("/bin/zsh -lc 'git push'"))).toBe('C');
    expect(hintsOf(project.rate(wrapped("/bin/bash -lc 'touch x'")))).toEqual([]);
  });

  test('that leaves the sandbox is Tier B', () => {
    const rating = project.rate(wrapped('bash -lc ls', { leavesSandbox: true }));
    expect(rating).toMatchObject({ tier: 'B', reasons: ['Runs outside the sandbox'] });
  });

  test('is rated from its own folder', () => {
    const from = (cwd, command) => ({ kind: 'command', command, cwd });
    expect(tiers(from('src', 'cat ../README.md'), from('..', 'ls'), from('..', 'touch x'))).toBe('ABC');
  });

  test('is never Tier A without a project', () => {
    for (const root of [undefined, project.home, '/']) {
      expect(project.tier('pwd', { root })).toBe('B');
      expect(project.tier('touch ~/.zshrc', { root })).toBe('C');
    }
    expect(project.tier('touch x', { root: undefined, cwd: undefined })).toBe('B');
    expect(project.tier('pwd', { paths: { home: project.home } })).toBe('B');
  });

  test('may not touch settings that the environment has moved', () => {
    expect(project.tier('cat ../outside/x', { env: { CODEX_HOME: join(project.home, 'outside') } })).toBe('C');
  });
});

describe('other actions', () => {
  const edit = (path, movedTo?) => ({ kind: 'edit', files: [{ path, movedTo, change: 'update', hunks: '' }] });
  const tool = (name, input, effects?) => ({ kind: 'tool', name, input, effects });
  const known = (effects) => tool('Known', {}, effects);

  test('an edit is Tier B in the project, and Tier C outside it or on a guarded file', () => {
    project.addTraps();
    const inside = ['src/token.ts', 'new/deep/file.ts', '.env.example', `${project.project}/CLAUDE.md`];
    expect(tiers(...inside.map((path) => edit(path)))).toBe('BBBB');
    const outside = [
      '../x',
      '~/x',
      'new/../../x',
      'links/out/new/x',
      'links/out/../x',
      'links/dangling',
      '../project2/x',
    ];
    const guarded = ['.env', 'links/settings.txt', '.claude/settings.json', '.claude/agents/a.md', '.mcp.json'];
    for (const path of [...outside, ...guarded]) expect(tiers(edit(path), edit('src/a.ts', path)), path).toBe('CC');
  });

  test('a known tool is rated by its effects', () => {
    project.addTraps();
    expect(tiers(known({ reads: ['README.md'] }), known({ searches: ['src'] }))).toBe('AA');
    const doubted = [{}, { searches: ['.'] }, { reads: ['links/notes.txt'] }, { writes: ['x'] }, { network: true }];
    expect(tiers(...doubted.map(known))).toBe('BBBBB');
    expect(tiers(known({ reads: ['.env'] }), known({ writes: ['../x'] }))).toBe('CC');
  });

  test('an unknown tool is never Tier A, and its input can make it Tier C', () => {
    expect(
      tiers(tool('Read', { path: 'README.md' }), tool('mcp__wiki__create_page', { path: '/a', body: '.env' })),
    ).toBe('BB');
    const risky = [
      tool('mcp__fs__read', { list: [{ a: '~/.ssh/id_rsa' }] }),
      tool('mcp__fs__write_file', { path: '../x' }),
      tool('mcp__shell__run', { command: 'git push' }),
      tool('mcp__postgres__run', { sql: 'drop table a' }),
    ];
    expect(tiers(...risky)).toBe('CCCC');
  });

  test('a cut preview is Tier C, except for what is only read by a person', () => {
    const cut = (...actions) => actions.map((action) => project.tier(action, { cut: true })).join('');
    expect(cut('ls', edit('a'), known({ reads: ['README.md'] }))).toBe('CCC');
    expect(cut({ kind: 'question', questions: [] }, { kind: 'plan', plan: 'git push' }, { kind: 'unknown' })).toBe(
      'BBB',
    );
  });
});

test('flybridge explain rates a command in this folder, with no daemon', async () => {
  expect(await project.json('explain', 'git log | head')).toEqual(project.rate('git log | head'));
  expect((await project.json('explain', `echo ${'a'.repeat(2000)}`)).tier).toBe('C');
  const { stdout } = await project.flybridge(['explain', 'git push']);
  expect(stdout).toMatch(/^Tier C: .*\n {2}- Pushes to a git remote\nHints: networkAccess, gitPush\n$/);
  expect(project.has('../.microbridge')).toBe(false);
});
