import type { Setup } from '../../core/agent.ts';
import { installPlugin, outdatedFiles, pluginFolder, pluginIsInstalled, removePlugin } from './plugin-files.ts';
import { findClaude, isSignedOut, NOT_INSTALLED, SIGNED_OUT } from './program.ts';

export function claudeSetup(socket: string): Setup {
  return {
    async plan() {
      const program = findClaude();
      const present = pluginIsInstalled();
      const change = present
        ? `Update the Flybridge plugin in ${pluginFolder()}`
        : `Add the Flybridge plugin as the folder ${pluginFolder()} (settings.json is not touched)`;
      return {
        installed: program !== undefined,
        problem: program ? ((await isSignedOut(program)) ? SIGNED_OUT : undefined) : NOT_INSTALLED,
        connect: outdatedFiles(socket).length > 0 ? [change] : [],
        disconnect: present ? [`Delete the Flybridge plugin: ${pluginFolder()}`] : [],
      };
    },
    install: async () => installPlugin(socket),
    remove: async () => removePlugin(),
  };
}
