// A repository's own files can make `git status` run a program. These are checked; the owner's global ones are trusted.
import type { Listed } from '../../ports.ts';
import { foldersDownTo, isWithin, joined } from '../path-text.ts';
import type { Site } from '../site.ts';
import { doubt } from './doubt.ts';
import type { Standpoint } from './reach.ts';

/** Settings that make no reading command run a program, fetch, or look elsewhere. */
const HARMLESS_SETTINGS = [
  /^core\.(repositoryformatversion|filemode|logallrefupdates|ignorecase|precomposeunicode|symlinks)$/,
  /^core\.(autocrlf|eol|safecrlf|quotepath|editor|sshcommand|untrackedcache)$/,
  /^remote\.(url|pushurl|fetch|push|prune|tagopt|gh-resolved)$/,
  /^(branch|user|pull|push|fetch|rebase|commit|tag|init|color|advice|alias|gc|rerere|lfs|credential)\./,
  /^submodule\.(url|active)$|^merge\.(conflictstyle|ff)$|^gpg\.format$|^maintenance\.(auto|strategy)$/,
];
const HARMLESS_VALUES = new Map([
  ['core.bare', /^false$/],
  ['core.hookspath', /^[\w./-]+$/],
]);
const SECTION = /^\[([a-z]+)(?: "[^"\\]*")?\]$/i;
const SETTING = /^([a-z][a-z0-9-]*)[ \t]*(?:=[ \t]*([^\\]*))?$/i;
const VALID_HEAD = /^(ref: refs\/\S+|[0-9a-f]{40})\n?$/;

function pathIn(site: Site, file: string, from: string, prefix = ''): string | undefined {
  const text = site.text(file);
  return text?.startsWith(prefix)
    ? site.resolve(text.slice(prefix.length).replace(/[\r\n]+$/, ''), from).path
    : undefined;
}

/** A linked worktree has a git folder of its own, and shares the config of a common one. */
export function gitFolders(site: Site, root: string): { own: string; common: string } {
  const dotGit = joined(root, '.git');
  const own = pathIn(site, dotGit, root, 'gitdir: ') ?? dotGit;
  return { own, common: pathIn(site, `${own}/commondir`, own) ?? own };
}

/** Gives every folder that hooks may come from. */
function proveConfig({ site, root }: Standpoint, common: string): string[] {
  const hookFolders = [`${common}/hooks`];
  const unreadable = "The repository's config cannot be checked";
  let section = '';
  for (const line of (site.text(`${common}/config`) ?? doubt(unreadable)).split('\n').map((text) => text.trim())) {
    if (line === '' || /^[#;]/.test(line)) continue;
    const header = SECTION.exec(line)?.[1];
    if (header) {
      section = header;
      continue;
    }
    const [, name, value = ''] = SETTING.exec(line) ?? doubt(unreadable);
    const key = `${section}.${name}`.toLowerCase();
    const isHarmless = HARMLESS_VALUES.get(key)?.test(value) ?? HARMLESS_SETTINGS.some((keys) => keys.test(key));
    if (!isHarmless) doubt(`The repository's config sets ${key}`);
    if (key === 'core.hookspath') hookFolders.push(joined(root, value));
  }
  return hookFolders;
}

/** Proves that git would use the project's own repository and run nothing for it. Gives its git folder. */
export function proveRepository(standpoint: Standpoint): string {
  const { site, root, cwd } = standpoint;
  const has = (folder: string, name: string): boolean => site.entry(joined(folder, name)) !== undefined;
  for (const folder of foldersDownTo(cwd).filter((above) => isWithin(above, root))) {
    if (has(folder, 'HEAD') || (folder !== root && has(folder, '.git'))) doubt('Runs in a nested repository');
  }

  const { own, common } = gitFolders(site, root);
  const dotGit = joined(root, '.git');
  const isProjectsOwn = own === dotGit ? common === own : pathIn(site, `${own}/gitdir`, own) === dotGit;
  // git passes over a folder that lacks any of these, and goes on to the folders above.
  const isValid =
    site.entry(`${own}/HEAD`)?.kind === 'file' &&
    VALID_HEAD.test(site.text(`${own}/HEAD`) ?? '') &&
    [own, `${common}/objects`, `${common}/refs`].every((path) => site.entry(path)?.kind === 'folder');
  if (!isProjectsOwn || !isValid || has(common, 'objects/info/alternates')) doubt('Not an ordinary git repository');

  // `git status` and `git diff` refresh the index, which runs this one hook.
  if (proveConfig(standpoint, common).some((folder) => has(folder, 'post-index-change'))) {
    doubt('The repository has a hook that git would run');
  }
  return own;
}

/** Proves that comparing the working tree enters no submodule, which has a config of its own. Gives what is tracked. */
export function proveNoSubmodules({ site }: Standpoint, gitFolder: string): Listed[] {
  const tracked = site.disk.tracked(`${gitFolder}/index`) ?? doubt("The repository's index cannot be checked");
  if (tracked.some(({ kind }) => kind === 'folder')) doubt('The repository has submodules');
  return tracked;
}
