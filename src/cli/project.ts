import { resolve } from 'node:path';
import { projectSummary } from '../protocol/project-summary.ts';
import { plain } from '../protocol/text.ts';
import type { ProjectView } from '../protocol/views.ts';
import { makeHome, userHome } from '../system/home.ts';
import { systemPaths } from '../system/paths.ts';
import { type Connection, connectIfRunning } from './client.ts';
import { print } from './output.ts';
import { table } from './table.ts';

interface Registry {
  list(): ProjectView[];
  add(folder: string): Promise<ProjectView | undefined> | ProjectView;
  remove(id: string): unknown;
}

function throughDaemon(daemon: Connection): Registry {
  let { projects } = daemon.mirror.machine;
  daemon.onChange = ({ machine }) => {
    projects = machine.projects;
  };
  const run = async (command: Parameters<Connection['app']['command']>[0]): Promise<string | undefined> => {
    const { status, message, projectId } = await daemon.app.command(command);
    if (status !== 'done') throw new Error(message);
    return projectId;
  };
  return {
    list: () => projects,
    add: (folder) => run({ type: 'add_project', folder }).then((id) => projects.find((project) => project.id === id)),
    remove: (projectId) => run({ type: 'remove_project', projectId }),
  };
}

async function inDatabase(): Promise<Registry> {
  const [{ Projects }, { SqliteStore }] = await Promise.all([
    import('../core/projects.ts'),
    import('../system/store.ts'),
  ]);
  const home = userHome();
  makeHome(home);
  return new Projects({ paths: systemPaths, store: new SqliteStore(home.database) });
}

async function withRegistry(use: (registry: Registry) => Promise<void> | void): Promise<void> {
  const daemon = await connectIfRunning();
  try {
    await use(daemon ? throughDaemon(daemon) : await inDatabase());
  } finally {
    daemon?.close();
  }
}

const document = (project: ProjectView): object => ({ ...projectSummary(project), root: project.root });

export function add(folder = '.'): Promise<void> {
  return withRegistry(async (registry) => {
    const project = await registry.add(resolve(folder));
    if (!project) throw new Error('It was removed again at once.');
    print(document(project), () =>
      plain(`A paired gateway can now see and start sessions in ${project.root} and its git worktrees.`),
    );
  });
}

export function list(): Promise<void> {
  return withRegistry((registry) => {
    const projects = registry.list();
    const rows = projects.map(({ id, name, root = '' }) => [id.slice(0, 'proj_'.length + 8), name, root]);
    print({ projects: projects.map(document) }, () =>
      rows.length > 0
        ? table(['PROJECT', 'NAME', 'FOLDER'], rows)
        : 'No project is registered. Add this folder with: flybridge project add',
    );
  });
}

export function remove(which = '.'): Promise<void> {
  return withRegistry(async (registry) => {
    const folders = [resolve(which), systemPaths.placesOf(resolve(which))[0]];
    const tests: ((project: ProjectView) => boolean)[] = [
      ({ root }) => folders.includes(root),
      ({ name }) => name === which,
      ({ id }) => which.replace(/^proj_/, '') !== '' && id.startsWith(`proj_${which.replace(/^proj_/, '')}`),
    ];
    const [project, another] = tests.map((test) => registry.list().filter(test)).find(({ length }) => length > 0) ?? [];
    if (!project || another)
      throw new Error(`"${which}" names ${another ? 'several projects' : 'no project'}. See flybridge project list.`);
    await registry.remove(project.id);
    print(document(project), () => plain(`A gateway can no longer reach ${project.root}. No file was touched.`));
  });
}
