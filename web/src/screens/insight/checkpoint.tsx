import { Download } from 'lucide-react';
import { useRead } from '../../api/hooks.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { Time } from '../../ui/format.tsx';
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
