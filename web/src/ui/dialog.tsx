import { X } from 'lucide-react';
import { useId, useLayoutEffect, useRef, useState, type ReactNode } from 'react';
import { refresh } from '../api/hooks.ts';
import { Button, IconButton } from './button.tsx';
import { ErrorNote } from './feedback.tsx';

interface DialogProps {
  title: string;
  wide?: boolean;
  onClose(this: void): void;
  children: ReactNode;
}

/** A modal dialog, which is open for as long as it is rendered. */
export function Dialog({ title, wide, onClose, children }: DialogProps) {
  const [ref, id] = [useRef<HTMLDialogElement>(null), useId()];
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>('input:enabled:not([readonly]), select:enabled, textarea:enabled')?.focus();
    // Closing gives the focus back to what had it.
    return () => dialog?.close();
  }, [ref]);
  return (
    <dialog ref={ref} className="dialog" data-wide={wide} aria-labelledby={id} onCancel={onClose}>
      <div className="card-head">
        <h2 id={id} className="grow">
          {title}
        </h2>
        <IconButton icon={X} label="Close" onClick={onClose} />
      </div>
      <div className="card-body stack">{children}</div>
    </dialog>
  );
}

interface ConfirmProps extends DialogProps {
  /** The words on the button: "Delete". */
  action: string;
  /** The style of that button. Default: danger. */
  variant?: 'primary' | 'danger';
  onConfirm(this: void): Promise<unknown>;
}

/** Asks before something that cannot be undone. */
export function Confirm({ action, variant = 'danger', onConfirm, children, ...dialog }: ConfirmProps) {
  const [state, setState] = useState<Error | 'busy'>();
  function confirm(): void {
    setState('busy');
    void onConfirm().then(dialog.onClose, setState).then(refresh);
  }
  return (
    <Dialog {...dialog}>
      <div>{children}</div>
      {state !== 'busy' && <ErrorNote error={state} />}
      <div className="row end">
        <Button onClick={dialog.onClose}>Go back</Button>
        <Button variant={variant} busy={state === 'busy'} onClick={confirm}>
          {action}
        </Button>
      </div>
    </Dialog>
  );
}
