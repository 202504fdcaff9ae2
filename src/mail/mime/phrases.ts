// The wording of automatic mail. Each entry is a pattern, matched without regard to case against one line of text
// with single spaces. Subjects are matched from their start only: what follows "Re:" was written by someone else.

const any = (...lists: string[]): string => `(?:${lists.join('|')})`;
const pattern = (source: string): RegExp => new RegExp(source, 'iu');

const WORD_END = '(?![\\p{Script=Latin}\\d])';
/** A label stands alone, or is set off from what follows. "Automatic reply is broken" is a person's complaint. */
const LABEL_END = '(?= ?(?:[:\\])*!.(\\[/|]|[-–—] |$)| (?:re|aw|from|von|de|van|da):? )';
const label = (phrases: string): string => `^[\\[(* ]{0,4}(?<sign>${phrases})${LABEL_END}`;

export const GATEWAY_TAGS = /^(?:[[*]{1,3} ?(?:ext\p{L}*|spam|caution|bulk)[^\]*]{0,30}[\]*]{1,3}:? ?|ext\p{L}*: )+/iu;

export const REPLY_PREFIX = pattern('^(?:re|fwd?|aw|wg|antw|doorst|tr|rv|r|i|res|enc|sv|vs|vb|odp|回复|转发) ?:');

