import { LogOut, Menu, X } from 'lucide-react';
import { Fragment, useState } from 'react';
import { Link, useLocation } from 'wouter';
import { BASE_PATH, call } from '../api/call.ts';
import { useMe } from '../api/session.ts';
import { draftStorageOf } from '../screens/designer/draft/storage.ts';
import { SECTIONS, type Screen } from '../screens/screen.ts';
import { Avatar } from '../ui/avatar.tsx';
import { IconButton } from '../ui/button.tsx';
import { Confirm } from '../ui/dialog.tsx';
import { toastError } from '../ui/toast.tsx';

export function Brand() {
  return (
    <span className="brand">
      <img src="icon.svg" alt="" width={26} height={26} />
      Buckslip
    </span>
  );
}

/** Signs out and clears this user's data from storage and memory, since someone else may use the browser next. */
function SignOut({ email }: { email: string }) {
  const [isAsking, setAsking] = useState(false);
  const drafts = draftStorageOf(email);
  async function signOut(): Promise<void> {
    await call('DELETE /session');
    for (const name of drafts.names()) drafts.save(name, null);
    // Another application may share this origin.
    for (const key of Object.keys(sessionStorage)) if (key.startsWith('buckslip.')) sessionStorage.removeItem(key);
    location.assign(`${BASE_PATH}/`);
  }
  const onClick = () => (drafts.names().length ? setAsking(true) : void signOut().catch(toastError));
  return (
    <>
      <IconButton icon={LogOut} label="Sign out" onClick={onClick} />
      {isAsking && (
        <Confirm
          title="Discard your drafts?"
          action="Discard and sign out"
          onConfirm={signOut}
          onClose={() => setAsking(false)}
        >
          Signing out removes your unpublished changes to {drafts.names().toSorted().join(', ')} from this browser. To
          keep them, go back and publish or download them.
        </Confirm>
      )}
    </>
  );
}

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
              .map(({ href, label, icon: Icon, badge: Badge, Gate = Fragment }) => (
                <Gate key={href}>
                  <Link href={href} aria-current={isCurrent(href) ? 'page' : undefined}>
                    <Icon size={16} aria-hidden />
                    <span className="grow">{label}</span>
                    {Badge && <Badge />}
                  </Link>
                </Gate>
              ))}
          </div>
        ))}
        <div className="sidebar-me">
          <Link href="/account" aria-current={isCurrent('/account') ? 'page' : undefined} title="Your account">
            <Avatar email={email} />
            <span className="truncate">{email}</span>
          </Link>
          <SignOut email={email} />
        </div>
      </nav>
    </header>
  );
}
