import { ChevronLeft } from 'lucide-react';
import { Fragment, useEffect, type ReactNode } from 'react';
import { Link } from 'wouter';

/** Scrolls to the top and focuses the content, as loading a new page would. */
export function focusNewPage(): void {
  scrollTo(0, 0);
  document.querySelector('main')?.focus({ preventScroll: true });
}

interface PageProps {
  title: string;
  /** A line below the title. */
  subtitle?: ReactNode;
  back?: { href: string; label: string };
  actions?: ReactNode;
  width?: 'narrow' | 'full';
  children: ReactNode;
}

export function Page({ title, subtitle, back, actions, width, children }: PageProps) {
  useEffect(() => void (document.title = `${title} · Buckslip`), [title]);
  return (
    <div className="page" data-width={width}>
      <div className="page-head">
        <div>
          {back && (
            <Link className="page-back" href={back.href}>
              <ChevronLeft size={15} aria-hidden />
              {back.label}
            </Link>
          )}
          <h1>{title}</h1>
          {subtitle && <p>{subtitle}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

interface CardProps {
  title?: string;
  actions?: ReactNode;
  /** Removes the padding, for content such as a table. */
  flush?: boolean;
  children: ReactNode;
}

export function Card({ title, actions, flush, children }: CardProps) {
  return (
    <section className="card" aria-label={title}>
      {title && (
        <div className="card-head">
          <h2 className="grow">{title}</h2>
          {actions}
        </div>
      )}
      {flush ? children : <div className="card-body stack">{children}</div>}
    </section>
  );
}

/** Labels and values. One with no value is left out. */
export function Facts({ of }: { of: [label: string, value: ReactNode][] }) {
  return (
    <dl className="facts">
      {of
        .filter(([, value]) => Boolean(value) || value === 0)
        .map(([label, value], index) => (
          <Fragment key={index}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}
