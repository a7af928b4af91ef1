import { useState } from 'preact/hooks';
import { messageOf } from '../../../protocol/text.ts';
import { link } from '../../machines/connection.ts';

export interface Task {
  /** One is under way, or there is no gateway to ask. */
  disabled: boolean;
  error?: string;
  /** Resolves with whether it worked. */
  run(work: () => Promise<unknown>): Promise<boolean>;
}

/** Something asked of the gateway, and how it went. */
export function useTask(): Task {
  const [{ isRunning = false, error }, setState] = useState<{ isRunning?: boolean; error?: string }>({});
  return {
    disabled: isRunning || link.value !== 'online',
    error,
    run: async (work) => {
      setState({ isRunning: true });
      try {
        await work();
        setState({});
        return true;
      } catch (failure) {
        setState({ error: messageOf(failure) });
        return false;
      }
    },
  };
}