export const DAEMON = /(?:^|[<" ])(?:mailer[-_. ]?daemon|mail[-_.]?daemon|mail delivery (?:sub)?system|mdaemon)\b/i;
export const POSTMASTER = /(?:^|[<" ])post[-_]?master(?:[@>]|$)/i;
export const NO_REPLY = pattern(
  `^(?:[^@]*[-_.+])?${any(
    'no[-_.]?reply|do[-_.]?not[-_.]?(?:reply|respond)|auto[-_.]?(?:reply|responder)',
    'ne[-_.]?pas[-_.]?repondre|nicht[-_.]?antworten|keine[-_.]?antwort|no[-_.]?responder|nao[-_.]?respond(?:a|er)',
    'non[-_.]?rispondere|niet[-_.]?beantwoorden',
  )}(?:[-_.+\\d][^@]*)?@|^bounces?(?:[-+][^@]*)?@`,
);

export const BOUNCE = pattern(
  label(
    any(
      'undeliver(?:able|ed)(?: mail| message)?(?: returned to sender)?|returned mail',
      'failure notice|non[- ]?delivery report',
      '(?:e?mail |message )?delivery (?:status notification|notification|has failed)|mail system error',
      '(?:e?mail|message) (?:delivery (?:failed|failure|status report)|not delivered|could not be delivered)',
      'delivery (?:failure|delayed)(?=:)|warning: (?:could not send message|message [\\w-]+ delayed).*',
      'permanent delivery failure|message delivery has failed|(?:e?mail|message) (?:failure|undeliverable|bounced)',
      'there was an error sending your mail|ndn(?=:)|ваше сообщение не доставлено|メール(?:配信)?エラー(?:通知)?',
      'unzustellbar|non remis|no se puede entregar|non recapitabile|onbestelbaar|não é possível entregar',
      'olevererbart|kan ikke leveres|nie można dostarczyć|не удается доставить|配信不能|未送达|无法投递|退信',
    ),
  ),
);

/** Feedback loops that are older than RFC 5965. */
export const COMPLAINT = /^complaint about message from(?= [\d.:a-f]+$)/i;

export const RECEIPT = pattern(
  `^(?<sign>${any(
    '(?:not )?read|delivered|relayed|(?:read|return) receipt(?: \\(\\w+\\))?|disposition notification',
    '(?:nicht )?gelesen|zugestellt|lesebestätigung|empfangsbestätigung(?: \\(\\w+\\))?',
    '(?:non )?lu|remis|accusé de (?:réception|lecture)(?: \\(\\p{L}+\\))?|(?:no )?leído|entregado',
    '(?:non )?lett[oa]|recapitato|(?:niet )?gelezen|afgeleverd|(?:não )?lid[oa]|entregue',
    'läst|læst|lest|luettu|przeczytano|přečteno|прочитано|開封済み|已读|읽음',
  )})(?: ?:|(?<=\\)) -)`,
);

const AUTO_REPLY_NAMES = any(
  '(?:out of (?:the )?office |vacation )?auto(?:matic|mated)?[- ]?(?:reply|response|responder|answer)',
  '(?:out[- ]of[- ](?:the[- ])?office|vacation) (?:reply|response)',
  'automatische antwort|autoantwort|abwesenheitsnotiz|réponse automatique|respuesta automática|autorespuesta',
  'risposta automatica|automatisch antwoord|resposta automática|resposta automàtica|răspuns automat',
  'autosvar|automatiskt? svar|automaattinen vastaus|odpowiedź automatyczna|automatyczna odpowiedź|autoodpowiedź',
  'automatická odpověď|automatická odpoveď|automatikus válasz|automatski odgovor|samodejni odgovor|otomatik yanıt',
  'αυτόματη απάντηση|автоматический ответ|автоответ|автоматична відповідь|автоматичен отговор|תשובה אוטומטית|رد تلقائي',
  '自動応答|自動返信|自动回复|自动答复|自動回覆|자동 ?(?:회신|응답)|balasan otomatis|trả lời tự động',
);

export const AUTO_REPLY = pattern(
  any(
    label(AUTO_REPLY_NAMES),
    `^auto: .{0,120}?(?:out of (?:the )?office|außer haus|abwesend|absent|ausente|assente|afwezig)`, // Notes
  ),
);

export const ABSENCE = pattern(
  `^(?:[\\[(* ]{0,4}|[\\p{L} .'-]{1,60} (?:is|ist|est|está|è) )(?<sign>${any(
    "(?:i am |i'm )?(?:out[- ]of[- ](?:the[- ])?office|away(?: from (?:my|the) \\p{L}+)?)",
    "(?:i am |i'm )?on (?:annual |parental |maternity )?(?:vacation|holiday|leave)",
    'ooo|oof|auto(?=:)|vacation(?= ?:| re:|$)|abwesend|abwesenheit(?= ?:|$)|außer haus|nicht im büro|im urlaub',
    "absente?|absence(?: du bureau)?(?= ?:|$)|message d'absence|en congés?",
    'ausente|fuera de (?:la )?oficina|de vacaciones',
    'fuori (?:sede|ufficio)|assente|afwezig(?:heid(?:sbericht)?)?|niet aanwezig',
    'fora do escritório|ausência temporária|de férias',
    'frånvaro|fravær|ikke til stede|poissa|poza biurem|mimo kancelář|házon kívül|вне офиса|нет на месте|不在|부재중',
  )})${WORD_END}`,
);

const EMOJI = '(?:\\[[\\p{L} ]{1,20}\\]|\\p{Extended_Pictographic})';

/** These are Outlook's reactions, which no header marks, and Gmail's where a gateway has dropped the JSON part. */
export const REACTION = pattern(
  `^\\[(?:like|heart|celebrate|laugh|surprised|sad)\\] |^(?:${EMOJI}[^:!?]{0,100}?|[^.:!?]{0,100}?)(?<sign>${any(
    'reacted to your message ?:|hat auf (?:ihre|deine) nachricht reagiert ?:|reagierte auf ihre nachricht ?:',
    'a réagi à votre message ?:|(?:reaccionó|ha reaccionado) a [st]u mensaje ?:|ha reagito al (?:tuo )?messaggio ?:',
    '(?:heeft gereageerd op|reageerde op) (?:uw|je) bericht ?:|heeft op (?:uw|je) bericht gereageerd ?:',
    'reagiu (?:à|a) sua mensagem ?:|reacted via gmail',
  )})`,
);

const HELLO = 'hello|hi|dear|hallo|guten tag|sehr geehrte|bonjour|hola|buongiorno|gentile|beste|geachte|olá';
const GREETING = `(?:(?:${HELLO})${WORD_END}[^,.!]{0,40}[,.!] )?`;
const THANKS =
  '(?:(?:thanks?|many thanks|vielen dank|danke|merci|gracias|grazie|bedankt|dank|obrigad[oa])\\b[^.!]{0,60}[.!] )?';

const THIS_IS = '(?:this is an?|dies ist eine|ceci est une|esta es una|questa è una|dit is een|esta é uma)';

export const SAYS_AUTOMATIC = pattern(
  `^[*\\[ -]{0,6}${GREETING}${THANKS}${THIS_IS} (?<sign>${any(
    AUTO_REPLY_NAMES,
    'automatically generated (?:reply|response)|automatisch (?:erstellte|generierte) antwort',
  )})${WORD_END}`,
);

const NO_BUT = '(?!.*\\b(?:but|however|approved?|rejected|aber|mais|pero|ma|maar|mas)\\b)';

/**
 * A person may be away and still answer. So a notice must open with the absence, say what to do meanwhile, and have no
 * "but".
 */
export const ABSENCE_NOTICE = pattern(
  `^${NO_BUT}${GREETING}${THANKS}(?<sign>${any(
    "i(?: am|'m| will be) (?:currently |now )?(?:out of (?:the )?office|away)",
    "i(?: am|'m| will be) (?:currently |now )?on (?:\\p{L}+ )?(?:leave|vacation|holiday)",
    'ich bin [^!?]{0,60}?(?:abwesend|nicht im (?:büro|haus)|außer haus|im urlaub|nicht erreichbar)',
    'je (?:suis|serai) (?:actuellement )?(?:absent|en congé)',
    '(?:estoy|estaré) (?:fuera de la oficina|ausente|de vacaciones)',
    '(?:sono|sarò) (?:fuori (?:ufficio|sede)|assente|in ferie)|ik ben [^!?]{0,60}?(?:afwezig|niet aanwezig)',
    '(?:estou|estarei) (?:ausente|fora do escritório|de férias)',
  )}).*${any(
    'for (?:any(?:thing)? )?(?:urgent|immediate)|if (?:it|this|your \\p{L}+) is urgent',
    '(?:respond|reply|get back) [^.]{0,50}(?:my|i) return',
    "in dringenden fällen|nicht weitergeleitet|en cas d'urgence|pour toute (?:urgence|demande urgente)",
    'para (?:asuntos|temas|assuntos) urgentes|e[nm] caso de urg[eê]ncia',
    'per (?:urgenze|(?:questioni|comunicazioni) urgenti)',
    'voor (?:dringende|urgente) (?:zaken|vragen)',
  )}`,
);
