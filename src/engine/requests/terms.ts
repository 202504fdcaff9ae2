import type { AskOptions } from '../../model/effect.ts';
import { Refusal } from '../../model/problem.ts';
import { DEFAULT_CHOICES, type Policy, type Terms } from '../../model/request.ts';
import { listOf, suggest } from '../../model/schema.ts';
import { resolveAttachments } from '../attachments.ts';
import type { Table } from '../table/compile.ts';
import type { Turn } from '../turn.ts';

const mistake = (detail: string) => new Refusal('script_error', detail);

export const sameChoice = (a: string, b: string): boolean => a.trim().toLowerCase() === b.trim().toLowerCase();

export const isCovered = ({ covers }: Terms, name: string): boolean => covers === null || covers.includes(name);

function groupsOf({ to, policy, groups }: AskOptions): Terms['groups'] {
  if (groups && (to !== undefined || policy !== undefined)) throw mistake('give either groups, or to and policy');
  const given = groups ?? (to === undefined ? [] : [{ to, policy }]);
  if (given.length === 0) throw mistake('to is missing: there is nobody to ask');
  if (given.length > 1 && given.some((group) => group.policy === 'most')) {
    throw mistake('policy "most" is a poll, and cannot be one of several groups that must agree');
  }
  return given.map((group) => ({ to: listOf(group.to), policy: (group.policy ?? 'all') as Policy }));
}

function choicesOf(options: AskOptions): Pick<Terms, 'choices' | 'decisive'> {
  const choices = options.choices ?? DEFAULT_CHOICES;
  const twin = choices.find((choice, index) => choices.findIndex((other) => sameChoice(choice, other)) < index);
  if (twin) throw mistake(`the choice "${twin}" is there twice`);
  const decisive = listOf(options.decisive).map((wanted) => {
    const choice = choices.find((one) => sameChoice(one, wanted));
    if (!choice) throw mistake(`decisive names "${wanted}", which is no choice; ${suggest(wanted, choices)}`);
    return choice;
  });
  return { choices, decisive };
}

/** A misspelt name would leave the real field free to change under an approval. */
function coversOf({ item }: Turn, table: Table, options: AskOptions): Terms['covers'] {
  if (options.covers === undefined) return null;
  const covers = listOf(options.covers);
  const known = ['subject', 'text', 'attachments', ...table.fieldLabels.keys(), ...Object.keys(item.fields)];
  const unknown = table.fieldLabels.size ? covers.find((name) => !known.includes(name)) : undefined;
  if (unknown) throw mistake(`covers names "${unknown}", which is no field; ${suggest(unknown, known)}`);
  return covers;
}

export function termsOf(turn: Turn, table: Table, options: AskOptions): Terms {
  const { inOrder = false, self = false, receipt = true, subject, text, html, attachments } = options;
  return {
    groups: groupsOf(options),
    ...choicesOf(options),
    covers: coversOf(turn, table, options),
    except: listOf(options.except),
    reassigned: [],
    inOrder,
    self,
    receipt,
    subject,
    text,
    html,
    attachments: attachments && resolveAttachments(turn, attachments),
  };
}
