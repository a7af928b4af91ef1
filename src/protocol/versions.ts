/** As the device protocol compares them: part by part, with whatever is not a number counting as 0. Not semver. */
export function isOlder(version: string, than: string): boolean {
  const [a = [], b = []] = [version, than].map((each) =>
    each.split(/[.-]/).map((part) => (/^\d+$/.test(part) ? Number(part) : 0)),
  );
  for (let at = 0; at < Math.max(a.length, b.length); at++) {
    const difference = (a[at] ?? 0) - (b[at] ?? 0);
    if (difference !== 0) return difference < 0;
  }
  return false;
}
