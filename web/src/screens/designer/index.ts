import { Workflow } from 'lucide-react';
import { lazy } from 'react';
import { forRoles, type Screen } from '../screen.ts';

export const mayDesign = forRoles('admin', 'author');

export const designerScreens: Screen[] = [
  {
    path: '/workflows',
    component: lazy(() => import('./table-list.tsx')),
    isFor: mayDesign,
    link: { section: 'Design', label: 'Workflows', icon: Workflow },
  },
  {
    path: '/workflows/:name',
    component: lazy(() => import('./designer.tsx')),
    isFor: mayDesign,
  },
];
