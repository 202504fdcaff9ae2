import { send, type Input, type RouteName } from '../api/call.ts';
import { saveFile } from '../ui/save-file.ts';

/** For a file that the server makes on demand and may refuse, which a plain link would save as a broken download. */
export async function download<Name extends RouteName>(name: Name, input: Input<Name>, filename: string) {
  saveFile(await (await send(name, input)).blob(), filename);
}
