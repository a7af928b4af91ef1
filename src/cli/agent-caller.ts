import { type Config, withDefaults } from '../protocol/config.ts';
import { agentMarker } from '../system/agent-markers.ts';
import { configFile } from '../system/config-file.ts';
import { userHome } from '../system/home.ts';

/** For commands that let somebody in. It stops mistakes, not attacks. Returns the config, which it had to read. */
export async function refuseAgentCaller(deed: string): Promise<Config> {
  const config = withDefaults(await configFile(userHome().config).read());
  const marker = agentMarker();
  if (!marker || config.allow_agent_callers) return config;
  throw new Error(
    `An agent may not ${deed}, and ${marker} is set in this shell. Use your own terminal, or set allow_agent_callers = true in the config.`,
  );
}
