import { Folders, Users } from 'lucide-react';
import { forRoles, type Screen } from '../screen.ts';

const [section, isFor] = ['Administration' as const, forRoles('admin')];

export const administrationScreens: Screen[] = [
  {
    path: '/folders',
    load: () => import('./folders.tsx'),
    isFor,
    link: { section, label: 'Folders', icon: Folders },
  },
  {
    path: '/people',
    load: () => import('./people/people.tsx'),
    isFor,
    link: { section, label: 'People', icon: Users },
  },
  { path: '/people/import', load: () => import('./people/import.tsx'), isFor },
];
