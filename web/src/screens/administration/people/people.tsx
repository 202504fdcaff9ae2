import { Plus, Upload, Users } from 'lucide-react';
import { Link } from 'wouter';
import { usePages } from '../../../api/hooks.ts';
import { useSelection } from '../../../settings/selection.ts';
import { DataTable } from '../../../ui/data-table.tsx';
import { Empty, Loaded } from '../../../ui/feedback.tsx';
import { FilterInput, FilterSelect } from '../../../ui/filters.tsx';
import { Card, Page } from '../../../ui/page.tsx';
import { useUrlState } from '../../../ui/url-state.ts';
import { columnsOf } from './columns.tsx';
import { NewPerson, Person } from './person.tsx';

function List() {
  const [[q], [role]] = [useUrlState('q', ''), useUrlState('role', '')];
  const [active] = useUrlState<'' | 'true' | 'false'>('active', '');
  const pages = usePages('GET /users', 'users', { query: { q, role: role.trim(), active: active || undefined } });
  const { hrefOf } = useSelection('person');
  const columns = columnsOf(({ email, name }) => <Link href={hrefOf(email)}>{name || email}</Link>);
  const empty = (
    <Empty icon={Users} title="Nobody matches">
      The search looks in names and addresses. A role must be given in full.
    </Empty>
  );
  const actions = (
    <>
      <Link className="button" href="/people/import">
        <Upload size={16} aria-hidden />
        Import
      </Link>
      <Link className="button" data-variant="primary" href={hrefOf('')}>
        <Plus size={16} aria-hidden />
        Add a person
      </Link>
    </>
  );
  return (
    <Page title="People" subtitle="Everyone who can sign in or be asked." actions={actions}>
      <div className="list-filters" role="search">
        <FilterInput name="q" label="Search" placeholder="A name or an address" maxLength={100} />
        <FilterInput name="role" label="Role" maxLength={100} />
        <FilterSelect
          name="active"
          label="Show"
          options={[
            ['', 'Everyone'],
            ['true', 'Active'],
            ['false', 'Deactivated'],
          ]}
        />
      </div>
      <Card flush>
        <Loaded query={pages}>
          {(rows) => <DataTable label="People" keyOf={({ email }) => email} {...{ columns, rows, pages, empty }} />}
        </Loaded>
      </Card>
    </Page>
  );
}

export default function People() {
  const { selected } = useSelection('person');
  if (selected === null) return <List />;
  return selected ? <Person key={selected} email={selected} /> : <NewPerson />;
}
