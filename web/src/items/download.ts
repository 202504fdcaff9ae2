import { send, type Input, type RouteName } from '../api/call.ts';
import { saveFile } from '../ui/save-file.ts';

/** Downloads a file that the server generates and may refuse. A plain link would save the error as the file. */
export async function download<Name extends RouteName>(name: Name, input: Input<Name>, filename: string) {
  saveFile(await (await send(name, input)).blob(), filename);
}
