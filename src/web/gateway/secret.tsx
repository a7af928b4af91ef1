import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Button } from '../ui/button.tsx';

export function Code({ code }: { code: string }): VNode {
  return (
    <code class="secret">
      {code.split(/(?<=-)/).map((group, index) => (
        <span key={index}>{group}</span>
      ))}
    </code>
  );
}

export function CopyButton({ label, text, primary }: { label: string; text: string; primary?: boolean }): VNode {
  const [result, setResult] = useState<string>();
  const copy = (): Promise<void> =>
    navigator.clipboard.writeText(text).then(
      () => setResult('Copied'),
      () => setResult('Could not copy'),
    );
  return (
    <Button look={primary ? 'primary' : undefined} onClick={copy}>
      <span aria-live="polite">{result ?? label}</span>
    </Button>
  );
}
