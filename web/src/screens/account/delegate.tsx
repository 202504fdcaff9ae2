import { useMutation } from '@tanstack/react-query';
import { useForm } from 'react-hook-form';
import { call } from '../../api/call.ts';
import { refreshSession, useMe } from '../../api/session.ts';
import { Button } from '../../ui/button.tsx';
import { ErrorNote, Note } from '../../ui/feedback.tsx';
import { Form, Input } from '../../ui/form.tsx';
import { Card } from '../../ui/page.tsx';
import { Away, delegationOf, type Delegation } from './away.tsx';

/** The start of a day in the user's own time zone. */
function midnight(day: string, daysLater = 0): string | undefined {
  if (!day) return undefined;
  const moment = new Date(`${day}T00:00`);
  moment.setDate(moment.getDate() + daysLater);
  return moment.toISOString();
}

function DelegateForm() {
  const form = useForm({ defaultValues: { to: '', from: '', until: '' } });
  async function submit({ to, from, until }: Required<Delegation>): Promise<void> {
    await call('PUT /me/delegate', { body: { to: to.trim(), from: midnight(from), until: midnight(until, 1) } });
    await refreshSession();
  }
  const validate = (until: string) => !until || until >= form.getValues('from') || 'This comes before the first day.';
  return (
    <Form form={form} onSubmit={submit} submit="Set delegate">
      <p className="muted">
        Your delegate is asked in your place, and can read what they are asked about. You can still answer yourself.
        Requests that you already have go to them with the next reminder.
      </p>
      <Input name="to" label="Your delegate's mail address" type="email" autoComplete="off" required />
      <div className="columns">
        <Input name="from" label="First day" type="date" max="9999-12-31" hint="If empty, from now on." />
        <Input
          name="until"
          label="Last day"
          type="date"
          max="9999-12-30"
          rules={{ validate }}
          hint="If empty, until you end it."
        />
      </div>
    </Form>
  );
}

function CurrentDelegation({ delegation }: { delegation: Delegation }) {
  const end = useMutation({ mutationFn: () => call('DELETE /me/delegate'), onSuccess: refreshSession });
  return (
    <>
      <div role="status">
        <Note>
          <Away delegation={delegation} />
        </Note>
      </div>
      <ErrorNote error={end.error} />
      <div className="row end">
        <Button busy={end.isPending} onClick={() => end.mutate()}>
          End the delegation
        </Button>
      </div>
    </>
  );
}

export function Delegate() {
  const delegation = delegationOf(useMe());
  return (
    <Card title="While you are away">
      {delegation ? <CurrentDelegation delegation={delegation} /> : <DelegateForm />}
    </Card>
  );
}
