import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { refresh } from '../api/hooks.ts';
import { Button } from '../ui/button.tsx';
import { ErrorNote, Note, type Tone } from '../ui/feedback.tsx';
import { Card } from '../ui/page.tsx';

export type Verdict = [tone: Tone, words: ReactNode];

interface StatusCardProps {
  title?: string;
  /** By the words on their buttons. They use what is saved, not what is typed below. */
  trials: Record<string, () => Promise<Verdict>>;
  actions?: ReactNode;
  children: ReactNode;
}

/** How something is doing, with the buttons that try it and what came of the last. */
export function StatusCard({ title = 'Status', trials, actions, children }: StatusCardProps) {
  const { mutate, data, error, isPending, variables } = useMutation({
    mutationFn: (label: string) => trials[label]!(),
    onSettled: () => void refresh(),
  });
  const buttons = Object.keys(trials).map((label) => (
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
