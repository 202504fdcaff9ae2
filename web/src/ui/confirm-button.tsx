import { useState, type ComponentProps, type ReactNode } from 'react';
import { Button } from './button.tsx';
import { Confirm } from './dialog.tsx';

interface ConfirmButtonProps extends Omit<ComponentProps<typeof Button>, 'onClick'> {
  /** The label of this button and of the one that confirms. */
  action: string;
  title: string;
  /** The action destroys nothing, so the confirming button is not styled as dangerous. */
  harmless?: boolean;
  onConfirm(this: void): Promise<unknown>;
  /** What will happen. */
  children: ReactNode;
}

/** A button that asks for confirmation. */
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
          variant={harmless ? 'primary' : 'danger'}
          onClose={() => setAsking(false)}
        >
          {children}
        </Confirm>
      )}
    </>
  );
}
