import { useState } from 'react';
import { useForm } from 'react-hook-form';
import { Link } from 'wouter';
import { call, type ResponseOf } from '../../../api/call.ts';
import { Choice } from '../../../settings/fields.tsx';
import { StatusCard, type CheckResult } from '../../../settings/trials.tsx';
import { Button } from '../../../ui/button.tsx';
import { ShownOnce } from '../../../ui/copy.tsx';
import { Dialog } from '../../../ui/dialog.tsx';
import { Badge } from '../../../ui/feedback.tsx';
import { Form } from '../../../ui/form.tsx';
import { Time } from '../../../ui/format.tsx';
import { Facts } from '../../../ui/page.tsx';

export type Webhook = ResponseOf<'GET /webhooks/:name'>;

const OVERLAPS = { 0: 'No longer: it has leaked', 1: 'For an hour', 24: 'For a day', 168: 'For a week' };

export function State({ doc: { status } }: { doc: Webhook }) {
  if (status === 'suspended') return <Badge tone="warn">Its user is deactivated</Badge>;
  return status === 'observing' ? <Badge tone="good">Listening</Badge> : <Badge>Only for scripts</Badge>;
}

function Rotate({ name, onClose }: { name: string; onClose(this: void): void }) {
  const form = useForm({ defaultValues: { hours: '24' } });
  const [secret, setSecret] = useState<string>();
  async function rotate({ hours }: { hours: string }): Promise<void> {
    setSecret(
      (await call('POST /webhooks/:name/rotate', { params: { name }, body: { overlapHours: Number(hours) } })).secret,
    );
  }
  if (secret) return <ShownOnce label="secret" {...{ secret, onClose }} />;
  return (
    <Dialog title="Replace the secret" onClose={onClose}>
      <Form form={form} submit="Make a new secret" onSubmit={rotate} onCancel={onClose}>
        <Choice
          name="hours"
          label="Sign with the old one too"
          of={OVERLAPS}
          hint="That is the time you have to give the endpoint the new one."
        />
      </Form>
    </Dialog>
  );
}

export function Status({ doc }: { doc: Webhook }) {
  const { name, previous } = doc;
  const [isRotating, setRotating] = useState(false);
  async function test(): Promise<CheckResult> {
    const { status, reply, body } = await call('POST /webhooks/:name/test', { params: { name } });
    const words = (
      <>
        {status === 'sent' ? 'The call was taken' : 'The call failed'}: {reply} <code className="prose">{body}</code>
      </>
    );
    return [status === 'sent' ? 'good' : 'bad', words];
  }
  return (
    <StatusCard
      checks={{ 'Send a test call': test }}
      actions={<Button onClick={() => setRotating(true)}>Replace the secret</Button>}
    >
      <Facts
        of={[
          ['State', <State key="state" doc={doc} />],
          ['End of the old secret', previous && <Time at={previous.until} exact />],
          [
            'Calls',
            <Link key="calls" href={`/outbox?recipient=${name}`}>
              See them in the outbox
            </Link>,
          ],
        ]}
      />
      {isRotating && <Rotate name={name} onClose={() => setRotating(false)} />}
    </StatusCard>
  );
}
