import { useForm } from 'react-hook-form';
import { useLocation } from 'wouter';
import { call } from '../../api/call.ts';
import type { ListHead } from '../../lists/readable.ts';
import { principalError, Section } from '../../settings/fields.tsx';
import { ConfirmButton } from '../../ui/confirm-button.tsx';
import { Checkbox, Form } from '../../ui/form.tsx';
import { ListInput } from '../../ui/list-input.tsx';
import { toast } from '../../ui/toast.tsx';

export function ListSettings({ list: { name, version, editors, overlaps } }: { list: ListHead }) {
  const form = useForm({ defaultValues: { editors, overlaps } });
  const [, navigate] = useLocation();
  const params = { name };
  return (
    <Form
      form={form}
      submit="Save changes"
      onSubmit={(body) => call('PUT /lists/:name', { params, body, ifVersion: version }).then(() => toast('Saved.'))}
    >
      <Section title="Editors" about="They may change every row, and so decide what workflows find in it.">
        <ListInput
          name="editors"
          label="Who may edit the rows"
          placeholder="Only administrators"
          errorOf={principalError}
          hint="Addresses, or roles such as role:finance. Press Enter after each."
        />
      </Section>
      <Section title="Ranges">
        <Checkbox name="overlaps" label="Ranges may overlap" hint="Otherwise rows whose ranges overlap are refused." />
      </Section>
      <Section title="Deletion">
        <div>
          <ConfirmButton
            variant="danger"
            action="Delete"
            title={`Delete the list “${name}”?`}
            onConfirm={() => call('DELETE /lists/:name', { params }).then(() => navigate('/lists'))}
          >
            A script that still looks it up will fail. Its changes stay in the audit trail.
          </ConfirmButton>
        </div>
      </Section>
    </Form>
  );
}
