import { BadgeCheck, Eraser, Lock, LockOpen, Mail } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useForm } from 'react-hook-form';
import { call } from '../../api/call.ts';
import { useRead } from '../../api/hooks.ts';
import { useMe } from '../../api/session.ts';
import type { Item } from '../../items/item.ts';
import { Button } from '../../ui/button.tsx';
import { ConfirmButton } from '../../ui/confirm-button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Note } from '../../ui/feedback.tsx';
import { Checkbox, Form, TextArea } from '../../ui/form.tsx';
import { counted, Time } from '../../ui/format.tsx';
import { Card } from '../../ui/page.tsx';
import { forRoles } from '../screen.ts';
import { download, DownloadButton } from './download.tsx';

interface ReasonProps {
  title: string;
  submit: string;
  act(this: void, body: { reason: string }): Promise<unknown>;
  onClose(this: void): void;
  children: ReactNode;
}

function ReasonDialog({ title, submit, act, onClose, children }: ReasonProps) {
  const form = useForm({ defaultValues: { reason: '' } });
  return (
    <Dialog title={title} onClose={onClose}>
      <Form form={form} submit={submit} onCancel={onClose} onSubmit={({ reason }) => act({ reason }).then(onClose)}>
        <TextArea name="reason" label="Reason" required maxLength={1000} hint="It stays in the audit trail for good." />
        {children}
      </Form>
    </Dialog>
  );
}

/** Downloads, the legal hold and erasure. `item` is undefined if it was deleted or has moved. */
export function Records({ id, item, isErased }: { id: string; item?: Item; isErased?: boolean }) {
  const me = useMe();
  const [isAdmin, canAudit] = [forRoles('admin')(me), forRoles('admin', 'auditor')(me)];
  const params = { id };
  const hold = useRead('GET /items/:id/hold', { params }, { enabled: canAudit }).data?.hold;
  const [open, setOpen] = useState<'hold' | 'erase'>();
  const onClose = () => setOpen(undefined);
  if (isErased || (!item && !canAudit)) return null;
  return (
    <Card title="Records">
      {hold && (
        <Note tone="warn">
          <strong>Under a legal hold:</strong> {hold.reason}
          <div className="small">
            {hold.placedBy}, <Time at={hold.placedAt} />
          </div>
        </Note>
      )}
      <div className="menu-list">
        {item && (
          <DownloadButton
            variant="quiet"
            get={() => download('GET /items/:id/pdf', { params }, `${item.subject.slice(0, 80) || id}.pdf`)}
          >
            Download as PDF
          </DownloadButton>
        )}
        {item?.rawUrl && (
          <a className="button" data-variant="quiet" href={item.rawUrl} download>
            <Mail size={16} aria-hidden />
            Download the original mail
          </a>
        )}
        {(canAudit || item?.may.manage) && (
          <DownloadButton
            variant="quiet"
            icon={BadgeCheck}
            get={() => download('GET /items/:id/receipt', { params }, `${id}.receipt.json`)}
          >
            Download a signed receipt
          </DownloadButton>
        )}
        {isAdmin && hold && (
          <ConfirmButton
            variant="quiet"
            icon={LockOpen}
            action="Lift the hold"
            title="Lift the legal hold?"
            onConfirm={() => call('DELETE /items/:id/hold', { params })}
          >
            The item can then be erased, by an administrator or by its folder’s retention.
          </ConfirmButton>
        )}
        {isAdmin && hold === null && (
          <>
            <Button variant="quiet" icon={Lock} onClick={() => setOpen('hold')}>
              Put under a legal hold
            </Button>
            <Button variant="quiet" icon={Eraser} onClick={() => setOpen('erase')}>
              Erase for good
            </Button>
          </>
        )}
      </div>
      {open === 'hold' && (
        <ReasonDialog
          title="Put under a legal hold"
          submit="Hold"
          onClose={onClose}
          act={(body) => call('PUT /items/:id/hold', { params, body })}
        >
          <p>Nobody can erase the item until the hold is lifted. Work on it goes on.</p>
        </ReasonDialog>
      )}
      {open === 'erase' && (
        <ReasonDialog
          title="Erase this item for good?"
          submit="Erase"
          onClose={onClose}
          act={(body) => call('POST /items/:id/erase', { params, body })}
        >
          <Note tone="warn">
            Its text, fields, files, mail and comments are removed, in every version. Who did what, and when, stays.
            {item?.children.length !== 0 && (
              <p>
                <strong>
                  {item
                    ? `Its ${counted(item.children.length, 'child is', 'children are')}`
                    : 'Any children that it has are'}{' '}
                  erased too.
                </strong>
              </p>
            )}
          </Note>
          <Checkbox name="sure" label="I understand that this cannot be undone" required />
        </ReasonDialog>
      )}
    </Card>
  );
}
