import type { Program, ScriptResults } from '../../engine/scripts.ts';
import type { Json } from '../../model/json.ts';
import type { PlainScope, ScriptAnswer, ScriptCall } from './transcript.ts';

/** The pipe on which a script asks the server, a line of JSON each way. */
export const QUESTIONS_FD = 4;

export interface Setup {
  program: Program;
  scope: PlainScope;
}

/** From the server to a script process. The first one brings the setup. */
export interface Order {
  setup?: Setup;
  call: ScriptCall;
}

/** After statements, it brings all that the scripts have done so far, even if they failed. */
export interface Report extends ScriptAnswer {
  results?: ScriptResults;
}

export interface Question {
  name: 'user' | 'get' | 'list' | 'create' | 'change' | 'transition' | 'delete';
  args: Json[];
}
