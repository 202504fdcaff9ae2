import { Workflow } from 'lucide-react';
import { lazy } from 'react';
import { forRoles, type Screen } from '../screen.ts';

const isFor = forRoles('admin', 'author');

export const designerScreens: Screen[] = [
  {
    path: '/tables',
    component: lazy(async () => ({ default: (await import('./table-list.tsx')).TableList })),
    isFor,
    link: { section: 'Design', label: 'Tables', icon: Workflow },
  },
  {
    path: '/tables/:name',
    component: lazy(async () => ({ default: (await import('./designer.tsx')).DesignerScreen })),
    isFor,
  },
];
