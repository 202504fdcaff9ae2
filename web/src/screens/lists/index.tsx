import { Table2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '../../api/session.ts';
import { useLists } from '../../lists/readable.ts';
import { forRoles, type Screen } from '../screen.ts';

const IfAnyList = ({ children }: { children: ReactNode }) => Boolean(useLists().data?.lists.length) && children;

/** No role shows who edits a list, so the server is asked. */
function Gate({ children }: { children: ReactNode }) {
  return forRoles('admin', 'author', 'auditor')(useMe()) ? children : <IfAnyList>{children}</IfAnyList>;
}

export const listScreens: Screen[] = [
  { path: '/lists', load: () => import('./lists.tsx'), link: { section: 'Work', label: 'Lists', icon: Table2, Gate } },
  { path: '/lists/:name', load: () => import('./list-page.tsx') },
];
