import type { AgentStatus, EventPayload } from '../../protocol/device.ts';
import { limits } from '../../protocol/limits.ts';
import type { Facts } from './state.ts';

export function takeAgent(facts: Facts, status: AgentStatus, at: number): void {
  if (at >= (facts.agents[status.provider]?.at ?? facts.helloAt)) facts.agents[status.provider] = { at, value: status };
}

export function takeProject(facts: Facts, id: string, project: Facts['projects'][string]): void {
  const held = facts.projects[id];
  if (project.at < (held?.at ?? facts.helloAt)) return;
  if (held || Object.keys(facts.projects).length < limits.machineProjects) facts.projects[id] = project;
}

/** A hello replaces whatever is no newer than itself. */
export function takeHelloFacts(facts: Facts, { agents, projects }: EventPayload<'device.hello'>, at: number): void {
  if (at < facts.helloAt) return;
  const newer = <Value extends { at: number }>(held: Record<string, Value>): Record<string, Value> =>
    Object.fromEntries(Object.entries(held).filter(([, each]) => each.at > at));
  facts.helloAt = at;
  facts.agents = newer(facts.agents);
  facts.projects = newer(facts.projects);
  for (const agent of agents) takeAgent(facts, agent, at);
  for (const value of projects.slice(0, limits.machineProjects)) takeProject(facts, value.projectId, { at, value });
}
