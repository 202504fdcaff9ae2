// Outlook lays mail out with Word, and Gmail may drop a style sheet: so tables and inline styles. No text has a colour
// or a background of its own unless it has both, or a grey that reads on white and on black.

export const FONT = "font-family:-apple-system,'Segoe UI',Roboto,Helvetica,Arial,sans-serif";
export const WRAP = 'overflow-wrap:anywhere;word-break:break-word';
export const RULE = '1px solid #d0d4da';

/** For clients that honour it. The others recolour the mail themselves. */
export const DARK_MODE = `:root{color-scheme:light dark}
@media (prefers-color-scheme:dark){
.quiet{color:#a6adb7!important}
.card,.card td,.card th{border-color:#454a52!important}
.warning{background:#3d2f0b!important;color:#fbe3a1!important}
}`;

export const quiet = (style = ''): string => `class="quiet" style="color:#6e747d;${style}"`;

export const table = (rows: string, style = '', attributes = 'role="presentation"'): string =>
  `<table ${attributes} width="100%" cellpadding="0" cellspacing="0" border="0" style="${style}">${rows}</table>`;
