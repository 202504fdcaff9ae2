import { useMutation } from '@tanstack/react-query';
import { FileDown } from 'lucide-react';
import type { ComponentProps } from 'react';
import { send, type CallInput, type RouteName } from '../../api/call.ts';
import { Button } from '../../ui/button.tsx';
import { saveFile } from '../../ui/save-file.ts';
import { toastError } from '../../ui/toast.tsx';

/** Downloads a file that the server generates and may refuse. A plain link would save the error as the file. */
export async function download<Name extends RouteName>(name: Name, input: CallInput<Name>, filename: string) {
  saveFile(await (await send(name, input)).blob(), filename);
}

export function DownloadButton({ get, ...button }: ComponentProps<typeof Button> & { get(this: void): Promise<void> }) {
  const { mutate, isPending } = useMutation({ mutationFn: get, onError: toastError });
  return <Button icon={FileDown} busy={isPending} onClick={() => mutate()} {...button} />;
}
