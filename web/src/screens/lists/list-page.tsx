import { useQuery } from '@tanstack/react-query';
import { Upload } from 'lucide-react';
import { useRef, useState } from 'react';
import { Link, useParams, useSearchParams } from 'wouter';
import { urlOf } from '../../api/call.ts';
import { useMe } from '../../api/session.ts';
import { useLists, versionQuery, type ListHead, type Row } from '../../lists/readable.ts';
import { Button } from '../../ui/button.tsx';
import { ConfirmButton } from '../../ui/confirm-button.tsx';
import { Loaded, Note } from '../../ui/feedback.tsx';
import { counted, Time } from '../../ui/format.tsx';
import { NotFound } from '../../ui/not-found.tsx';
import { Page } from '../../ui/page.tsx';
import { SheetDownload } from '../../ui/sheet-download.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { useUnsaved } from '../../ui/unsaved.ts';
import { useUrlState } from '../../ui/url-state.ts';
import { forRoles } from '../screen.ts';
import { ListHistory } from './history.tsx';
import { ReviewDialog, type Proposal } from './review.tsx';
import { ListRows } from './rows.tsx';
import { ListSettings } from './settings.tsx';

function UploadButton({ onChoose }: { onChoose(this: void, file: File): void }) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button icon={Upload} onClick={() => input.current?.click()}>
        Upload
      </Button>
      <input
        ref={input}
        type="file"
        hidden
        accept=".csv,.tsv,.txt,.xlsx"
        onChange={({ target }) => {
          if (target.files?.[0]) onChoose(target.files[0]);
          // Otherwise the same file could not be chosen again after it is corrected.
          target.value = '';
        }}
      />
    </>
  );
}

function ListView({ head }: { head: ListHead }) {
  const { name, size, changedBy, changedAt } = head;
  const [search] = useSearchParams();
  const [tab, setTab] = useUrlState<'rows' | 'history' | 'settings'>('tab', 'rows');
  const [draft, setDraft] = useState<{ version: number; rows: Row[] }>();
  const [proposal, setProposal] = useState<Proposal>();
  const version = draft?.version ?? (Number(search.get('version')) || head.version);
  // The rows may be many, so they are not kept once they leave the screen.
  const query = useQuery({ ...versionQuery(name, version), gcTime: 0 });
  const isOld = version !== head.version;
  const mayEdit = head.mayEdit && (draft !== undefined || !isOld);
  const isAdmin = forRoles('admin')(useMe());
  useUnsaved(draft !== undefined);

  const actions = (
    <>
      {mayEdit && !draft && <UploadButton onChoose={(body) => setProposal({ version, body })} />}
      <SheetDownload
        hrefOf={(format) =>
          urlOf('GET /lists/:name', { params: { name }, query: { format, version: String(version) } })
        }
      >
        The file holds every row of version {version}. To change many rows, or the columns, edit it and upload it.
      </SheetDownload>
    </>
  );
  const subtitle = (
    <>
      {counted(size, 'row')}. Version {head.version}, by {changedBy}, <Time at={changedAt} />
    </>
  );
  return (
    <Page title={name} back={{ href: '/lists', label: 'Lists' }} {...{ subtitle, actions }}>
      {isOld && (
        <Note tone="warn">
          {draft ? (
            `${changedBy} has changed the list meanwhile, so your changes cannot be saved. Discard them to see the new rows.`
          ) : (
            <p>
              These are the rows of version {version}. <Link href={`/lists/${name}`}>Show the latest version</Link>
            </p>
          )}
        </Note>
      )}
      <Tabs
        label="Parts of the list"
        tabs={{ rows: 'Rows', history: 'History', settings: isAdmin && !draft && 'Settings' }}
        value={tab}
        onChange={setTab}
      >
        {tab === 'rows' && (
          <Loaded query={query}>
            {({ columns, rows }) => (
              <ListRows
                columns={columns}
                rows={draft?.rows ?? rows}
                marked={draft ? undefined : Number(search.get('row')) || undefined}
                onChange={mayEdit ? (changed) => setDraft({ version, rows: changed }) : undefined}
              />
            )}
          </Loaded>
        )}
        {tab === 'history' && <ListHistory name={name} />}
        {tab === 'settings' && isAdmin && <ListSettings key={head.version} list={head} />}
      </Tabs>
      {draft && (
        <div className="card row list-unsaved">
          <span className="muted grow">Not saved yet</span>
          <ConfirmButton action="Discard" title="Discard your changes?" onConfirm={async () => setDraft(undefined)}>
            The list stays as it was last saved.
          </ConfirmButton>
          <Button variant="primary" onClick={() => setProposal({ version, body: { rows: draft.rows } })}>
            Review and save
          </Button>
        </div>
      )}
      {proposal && (
        <ReviewDialog
          {...{ name, proposal }}
          onSaved={() => setDraft(undefined)}
          onClose={() => setProposal(undefined)}
        />
      )}
    </Page>
  );
}

export default function ListPage() {
  const { name } = useParams<{ name: string }>();
  return (
    <Loaded query={useLists()}>
      {({ lists }) => {
        const head = lists.find((list) => list.name === name);
        return head ? <ListView key={name} head={head} /> : <NotFound what="list" />;
      }}
    </Loaded>
  );
}
