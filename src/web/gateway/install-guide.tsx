import type { VNode } from 'preact';
import { codeInAddress } from '../machines/credentials.ts';
import { Gate } from '../shell/gate.tsx';
import { route } from '../shell/route.ts';
import { Icon } from '../ui/icon.tsx';
import { linkedPairingCode } from './links.ts';
import { Code, CopyButton } from './secret.tsx';

/** All that a browser on iOS is shown. The code stays in the address, unspent, so that a reload does not lose it. */
export function InstallGuide(): VNode {
  // Another link may be opened in this tab.
  const signInCode = route.value && codeInAddress();
  const code = signInCode ?? linkedPairingCode.value;
  return (
    <Gate title="Install Flybridge first">
      <p>On an iPhone or iPad, only the installed app gets notifications. You sign in there.</p>
      <ol class="guide">
        {code && (
          <li>
            Copy your {signInCode ? 'sign-in' : 'pairing'} code.
            <Code code={code} />
            <CopyButton key={code} label="Copy code" text={code} primary />
          </li>
        )}
        <li>
          Tap <Icon name="share" /> <strong>Share</strong>, then <strong>Add to Home Screen</strong>, unless you already
          have.
        </li>
        <li>
          Open <strong>Flybridge</strong> from the Home Screen
          {code ? `, and paste the code${signInCode ? '' : ' under Machines'}.` : ', and sign in there.'}
        </li>
      </ol>
    </Gate>
  );
}
