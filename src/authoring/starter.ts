import { readFile } from 'node:fs/promises';
import { packagePath } from '../runtime/package.ts';
import { tableJsonSchema } from './table-schema.ts';

const SCHEMA = '.buckslip/table.schema.json';
const TYPES = '.buckslip/scripts.d.ts';

const tableOf = (name: string) => `{
  "$schema": "./${SCHEMA}",
  "description": "A request goes to its creator's manager, who answers by replying to the mail.",
  "fields": {
    "type": "object",
    "additionalProperties": false,
    "properties": { "amount": { "title": "Amount", "type": "number", "exclusiveMinimum": 0 } }
  },
  "scriptFile": "${name}.js",
  "final": ["Approved", "Rejected"],
  "rules": [
    { "state": "Approved", "onlyAfter": { "outcome": "approve", "in": "Pending" } },
    { "state": "Approved", "notByCreatorAlone": true, "frozen": true }
  ],
  "rows": [
    { "name": "Submit", "event": "onCreate", "newState": "Pending" },
    { "name": "Ask", "event": "onEnter", "state": "Pending", "action": "ask({ to: manager() })" },
    { "name": "Remind", "event": "onTimer", "state": "Pending", "every": "2bd", "action": "remind()" },
    { "name": "Approve", "event": "onReceive", "state": "Pending", "outcome": "approve", "newState": "Approved" },
    { "name": "Reject", "event": "onReceive", "state": "Pending", "outcome": "reject", "newState": "Rejected" },
    { "name": "Tell", "event": "onEnter", "state": ["Approved", "Rejected"], "action": "tellCreator()" }
  ]
}
`;

const scriptOf = (name: string) => `/// <reference path="./${TYPES}" />
// Every row of ${name}.json may use what is declared here.

function manager() {
  const creator = item.createdBy ?? fail('A request needs a verified sender.');
  return user(creator)?.manager ?? fail(\`\${creator} has no manager to ask.\`);
}

function tellCreator() {
  mail({ to: item.createdBy, text: \`Your request was \${item.state.toLowerCase()} by \${event.actor}.\` });
}
`;

const SCENARIOS = `{
  "people": { "ann": { "manager": "max" }, "max": {} },
  "scenarios": [
    {
      "name": "The manager is reminded, and approves",
      "steps": [
        { "create": "A new chair", "by": "ann", "fields": { "amount": 240 }, "expect": { "pending": "max" } },
        { "wait": "2bd", "expect": { "mail": { "to": "max", "reason": "reminder" } } },
        { "reply": "Approved", "by": "max", "expect": { "state": "Approved", "mail": { "to": "ann" } } }
      ]
    },
    {
      "name": "The creator cannot answer, and the manager rejects",
      "steps": [
        { "create": "A new desk", "by": "ann", "fields": { "amount": 900 } },
        { "answer": "approve", "by": "ann", "expect": { "refused": "forbidden" } },
        { "answer": "reject", "by": "max", "expect": { "state": "Rejected" } }
      ]
    }
  ]
}
`;

/**
 * The DOM's types are left out, as their `event` would hide ours. Each script is a module, so tables share no names.
 */
const JSCONFIG = `{
  "compilerOptions": {
    "checkJs": true,
    "strict": false,
    "target": "es2023",
    "lib": ["es2023"],
    "types": [],
    "moduleDetection": "force"
  },
  "include": ["*.js", "${TYPES}"]
}
`;

/** A table, its script and its scenarios, by file name. The name must be one that a table can have. */
export const starterFiles = (name: string): Record<string, string> => ({
  [`${name}.json`]: tableOf(name),
  [`${name}.js`]: scriptOf(name),
  [`${name}.test.json`]: SCENARIOS,
});

/** The files that let an editor complete tables and scripts offline, by file name. */
export const editorFiles = async (): Promise<Record<string, string>> => ({
  [SCHEMA]: `${JSON.stringify(tableJsonSchema(), null, 2)}\n`,
  [TYPES]: await readFile(packagePath('schemas/scripts.d.ts'), 'utf8'),
  'jsconfig.json': JSCONFIG,
});
