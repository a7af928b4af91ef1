/** Written beside the mod when the plugin is installed. */
export const socketPath: string;
