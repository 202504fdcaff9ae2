import type { ReactNode } from 'react';
import type { Column } from '../../../ui/data-table.tsx';
import { Badge } from '../../../ui/feedback.tsx';
import type { User } from './values.ts';

const MAX_ROLES = 3;

function Roles({ roles }: { roles: string[] }) {
  const more = roles.length - MAX_ROLES;
  return (
    <>
      {roles.slice(0, MAX_ROLES).map((role) => (
        <span key={role}>
          <Badge tone={role === 'admin' ? 'info' : 'neutral'}>{role}</Badge>{' '}
        </span>
      ))}
      {more > 0 && (
        <span className="muted small" title={roles.join(', ')}>
          and {more} more
        </span>
      )}
    </>
  );
}

export const columnsOf = (title: (user: User) => ReactNode): Column<User>[] => [
  {
    id: 'person',
    header: 'Person',
    kind: 'main',
    cell: (user) => (
      <>
        {title(user)} {!user.active && <Badge tone="warn">Deactivated</Badge>}
        {user.name && <div className="muted small">{user.email}</div>}
      </>
    ),
  },
  { id: 'roles', header: 'Roles', cell: ({ roles }) => <Roles roles={roles} /> },
  { id: 'manager', header: 'Manager', cell: ({ manager }) => manager },
  { id: 'delegate', header: 'Delegate', cell: ({ delegate }) => delegate?.to },
];
