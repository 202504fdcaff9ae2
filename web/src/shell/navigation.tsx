import { LogOut, Menu, X } from 'lucide-react';
import { useState } from 'react';
import { Link, useLocation } from 'wouter';
import { BASE_PATH, call } from '../api/call.ts';
import { useMe } from '../api/session.ts';
import { SECTIONS, type Screen } from '../screens/screen.ts';
import { Avatar } from '../ui/avatar.tsx';
import { IconButton } from '../ui/button.tsx';
import { toastError } from '../ui/toast.tsx';

export function Brand() {
  return (
    <span className="brand">
      <img src="icon.svg" alt="" width={26} height={26} />
      Buckslip
    </span>
  );
}

/** Loading the page afresh leaves nothing of this person's in memory. */
const signOut = () => void call('DELETE /session').then(() => location.assign(`${BASE_PATH}/`), toastError);

export function Navigation({ screens }: { screens: Screen[] }) {
  const [location] = useLocation();
  const [isOpen, setOpen] = useState(false);
  const { email } = useMe();
  const links = screens.flatMap(({ path, link }) => (link ? [{ href: path, ...link }] : []));
  const isCurrent = (href: string) => location === href || location.startsWith(`${href}/`);

  return (
    <header className="sidebar" data-open={isOpen} onKeyDown={({ key }) => key === 'Escape' && setOpen(false)}>
      <div className="sidebar-top">
        <Link href="/">
          <Brand />
        </Link>
        <IconButton icon={isOpen ? X : Menu} label="Menu" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)} />
      </div>
      <nav aria-label="Main" onClick={() => setOpen(false)}>
        {SECTIONS.filter((section) => links.some((link) => link.section === section)).map((section, index) => (
          <div key={section} role="group" aria-label={section}>
            {index > 0 && <p className="sidebar-section">{section}</p>}
            {links
              .filter((link) => link.section === section)
              .map(({ href, label, icon: Icon, badge: Badge }) => (
                <Link key={href} href={href} aria-current={isCurrent(href) ? 'page' : undefined}>
                  <Icon size={16} aria-hidden />
                  <span className="grow">{label}</span>
                  {Badge && <Badge />}
                </Link>
              ))}
          </div>
        ))}
        <div className="sidebar-me">
          <Link href="/account" aria-current={isCurrent('/account') ? 'page' : undefined} title="Your account">
            <Avatar email={email} />
            <span className="truncate">{email}</span>
          </Link>
          <IconButton icon={LogOut} label="Sign out" onClick={signOut} />
        </div>
      </nav>
    </header>
  );
}
