import { ChevronRight, FolderOpen, FolderX } from 'lucide-react';
import { Link, useParams } from 'wouter';
import { labelled } from '../../../../src/mail/out/compose/labels.ts';
import type { JsonObject } from '../../../../src/model/json.ts';
import { useRead } from '../../api/hooks.ts';
import { useMe } from '../../api/session.ts';
import { schemaOf } from '../../items/schema.ts';
import { Empty, Loaded } from '../../ui/feedback.tsx';
import { Card, Page } from '../../ui/page.tsx';
import { formOf } from './form/shape.ts';
import './item.css';
import { SubmitForm, type FolderForm } from './submit-form.tsx';

const titleOf = (name: string) => labelled([{ name, label: name }])[0]?.label ?? name;
const descriptionOf = ({ fields: { description } }: FolderForm) =>
  typeof description === 'string' ? description : undefined;

function Choice({ form }: { form: FolderForm }) {
  const { parts } = formOf(schemaOf(form.fields as JsonObject), {}, null, form.protected);
  return (
    <Link className="card folder-choice" href={`/new/${form.folder}`}>
      <FolderOpen size={18} aria-hidden />
      <span className="grow">
        <strong>{titleOf(form.folder)}</strong>
        <span className="muted small truncate">
          {descriptionOf(form) ?? (parts.map(({ label }) => label).join(', ') || 'A message, with any files')}
        </span>
      </span>
      <ChevronRight size={16} aria-hidden />
    </Link>
  );
}

export default function NewItem() {
  const { folder } = useParams<{ folder?: string }>();
  const forms = useRead('GET /forms');
  const isAdmin = useMe().roles.includes('admin');
  const chosen = forms.data?.forms.find((form) => form.folder === folder);
  if (folder) {
    return (
      <Page
        title={`New in ${titleOf(folder)}`}
        subtitle={chosen && (descriptionOf(chosen) ?? `It also takes mail, at ${chosen.address}.`)}
        back={{ href: '/new', label: 'All folders' }}
        width="narrow"
      >
        <Loaded query={forms}>
          {() => (
            <Card>
              {chosen ? (
                <SubmitForm key={folder} {...chosen} />
              ) : (
                <Empty icon={FolderX} title="There is no such folder, or you may not submit to it" />
              )}
            </Card>
          )}
        </Loaded>
      </Page>
    );
  }
  // The postmaster folder is hidden. Every site has one, because mail servers must accept mail for it.
  const offered = forms.data?.forms.filter((form) => form.folder !== 'postmaster') ?? [];
  return (
    <Page title="New item" subtitle="Choose where it should go." width="narrow">
      <Loaded query={forms}>
        {() =>
          offered.length > 0 ? (
            <div className="folder-choices">
              {offered.map((form) => (
                <Choice key={form.folder} form={form} />
              ))}
            </div>
          ) : (
            <Card>
              <Empty icon={FolderX} title="No folder takes items from you yet">
                {isAdmin ? (
                  <Link href="/folders?folder=">Add a folder</Link>
                ) : (
                  'An administrator can add you to those who may submit to one.'
                )}
              </Empty>
            </Card>
          )
        }
      </Loaded>
    </Page>
  );
}
