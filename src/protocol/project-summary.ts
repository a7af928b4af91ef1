import { device, type ProjectSummary } from './device.ts';
import { oneLine } from './text.ts';
import type { ProjectView } from './views.ts';

/** A project as a gateway may know it: with no path. */
export function projectSummary({ id, name }: ProjectView): ProjectSummary {
  return { projectId: id, displayName: oneLine(name, device.projectNameChars) || 'project', aliases: [] };
}
