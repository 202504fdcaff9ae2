// Model-written imitations of how clients lay out a reply. Each takes what was typed and the text that is quoted.
type Client = (own: string, quote: string) => string;

const DESK = 'Invoices <invoices@flow.test>';
export const WROTE = `On Tue, 2 Mar 2027 at 14:05, ${DESK} wrote:`;

const marked = (quote: string) =>
  quote
    .split('\n')
    .map((line) => `> ${line}`)
    .join('\n');
const above =
  (header: string): Client =>
  (own, quote) =>
    `${own}\n\n${header}\n${marked(quote)}\n`;
const below =
  (header: string): Client =>
  (own, quote) =>
    `${header}\n${marked(quote)}\n\n${own}\n`;
const unmarked =
  (header: string): Client =>
  (own, quote) =>
    `${own}\n\n${header}\n\n${quote}\n`;
const fields = (labels: string, lead = '') => {
  const [from, sent, to, subject] = labels.split('|');
  return unmarked(`${lead}${from}: ${DESK}\n${sent}: 2027-03-02 14:05\n${to}: Nora Velde\n${subject}: Approved`);
};

export const TEXT_CLIENTS: Record<string, Client> = {
  Gmail: above(`On Tue, Mar 2, 2027 at 2:05\u202fPM Invoices <\ninvoices@flow.test> wrote:\n`),
  'Gmail, wrapped before the verb': above(`On Tue, Mar 2, 2027 at 2:05 PM ${DESK}\nwrote:\n`),
  'Gmail in German': above(`Am Di., 2. März 2027 um 14:05 Uhr schrieb Invoices <\ninvoices@flow.test>:\n`),
  'Gmail in French': above(`Le mar. 2 mars 2027 à 14:05, ${DESK} a\nécrit\u00a0:\n`),
  'Gmail in Portuguese': above(`Em ter., 2 de mar. de 2027 às 14:05, ${DESK}\nescreveu:\n`),
  'Gmail in European Portuguese': above(`${DESK} escreveu (terça, 2/03/2027\nà(s) 14:05):\n`),
  'Gmail in Italian': above(`Il giorno mar 2 mar 2027 alle ore 14:05 Invoices <\ninvoices@flow.test> ha scritto:\n`),
  'Gmail in Polish': above(`wt., 2 mar 2027 o 14:05 ${DESK} napisał(a):\n`),
  'Gmail in Russian': above(`вт, 2 мар. 2027 г. в 14:05, ${DESK}:\n`),
  'Gmail in Korean': above(`2027년 3월 2일 (화) 오후 2:05, ${DESK}님이 작성:\n`),
  'Gmail in Chinese': above(`${DESK} 于2027年3月2日周二 14:05写道：\n`),
  'Gmail in Hebrew': above(`\u202bבתאריך יום ג׳, 2 במרץ 2027 ב-14:05 מאת ${DESK}:\u202c\n`),
  'Apple Mail': (own, quote) => `${own}\n\nSent from my iPad\n\n${marked(`${WROTE}\n\n\ufeff${quote}`)}`,
  'Apple Mail in Dutch': above(`Op 2 mrt 2027 om 14:05 heeft ${DESK} het volgende geschreven:\n`),
  Thunderbird: below('On 3/2/27 2:05 PM, Invoices wrote:'),
  'Thunderbird in Finnish': below('Invoices kirjoitti 2.3.2027 klo 14.05:'),
  mutt: below(`* ${DESK} [2027-03-02 14:05]:`),
  Gnus: below(`${DESK} writes:\n`),
  Horde: below(`Quoting ${DESK}:\n`),
  Roundcube: below('Am 2027-03-02 14:05, schrieb Invoices:'),
  Proton: above(
    `Sent with Proton Mail secure email.\n\n------- Original Message -------\nOn Tuesday, March 2nd, 2027 at 2:05 PM, ${DESK} wrote:\n\n`,
  ),
  Yahoo: (own, quote) => ` ${own}\n    On Tuesday, March 2, 2027 at 02:05:00 PM CET, ${DESK} wrote:  \n \n ${quote}`,
  'Yahoo for Android': (own, quote) =>
    `${own}\n\nSent from Yahoo Mail on Android\n \n  On Tue, Mar 2, 2027 at 14:05, ${DESK} wrote:   ${quote}`,
  Zoho: unmarked(`---- On Tue, 02 Mar 2027 14:05:00 +0100 ${DESK} wrote ---`),
  Zimbra: unmarked(
    `----- Mail original -----\nDe: ${DESK}\nÀ: Nora\nEnvoyé: Mardi 2 Mars 2027 14:05:00\nObjet: Facture`,
  ),
  GroupWise: unmarked(`>>> ${DESK} 3/2/2027 2:05 PM >>>`),
  Notes: unmarked(`${DESK} wrote on 02/03/2027 14:05:00:`),
  'Notes, older': unmarked(`${DESK}\n02/03/2027 14:05\n\nTo\nNora Velde/Corp\ncc\n\nSubject\nApproved`),
  Samsung: (own, quote) =>
    `${own}\n-------- Original message --------From: ${DESK} Date: 02/03/2027 14:05 ${quote.replaceAll('\n', '')}`,
  GMX: unmarked(`Gesendet: Dienstag, 02. März 2027 um 14:05 Uhr\nVon: ${DESK}\nAn: Nora\nBetreff: Approved`),
  Outlook: fields('From|Sent|To|Subject'),
  'Outlook on the web': fields(
    'From|Sent|To|Subject',
    `Get Outlook for Android<https://aka.ms/x>\n${'_'.repeat(32)}\n`,
  ),
  'Outlook in bold': fields('*From|*Sent|*To|*Subject'),
  'Outlook in Spanish': fields('De|Enviado el|Para|Asunto', '-----Mensaje original-----\n'),
  'Outlook in Swedish': fields('Från|Skickat|Till|Ämne'),
  'Outlook in Japanese': fields('差出人|送信日時|宛先|件名'),
  'Outlook in a language with no table': fields('Saatja|Saadetud|Adressaat|Teema', '-----Algne sõnum-----\n'),
  'a client that gives no header': (own, quote) => `${own}\n\n${marked(quote)}`,
};

