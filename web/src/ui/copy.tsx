import { Check, Copy } from 'lucide-react';
import { useRef, useState } from 'react';
import { Button, IconButton } from './button.tsx';
import './copy.css';
import { Dialog } from './dialog.tsx';
import { Note } from './feedback.tsx';

/** Text to be pasted elsewhere. `label` says what it is: "token". */
export function Copyable({ label, text }: { label: string; text: string }) {
  const code = useRef<HTMLElement>(null);
  const [copied, setCopied] = useState<string>();
  async function copy(): Promise<void> {
    // Without HTTPS there is no clipboard API, so the text is also selected for copying by hand.
    getSelection()?.selectAllChildren(code.current!);
    await navigator.clipboard.writeText(text);
    setCopied(text);
  }
  return (
    <div className="copyable">
      <code ref={code}>{text}</code>
      <IconButton
        icon={copied === text ? Check : Copy}
        label={copied === text ? 'Copied' : `Copy the ${label}`}
        onClick={() => void copy().catch(() => setCopied(undefined))}
      />
    </div>
  );
}

/** A secret that the server has just made, and will never give again. */
export function ShownOnce({ label, secret, onClose }: { label: string; secret: string; onClose(this: void): void }) {
  return (
    <Dialog title={`The new ${label}`} onClose={onClose}>
      <Note tone="warn">Copy it now, and keep it as you would a password. It will not be shown again.</Note>
      <Copyable label={label} text={secret} />
      <div className="row end">
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      </div>
    </Dialog>
  );
}
