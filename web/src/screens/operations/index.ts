import { Activity, MailOpen, Route, Send, Split, TriangleAlert, Webhook } from 'lucide-react';
import { lazy } from 'react';
import { forRoles, type Screen } from '../screen.ts';
import { IncidentCount } from './incident-count.tsx';

const [section, isFor] = ['Operations' as const, forRoles('admin')];

export const operationsScreens: Screen[] = [
  {
    path: '/outbox',
    component: lazy(() => import('./outbox/outbox.tsx')),
    isFor: forRoles('admin', 'mailer'),
    link: { section, label: 'Outbox', icon: Send },
  },
  { path: '/outbox/suppressions', component: lazy(() => import('./outbox/suppressions.tsx')), isFor },
  {
    path: '/incidents',
    component: lazy(() => import('./incidents.tsx')),
    isFor,
    link: { section, label: 'Incidents', icon: TriangleAlert, badge: IncidentCount },
  },
  {
    path: '/sources',
    component: lazy(() => import('./sources/sources.tsx')),
    isFor,
    link: { section, label: 'Sources', icon: MailOpen },
  },
  {
    path: '/routing',
    component: lazy(() => import('./routing/routing.tsx')),
    isFor,
    link: { section, label: 'Routing', icon: Split },
  },
  {
    path: '/transports',
    component: lazy(() => import('./transports/transports.tsx')),
    isFor,
    link: { section, label: 'Transports', icon: Route },
  },
  {
    path: '/webhooks',
    component: lazy(() => import('./webhooks/webhooks.tsx')),
    isFor,
    link: { section, label: 'Webhooks', icon: Webhook },
  },
  {
    path: '/system',
    component: lazy(() => import('./system.tsx')),
    isFor: forRoles('admin', 'monitor'),
    link: { section, label: 'System', icon: Activity },
  },
];