const lines = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('\n', '<br>');
const FIELDS = `<b>From:</b> ${lines(DESK)}<br><b>Sent:</b> 02 March 2027 14:05<br><b>Subject:</b> Approved`;

export const HTML_CLIENTS: Record<string, Client> = {
  Gmail: (own, quote) =>
    `<div dir="ltr">${own}</div><br><div class="gmail_quote"><div class="gmail_attr">${lines(WROTE)}<br></div>` +
    `<blockquote class="gmail_quote">${lines(quote)}</blockquote></div><span>-- </span><br><div class="gmail_signature">Nora</div>`,
  Outlook: (own, quote) =>
    `<html><head><style><!-- p.MsoNormal {margin:0} --></style></head><body><p class=MsoNormal>${own}<o:p></o:p></p>` +
    `<p class=MsoNormal><o:p>&nbsp;</o:p></p><div style="border-top:solid #E1E1E1 1.0pt"><p>${FIELDS}</p></div>${lines(quote)}`,
  'Outlook on the web': (own, quote) =>
    `<div>${own}</div><div id="Signature"><div>Buying Team</div></div><hr><div id="divRplyFwdMsg">${FIELDS}</div><div>${lines(quote)}</div>`,
  'Apple Mail': (own, quote) =>
    `${own}<br><div><blockquote type="cite"><div>${lines(WROTE)}</div><br>${lines(quote)}</blockquote></div>`,
  Thunderbird: (own, quote) =>
    `<div class="moz-cite-prefix">On 3/2/27 14:05, Invoices\n wrote:<br></div>\n<blockquote type="cite">${lines(quote)}</blockquote>\n<p>${own}</p>`,
  Yahoo: (own, quote) =>
    `<div>${own}</div><div class="yahoo_quoted"><div>${lines(WROTE)}</div><div>${lines(quote)}</div></div>`,
  Proton: (own, quote) =>
    `<div>${own}</div><div class="protonmail_quote">${lines(WROTE)}<blockquote class="protonmail_quote">${lines(quote)}</blockquote></div>`,
  Zimbra: (own, quote) =>
    `<div>${own}</div><hr id="zwchr"><div data-marker="__HEADERS__">${FIELDS}</div><div data-marker="__QUOTED_TEXT__">${lines(quote)}</div>`,
  Roundcube: (own, quote) =>
    `<p id="reply-intro">Invoices, 2 March:</p><blockquote type="cite">${lines(quote)}</blockquote><p>${own}</p>`,
};
