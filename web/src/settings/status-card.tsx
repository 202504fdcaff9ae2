import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { refresh } from '../api/hooks.ts';
import { Button } from '../ui/button.tsx';
import { ErrorNote, Note, type Tone } from '../ui/feedback.tsx';
import { Card } from '../ui/page.tsx';

export type CheckResult = [tone: Tone, words: ReactNode];

interface StatusCardProps {
  title?: string;
  /** The checks, keyed by button label. They use the saved settings, not what is typed in the form. */
  checks: Record<string, () => Promise<CheckResult>>;
  actions?: ReactNode;
  children: ReactNode;
}

/** Shows a status, with buttons that run checks, and the result of the last one. */
export function StatusCard({ title = 'Status', checks, actions, children }: StatusCardProps) {
  const { mutate, data, error, isPending, variables } = useMutation({
    mutationFn: (label: string) => checks[label]!(),
    onSettled: () => void refresh(),
  });
  const buttons = Object.keys(checks).map((label) => (
    <Button
      key={label}
      title="With the settings that are saved"
      busy={isPending && variables === label}
      onClick={() => mutate(label)}
    >
      {label}
    </Button>
  ));
  return (
    <Card
      title={title}
      actions={
        <>
          {buttons}
          {actions}
        </>
      }
    >
      <div className="verdict" aria-live="polite">
        {isPending && <Note tone="neutral">Trying…</Note>}
        {data && <Note tone={data[0]}>{data[1]}</Note>}
        <ErrorNote error={error} />
      </div>
      {children}
    </Card>
  );
}
