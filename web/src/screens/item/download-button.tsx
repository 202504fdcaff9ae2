import { useMutation } from '@tanstack/react-query';
import { FileDown } from 'lucide-react';
import type { ComponentProps } from 'react';
import { Button } from '../../ui/button.tsx';
import { toastError } from '../../ui/toast.tsx';

export function DownloadButton({ get, ...button }: ComponentProps<typeof Button> & { get(this: void): Promise<void> }) {
  const { mutate, isPending } = useMutation({ mutationFn: get, onError: toastError });
  return <Button icon={FileDown} busy={isPending} onClick={() => mutate()} {...button} />;
}
