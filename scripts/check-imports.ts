// Holds the source to the table in docs/architecture.md.
import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, join, relative } from 'node:path';

const FOUNDATION = ['protocol', 'core', 'system'];
const DOORS = ['bus', 'desk', 'link'];

const MAY_IMPORT: Record<string, string[]> = {
  protocol: [],
  core: ['protocol'],
  system: ['protocol', 'core'],
  agents: FOUNDATION,
  ...Object.fromEntries(DOORS.map((door) => [door, FOUNDATION])),
  daemon: [...FOUNDATION, ...DOORS, 'agents'],
  gateway: ['protocol', 'system'],
  web: ['protocol'],
  cli: [...FOUNDATION, 'daemon', 'agents', 'link', 'gateway'],
};
const WITHOUT_NODE = ['protocol', 'core', 'web'];

/** Each host under agents/ is a part of its own. */
function partOf(path: string): { folder: string; part: string } {
  const [folder = '', host] = relative('src', path).split('/');
  return { folder, part: folder === 'agents' ? `agents/${host}` : folder };
}

function faultsIn(path: string): string[] {
  const from = partOf(path);
  const allowed = MAY_IMPORT[from.folder];
  if (!allowed) return [`${path}: src/${from.folder} is not in the table`];
  const imports = readFileSync(path, 'utf8').matchAll(/(?:\bfrom |\bimport |\bimport\(|getBuiltinModule\()'([^']+)'/g);
  return [...imports].flatMap(([, name = '']) => {
    if (isBuiltin(name))
      return WITHOUT_NODE.includes(from.folder) ? [`${path}: ${from.folder} may not use ${name}`] : [];
    if (!name.startsWith('.') || name.endsWith('/package.json')) return [];
    const to = partOf(join(dirname(path), name));
    return to.part === from.part || allowed.includes(to.folder)
      ? []
      : [`${path}: ${from.part} may not import ${to.part}`];
  });
}

const sources = readdirSync('src', { recursive: true, encoding: 'utf8' }).filter((name) =>
  /(?<!\.test)\.tsx?$/.test(name),
);
const faults = sources.flatMap((name) => faultsIn(join('src', name)));
console.log(faults.join('\n') || `The imports of ${sources.length} files follow the table.`);
process.exitCode = faults.length > 0 ? 1 : 0;
