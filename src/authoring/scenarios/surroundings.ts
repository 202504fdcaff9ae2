// Stands in for what a scenario's scripts read outside their item: lists, files, other items and relatives.
import { NIL, v5 as uuid } from 'uuid';
import type { OtherItems, ScriptData } from '../../engine/context.ts';
import { ListIndex } from '../../engine/list-index.ts';
import { checkedContent, fromObjects } from '../../lists/content.ts';
import type { Invoice } from '../../model/invoice.ts';
import type { ItemSummary } from '../../model/item.ts';
import { isObject, own, type JsonObject } from '../../model/json.ts';
import { keyText } from '../../model/keys.ts';
import { scriptError } from '../../model/problem.ts';
import { sha256 } from '../../runtime/crypto.ts';
import type { Scenario, ScenarioFile } from './format.ts';

export function listIndexOf(name: string, rows: NonNullable<Scenario['lists']>[string]): ListIndex {
  const content = checkedContent(fromObjects(rows), { overlaps: true });
  const stamp = { version: 1, by: 'the scenario', at: '' };
  return new ListIndex({ name, ...stamp, ...content, editors: [], overlaps: true, since: rows.map(() => 1) });
}

const nulls = (keys: string) => Object.fromEntries(keys.split(' ').map((key) => [key, null]));
const filled = (keys: string, given: unknown) => ({ ...nulls(keys), ...(isObject(given) ? given : {}) });

const invoiceOf = (given: JsonObject) =>
  ({
    kind: 'invoice',
    ...filled('number issued due currency net tax payable order buyerReference', given),
    seller: filled('name vat iban', given.seller),
    buyer: filled('name vat', given.buyer),
    lines: (Array.isArray(given.lines) ? given.lines : []).map((line) => filled('name quantity net account', line)),
  }) as Invoice;

/** It has only what scripts are shown of another item. */
const otherItem = (name: string, folder: string, given: object) =>
  ({
    id: uuid(name, NIL),
    folder,
    state: null,
    open: true,
    version: 1,
    subject: '',
    fields: {},
    editors: {},
    ...given,
  }) as ItemSummary;

export function surroundingsOf(file: ScenarioFile, scenario: Scenario, folder: string) {
  const [lists, files] = [
    { ...file.lists, ...scenario.lists },
    { ...file.files, ...scenario.files },
  ];
  const indexes = new Map<string, ListIndex>();
  const items = (scenario.items ?? file.items ?? []).map((given, index) => otherItem(`other ${index}`, folder, given));
  const givenParent = scenario.parent ?? file.parent;
  const parent = givenParent && otherItem('parent', 'parent', givenParent);
  /** The parent and the children, by id. */
  const relatives = new Map(parent ? [[parent.id, parent]] : []);

  const data: ScriptData = {
    rows(query) {
      const rows = own(lists, query.list);
      if (!rows)
        throw scriptError(`there is no list "${query.list.slice(0, 100)}"; give its rows in the scenario's "lists"`);
      return indexes.getOrInsertComputed(query.list, (name) => listIndexOf(name, rows)).answer(query);
    },
    reading({ hash, kind }) {
      const { text = null, invoice } = Object.entries(files).find(([name]) => sha256(name) === hash)?.[1] ?? {};
      return kind === 'text' ? text : invoice ? invoiceOf(invoice) : null;
    },
  };
  const others: OtherItems = {
    withKey: ({ names, text }) => items.filter(({ fields }) => keyText(names, fields) === text),
    relatives: (wanted) => wanted.map(({ id }) => relatives.get(id)!),
  };
  return { data, others, relatives, parent };
}
