import { useState } from 'react';
import { Link } from 'wouter';
import type { ResponseOf } from '../../api/call.ts';
import { useRead } from '../../api/hooks.ts';
import { describeCounts, RowChanges } from '../../lists/changes.tsx';
import { DataTable, type Column } from '../../ui/data-table.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { Time } from '../../ui/format.tsx';
import { Card, Facts } from '../../ui/page.tsx';
import { usePager } from '../../ui/pager.tsx';

type Version = ResponseOf<'GET /lists/:name/versions'>['versions'][number];

function VersionDialog({ of, onClose }: { of: Version; onClose(this: void): void }) {
  const { name, version, changedBy, changedAt, editors, overlaps } = of;
  const query = useRead('GET /lists/:name/versions/:version', { params: { name, version: String(version) } });
  return (
    <Dialog wide title={`Version ${version}`} onClose={onClose}>
      <Facts
        of={[
          ['Saved by', changedBy],
          ['When', <Time key="at" at={changedAt} exact />],
          ['Editors', editors.join(', ') || 'Only administrators'],
          ['Ranges', overlaps && 'May overlap'],
        ]}
      />
      <Loaded query={query}>{(difference) => <RowChanges {...difference} />}</Loaded>
      <Link href={`/lists/${name}?version=${version}`}>Show all rows of this version</Link>
    </Dialog>
  );
}

export function ListHistory({ name }: { name: string }) {
  const query = useRead('GET /lists/:name/versions', { params: { name } });
  const { shown, pager } = usePager(query.data?.versions ?? []);
  const [opened, open] = useState<Version>();
  const columns: Column<Version>[] = [
    {
      id: 'version',
      header: 'Version',
      kind: 'main',
      cell: (one) => (
        <>
          <button type="button" onClick={() => open(one)}>
            Version {one.version}
          </button>
          <div className="muted small">{one.isRemoved ? 'The list was deleted' : describeCounts(one.counts)}</div>
        </>
      ),
    },
    { id: 'by', header: 'By', cell: ({ changedBy }) => changedBy },
    { id: 'at', header: 'When', cell: ({ changedAt }) => <Time at={changedAt} exact /> },
  ];
  return (
    <>
      <Card flush>
        <Loaded query={query}>
          {() => (
            <DataTable label="Versions" columns={columns} rows={shown} keyOf={(one) => `${one.version}`} empty={null} />
          )}
        </Loaded>
      </Card>
      {pager}
      {opened && <VersionDialog of={opened} onClose={() => open(undefined)} />}
    </>
  );
}
