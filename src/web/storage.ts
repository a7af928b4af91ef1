// A browser may refuse storage, or run out of it. The page then works, and forgets.

export function recall(key: string): string | undefined {
  try {
    return localStorage.getItem(`flybridge.${key}`) ?? undefined;
  } catch {
    return undefined;
  }
}

export function forgetAll(): void {
  try {
    localStorage.clear();
    indexedDB.deleteDatabase('flybridge');
  } catch {
    // Nothing was kept.
  }
}

export function remember(key: string, value: string | undefined): void {
  try {
    if (value === undefined) localStorage.removeItem(`flybridge.${key}`);
    else localStorage.setItem(`flybridge.${key}`, value);
  } catch {
    // Nothing is kept.
  }
}
