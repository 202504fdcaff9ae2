import { send, type Input, type RouteName } from '../api/call.ts';

/** For a file that the server makes on demand and may refuse, which a plain link would save as a broken download. */
export async function download<Name extends RouteName>(name: Name, input: Input<Name>, filename: string) {
  const bytes = await (await send(name, input)).arrayBuffer();
  const href = URL.createObjectURL(new Blob([bytes], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: filename }).click();
  URL.revokeObjectURL(href);
}
