/** Makes the `html` template tag. */
export function createHtmlTag() {
  const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

  // A class, so that no data in an item can pass for markup.
  class Markup {
    readonly #text: string;

    constructor(text: string) {
      this.#text = text;
    }

    toString(): string {
      return this.#text;
    }

    toJSON(): string {
      return this.#text;
    }
  }

  const escape = (value: unknown) => String(value).replace(/[&<>"']/g, (sign) => ENTITIES[sign]!);

  function render(value: unknown): string {
    if (value === null || value === undefined) return '';
    if (value instanceof Markup) return value.toString();
    return Array.isArray(value) ? value.map(render).join('') : escape(value);
  }

  return function html(strings: TemplateStringsArray, ...values: unknown[]): { toString(): string } {
    if (!Array.isArray(strings?.raw)) throw new TypeError('html is a template tag; write html`<p>${text}</p>`');
    let text = '';
    for (let i = 0; i < strings.length; i++) text += (strings[i] ?? strings.raw[i]) + render(values[i]);
    return new Markup(text);
  };
}
