import { FileSearch } from 'lucide-react';
import { lazy } from 'react';
import type { Screen } from '../screen.ts';

export const documentsScreens: Screen[] = [
  {
    path: '/documents',
    component: lazy(() => import('./browser.tsx')),
    link: { section: 'Work', label: 'Documents', icon: FileSearch },
  },
];
