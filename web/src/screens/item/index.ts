import { SquarePen } from 'lucide-react';
import { lazy } from 'react';
import type { Screen } from '../screen.ts';

const NewItem = lazy(() => import('./new-item.tsx'));

export const itemScreens: Screen[] = [
  { path: '/new', component: NewItem, link: { section: 'Work', label: 'New item', icon: SquarePen } },
  { path: '/new/:folder', component: NewItem },
  { path: '/items/:id', component: lazy(() => import('./item-page.tsx')) },
];
