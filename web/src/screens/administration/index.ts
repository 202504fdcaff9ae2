import { Folders, Users } from 'lucide-react';
import { lazy } from 'react';
import { forRoles, type Screen } from '../screen.ts';

const [section, isFor] = ['Administration' as const, forRoles('admin')];

export const administrationScreens: Screen[] = [
  {
    path: '/folders',
    component: lazy(() => import('./folders/folders.tsx')),
    isFor,
    link: { section, label: 'Folders', icon: Folders },
  },
  {
    path: '/people',
    component: lazy(() => import('./people/people.tsx')),
    isFor,
    link: { section, label: 'People', icon: Users },
  },
  { path: '/people/import', component: lazy(() => import('./people/import.tsx')), isFor },
];
