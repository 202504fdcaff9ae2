import { useState, type ComponentProps, type ReactNode } from 'react';
import { Button } from './button.tsx';
import { Confirm } from './dialog.tsx';

interface ConfirmButtonProps extends Omit<ComponentProps<typeof Button>, 'onClick'> {
  /** The words on the button, and on the one that confirms. */
  action: string;
  title: string;
  /** It destroys nothing, though it cannot be undone. */
  harmless?: boolean;
  onConfirm(this: void): Promise<unknown>;
  /** What will happen. */
  children: ReactNode;
}

/** A button that asks first. */
export function ConfirmButton({ action, title, harmless, onConfirm, children, ...button }: ConfirmButtonProps) {
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <Button {...button} onClick={() => setAsking(true)}>
        {action}
      </Button>
      {isAsking && (
        <Confirm
          {...{ action, title, onConfirm }}
          look={harmless ? 'primary' : 'danger'}
          onClose={() => setAsking(false)}
        >
          {children}
        </Confirm>
      )}
    </>
  );
}
