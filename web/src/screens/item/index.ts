import { SquarePen } from 'lucide-react';
import { lazy } from 'react';
import type { Screen } from '../screen.ts';

const NewItem = lazy(async () => ({ default: (await import('./new-item.tsx')).NewItem }));

export const itemScreens: Screen[] = [
  { path: '/new', component: NewItem, link: { section: 'Work', label: 'New item', icon: SquarePen } },
  { path: '/new/:folder', component: NewItem },
  { path: '/items/:id', component: lazy(async () => ({ default: (await import('./item-page.tsx')).ItemPage })) },
];
