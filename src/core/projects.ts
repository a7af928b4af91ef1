import { limits } from '../protocol/limits.ts';
import type { ProjectView } from '../protocol/views.ts';
import type { Kept, Ports } from './ports.ts';
import { isWithin } from './risk/path-text.ts';
import { Signal } from './signal.ts';

export type Project = Required<ProjectView>;

/** The folders that a gateway may reach. */
export class Projects {
  readonly changed = new Signal();
  readonly #paths: Ports['paths'];
  readonly #saved: Kept<Project[]>;
  #byRoot: Map<string, Project>;

  constructor({ paths, store }: Pick<Ports, 'paths' | 'store'>) {
    this.#paths = paths;
    this.#saved = store.kept('projects');
    this.#byRoot = byRoot(this.#saved.get() ?? []);
  }

  list(): Project[] {
    return [...this.#byRoot.values()];
  }

  get(id: string): Project | undefined {
    return this.list().find((project) => project.id === id);
  }

  /** The innermost one. A folder is judged by where it really is, so no symlink or `..` leads into a project. */
  containing(folder: string): Project | undefined {
    if (this.#byRoot.size === 0) return undefined;
    for (const place of this.#paths.placesOf(folder)) {
      for (let root = place; root !== ''; root = root.slice(0, root.lastIndexOf('/'))) {
        const project = this.#byRoot.get(root);
        if (project) return project;
      }
    }
    return undefined;
  }

  /** Adding one again changes nothing. */
  add(typed: string): Project {
    const root = this.#paths.folder(typed);
    const [home = this.#paths.home] = this.#paths.placesOf(this.#paths.home);
    if (isWithin(home, root)) throw new Error(`${root} holds all of your files. Add the folder of one project.`);
    const known = this.#byRoot.get(root);
    if (known) return known;
    if (this.#byRoot.size >= limits.projects) throw new Error(`There are already ${limits.projects} projects.`);
    const id = `proj_${crypto.randomUUID().replaceAll('-', '')}`;
    const project = { id, root, name: root.slice(root.lastIndexOf('/') + 1) };
    this.#save([...this.list(), project]);
    return project;
  }

  remove(id: string): void {
    if (!this.get(id)) throw new Error('There is no such project.');
    this.#save(this.list().filter((project) => project.id !== id));
  }

  #save(projects: Project[]): void {
    this.#saved.set(projects);
    this.#byRoot = byRoot(projects);
    this.changed.emit();
  }
}

function byRoot(projects: Project[]): Map<string, Project> {
  return new Map(projects.map((project) => [project.root, project]));
}
