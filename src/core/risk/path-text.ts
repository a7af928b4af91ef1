// Paths as text. Nothing here looks at the disk.

export function lastName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export function parentOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/')) || '/';
}

export function joined(folder: string, path: string): string {
  if (path.startsWith('/')) return path;
  return folder === '/' ? `/${path}` : `${folder}/${path}`;
}

export function isWithin(path: string, folder: string): boolean {
  return path === folder || folder === '/' || path.startsWith(`${folder}/`);
}

/** An absolute path without `.` and `..`, as a program that ignores links would see it. */
export function tidied(path: string): string {
  if (!/\/\.{0,2}(\/|$)/.test(path)) return path;
  const names: string[] = [];
  for (const name of path.split('/')) {
    if (name === '..') names.pop();
    else if (name !== '' && name !== '.') names.push(name);
  }
  return `/${names.join('/')}`;
}

/** The usual macOS volume takes names that differ in case or in Unicode form for one name. */
export function folded(path: string): string {
  return /[^ -~]/.test(path) ? path.normalize('NFKC').toUpperCase().toLowerCase() : path.toLowerCase();
}

export function withHome(path: string, home: string): string {
  return path === '~' || path.startsWith('~/') ? home + path.slice(1) : path;
}

/** From `/` down to the folder itself. */
export function foldersDownTo(folder: string): string[] {
  return folder === '/' ? ['/'] : [...foldersDownTo(parentOf(folder)), folder];
}
