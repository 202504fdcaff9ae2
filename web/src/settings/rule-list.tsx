import { ArrowDown, ArrowUp, Plus, Trash2 } from 'lucide-react';
import { useState, type ComponentType } from 'react';
import { useFieldArray, useFormContext, useWatch, type FieldValues } from 'react-hook-form';
import { Button, IconButton } from '../ui/button.tsx';

export interface RuleDescription {
  title: string;
  /** A rule matches when all of these do. */
  conditions: [what: string, patterns: string[] | undefined][];
}

interface RuleListProps<Rule> {
  blank: Rule;
  empty: string;
  describe(this: void, rule: Rule): RuleDescription;
  Fields: ComponentType<{ at: string }>;
}

function Summary<Rule>({ at, describe }: { at: string } & Pick<RuleListProps<Rule>, 'describe'>) {
  const rule = useWatch({ name: at }) as Rule | undefined;
  if (!rule) return null;
  const { title, conditions } = describe(rule);
  const given = conditions.filter(([, patterns]) => patterns?.length);
  return (
    <>
      <strong>{title}</strong>
      <span className="muted small">
        {given.map(([what, patterns = []]) => `${what} ${patterns.join(' or ')}`.trim()).join(' · ') || 'All mail'}
      </span>
    </>
  );
}

/** Edits the form's ordered `rules`. Only expanded rules render their fields, so a long list stays fast. */
export function RuleList<Rule extends FieldValues>({ blank, empty, describe, Fields }: RuleListProps<Rule>) {
  const { fields, append, remove, move } = useFieldArray({ name: 'rules' });
  const { trigger } = useFormContext();
  const [stored] = useState(() => new Set(fields.map(({ id }) => id)));
  const [toggled, setToggled] = useState<Record<string, boolean>>({});
  const [announcement, setAnnouncement] = useState('');
  const isOpen = (id: string) => toggled[id] ?? !stored.has(id);

  async function toggle(id: string, at: string): Promise<void> {
    if (isOpen(id) && !(await trigger(at, { shouldFocus: true }))) return;
    setToggled({ ...toggled, [id]: !isOpen(id) });
  }
  function shift(from: number, to: number): void {
    if (!fields[to]) return;
    move(from, to);
    setAnnouncement(`Rule ${from + 1} is now rule ${to + 1} of ${fields.length}.`);
  }

  return (
    <>
      {fields.length === 0 && <p className="muted">{empty}</p>}
      <ol className="rules" hidden={fields.length === 0}>
        {fields.map(({ id }, index) => {
          const [at, rule] = [`rules.${index}`, `rule ${index + 1}`];
          return (
            <li key={id}>
              <div className="rule-head">
                <span className="rule-number" aria-hidden>
                  {index + 1}
                </span>
                <button
                  type="button"
                  className="rule-summary"
                  aria-expanded={isOpen(id)}
                  onClick={() => void toggle(id, at)}
                >
                  <Summary at={at} describe={describe} />
                </button>
                <div className="rule-tools">
                  <IconButton
                    icon={ArrowUp}
                    label={`Move ${rule} up`}
                    aria-disabled={index === 0}
                    onClick={() => shift(index, index - 1)}
                  />
                  <IconButton
                    icon={ArrowDown}
                    label={`Move ${rule} down`}
                    aria-disabled={index === fields.length - 1}
                    onClick={() => shift(index, index + 1)}
                  />
                  <IconButton icon={Trash2} label={`Remove ${rule}`} onClick={() => remove(index)} />
                </div>
              </div>
              {isOpen(id) && (
                <div key={at} className="rule-fields stack">
                  <Fields at={at} />
                </div>
              )}
            </li>
          );
        })}
      </ol>
      <div className="row">
        <Button icon={Plus} onClick={() => append(blank)}>
          Add a rule
        </Button>
        <span className="visually-hidden" aria-live="polite">
          {announcement}
        </span>
      </div>
    </>
  );
}

/** The API takes one or many, and a form holds a list. */
export const listOf = (given: string | string[] | undefined): string[] => [given ?? []].flat();

/** A single pattern is saved as a string, as people usually write it. */
export const oneOrMany = (list: string[] = []): string | string[] => (list.length === 1 ? list[0]! : list);
