import { useState } from 'react';
import { useForm, useWatch } from 'react-hook-form';
import { call, type ResponseOf } from '../../../api/call.ts';
import { useRead } from '../../../api/hooks.ts';
import { IntegerInput } from '../../../settings/fields.tsx';
import { Button } from '../../../ui/button.tsx';
import { Dialog } from '../../../ui/dialog.tsx';
import { Loaded, Note } from '../../../ui/feedback.tsx';
import { Checkbox, Form } from '../../../ui/form.tsx';
import { counted } from '../../../ui/format.tsx';

type Rule = ResponseOf<'GET /folders/:name/retention'>;

function describeRule({ days, includeOpen }: Rule): string {
  if (days === null) return 'Items are kept for ever.';
  return `${includeOpen ? 'All' : 'Closed and deleted'} items are erased ${counted(days, 'day')} after their last change.`;
}

function RetentionDialog({ name, rule, onClose }: { name: string; rule: Rule; onClose(this: void): void }) {
  const form = useForm({
    defaultValues: { days: rule.days ?? ('' as const), includeOpen: rule.includeOpen, agreed: false },
  });
  const [days, includeOpen] = useWatch({ control: form.control, name: ['days', 'includeOpen'] });
  const body = { days: days === '' ? null : days, includeOpen };
  return (
    <Dialog title={`Retention in ${name}`} onClose={onClose}>
      <Form
        form={form}
        submit="Save"
        onCancel={onClose}
        onSubmit={() => call('PUT /folders/:name/retention', { params: { name }, body }).then(onClose)}
      >
        <IntegerInput name="days" label="Days to keep an item after its last change" placeholder="For ever" />
        {Boolean(days) && (
          <>
            <Checkbox
              name="includeOpen"
              label="Erase open items too"
              hint="In a folder with no table, items never close."
            />
            <Note tone="warn">
              {describeRule(body)} Those that are older already go within the hour, unless they are on legal hold.
            </Note>
            <Checkbox name="agreed" label="I understand that erasure cannot be undone" required />
          </>
        )}
      </Form>
    </Dialog>
  );
}

export function Retention({ name }: { name: string }) {
  const query = useRead('GET /folders/:name/retention', { params: { name } });
  const [isChanging, setChanging] = useState(false);
  return (
    <Loaded query={query}>
      {(rule) => (
        <div className="stack tight">
          {describeRule(rule)}
          <div>
            <Button onClick={() => setChanging(true)}>Change retention</Button>
          </div>
          {isChanging && <RetentionDialog {...{ name, rule }} onClose={() => setChanging(false)} />}
        </div>
      )}
    </Loaded>
  );
}
