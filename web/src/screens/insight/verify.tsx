import { useMutation } from '@tanstack/react-query';
import { Download } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'wouter';
import { ADMINISTRATION_CHAIN } from '../../../../src/model/audit.ts';
import { call, type ResponseOf } from '../../api/call.ts';
import { useRead } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { ErrorNote, Loaded, Note } from '../../ui/feedback.tsx';
import { Field } from '../../ui/form.tsx';
import { counted, Time } from '../../ui/format.tsx';
import { Facts } from '../../ui/page.tsx';

const asFile = (text: string) => `data:application/octet-stream,${encodeURIComponent(text)}`;

export function CheckpointDialog({ onClose }: { onClose(this: void): void }) {
  const checkpoint = useRead('GET /audit/checkpoint', {}, { gcTime: 0 });
  const key = useRead('GET /audit/key').data?.publicKey;
  return (
    <Dialog title="Signed checkpoint" onClose={onClose}>
      <p>
        A checkpoint is a small signed file that stands for the whole trail up to now. Keep it where those who run
        Buckslip cannot reach it. When you verify with it later, it proves that nothing before it was changed or cut
        off.
      </p>
      <Loaded query={checkpoint}>
        {(data) => (
          <>
            <Facts
              of={[
                ['Checkpoint', `No. ${data.number}`],
                ['Signed', <Time key="at" at={data.at} exact />],
                ['Covers', `All entries up to no. ${data.through}`],
                ['Signature', <code key="signature">{data.signature}</code>],
              ]}
            />
            <div className="row end">
              {key && (
                <a
                  className="button"
                  href={asFile(key)}
                  download="buckslip.pem"
                  title="It checks checkpoints and receipts"
                >
                  Public key
                </a>
              )}
              <a
                className="button"
                data-variant="primary"
                href={asFile(`${JSON.stringify(data, null, 2)}\n`)}
                download={`checkpoint-${data.at.slice(0, 10)}.json`}
              >
                <Download size={16} aria-hidden />
                Download the checkpoint
              </a>
            </div>
          </>
        )}
      </Loaded>
    </Dialog>
  );
}

type Verification = ResponseOf<'GET /audit/verify'>;
type Finding = Verification['problems'][number];

const MAX_CHECKPOINT_BYTES = 2000;

async function verify(file: File | undefined): Promise<Verification> {
  const checkpoint = file && file.size <= MAX_CHECKPOINT_BYTES ? await file.text() : undefined;
  if (file && !checkpoint?.includes('"signature"')) {
    throw new Error(`${file.name} is not a checkpoint. Choose a file that was downloaded under “Checkpoint”.`);
  }
  return call('GET /audit/verify', { query: { checkpoint } });
}

function Findings({ label, of }: { label: string; of: Finding[] }) {
  return (
    <ul className="audit-findings" aria-label={label}>
      {of.map(({ seq, chain, checkpoint, message }, index) => (
        <li key={index}>
          {seq !== undefined && <strong>Entry no. {seq}: </strong>}
          {seq === undefined && checkpoint !== undefined && <strong>Checkpoint no. {checkpoint}: </strong>}
          {message} {chain && chain !== ADMINISTRATION_CHAIN && <Link href={`/items/${chain}`}>Open the item</Link>}
        </li>
      ))}
    </ul>
  );
}

function VerificationResult({ found, hasCheckpoint }: { found: Verification; hasCheckpoint: boolean }) {
  const { ok, entries, problems, warnings } = found;
  const checked = counted(entries, 'entry', 'entries');
  return (
    <>
      {ok ? (
        <Note tone="good">
          <strong>No sign of tampering.</strong> All {checked} were checked. No sealed entry has been changed, and the
          items and files are as the trail says.
          {hasCheckpoint && ' All that your checkpoint covers is still there.'}
        </Note>
      ) : (
        <Note tone="bad">
          <strong>The trail does not verify.</strong> Records were changed or lost outside Buckslip, whether on purpose,
          by damage or by restoring a backup. Do not rely on what is named below, and tell whoever is responsible for
          security.
        </Note>
      )}
      {!ok && <Findings label="Problems" of={problems} />}
      {ok && !hasCheckpoint && (
        <p className="muted">
          Without a checkpoint that you kept yourself, this cannot rule out that the latest entries were cut off.
        </p>
      )}
      {warnings.length > 0 && (
        <>
          <Note tone="warn">Worth asking about, though it may have an innocent cause:</Note>
          <Findings label="Warnings" of={warnings} />
        </>
      )}
    </>
  );
}

export function VerifyDialog({ onClose }: { onClose(this: void): void }) {
  const [file, setFile] = useState<File>();
  const { mutate, reset, data, error, isPending } = useMutation({ mutationFn: verify });
  function choose(chosen?: File): void {
    setFile(chosen);
    reset();
  }
  return (
    <Dialog title="Verify the audit trail" onClose={onClose}>
      <p>
        This checks every entry against its seal, and every item and file against the trail. It changes nothing. A long
        trail takes some minutes.
      </p>
      <Field label="A checkpoint that you kept earlier (optional)">
        {(control) => (
          <input {...control} type="file" accept=".json" onChange={({ target }) => choose(target.files?.[0])} />
        )}
      </Field>
      <div className="stack verdict" role="status">
        {isPending && <p className="muted">Checking…</p>}
        {data && <VerificationResult found={data} hasCheckpoint={file !== undefined} />}
        <ErrorNote error={error} />
      </div>
      <div className="row end">
        <Button variant="primary" busy={isPending} onClick={() => mutate(file)}>
          {data ? 'Verify again' : 'Verify now'}
        </Button>
      </div>
    </Dialog>
  );
}
