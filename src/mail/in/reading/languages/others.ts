import type { Language } from './language.ts';

/** Languages in which no answer is read, though a client set to them may carry one. */
export const nordic: Partial<Language> = {
  on: 'den, på',
  wrote: 'skrev, kirjoitti, skrifaði',
  original: `ursprungligt meddelande, originalmeddelande, oprindelig meddelelse, oprindelig besked, opprinnelig melding,
    alkuperäinen viesti`,
  forwarded: 'vidarebefordrat meddelande, videresendt (?:meddelelse|melding|besked), välitetty viesti',
  from: 'från, fra, lähettäjä',
  to: 'till, til, vastaanottaja',
  dateOrSubject: 'skickat, sendt, dato, ämne, emne, lähetetty, aihe, päiväys',
  greeting: 'hej, hei, moi',
  signOff: `med vänlig(?:a)? hälsning(?:ar)?, (?:vänliga )?hälsningar, (?:med )?ven[ln]+ig hilsen, hilsen, mvh,
    (?:ystävällisin )?terveisin`,
  legal: `denna e-post\\S*, detta (?:meddelande|e-post\\S*), denne (?:e-?mail|e-post\\S*),
    tämä (?:viesti|sähköposti\\S*),
    konfiden[st]iel\\S*, fortrolig\\S*, luottamuksel\\S*, mottagare\\S*, modtager\\S*, mottaker\\S*, avs[äe]nd[ae]ren,
    afsenderen, vastaanottaja\\S*, personuppgifter`,
  deviceFiller: 'min, mitt, för, til',
  sentFrom:
    'skickat från, sendt fra, lähetetty, (?:hämta|skaffa) outlook för, (?:hent|få|last ned) outlook (?:til|for)',
};

export const centralAndEastern: Partial<Language> = {
  on: 'w dniu, dnia, dne, dňa, în, pe, στις',
  wrote: `napisał\\S*, pisze, napsal\\S*, napísal\\S*, írta, a scris, yazdı, написал\\S*, пишет, написав\\S*, пише,
    написа, έγραψε`,
  original: `(?:wiadomość oryginalna|oryginalna wiadomość), původní (?:zpráva|e-mail), pôvodná správa, eredeti üzenet,
    mesaj original, (?:özgün|orijinal) (?:ileti|mesaj), исходное сообщение, αρχικό μήνυμα`,
  forwarded: 'przekazana wiadomość, přeposlaná zpráva, пересылаемое сообщение, пересланное сообщение',
  from: 'od, nadawca, feladó, de la, kimden, gönderen, от, от кого, від, από',
  to: 'do, komu, címzett, către, kime, кому, προς',
  dateOrSubject: `wysłano, wysłane, temat, odesláno, předmět, odoslané, predmet, küldve, elküldve, dátum, tárgy,
    trimis, subiect, gönderildi, gönderilme, tarih, konu, отправлено, дата, тема, надіслано, στάλθηκε, ημερομηνία,
    θέμα`,
  greeting: 'cześć, dzień dobry, dobrý den, ahoj, merhaba, здравствуйте, добрый день, привет',
  signOff: 'pozdrawiam, z poważaniem, s pozdravem, üdvözlettel, cu stimă, saygılarımla, с уважением, з повагою',
  notice: `(?:nip|krs|regon|ičo|инн)\\W{1,3}\\d+, sp\\. z o\\. ?o, sąd rejonowy`,
  legal: `(?:ta|niniejsza) wiadomość, poufn\\S*, adresat\\S*, nadawc\\S*, tato zpráva, důvěrn\\S*, bu e-posta\\S*,
    gizli\\S*, gönderen\\S*, (?:это|данное|настоящее) (?:сообщение|письмо), конфиденциальн\\S*, отправител\\S*`,
  job: 'dyrektor, kierownik, główn, specjalist, ředitel, vedoucí, директор, руководитель, начальник, менеджер',
  deviceFiller: 'mojego, mého, meu, моего, для',
  sentFrom: 'wysłane z, odesláno z, trimis de pe, отправлено (?:с|из), надіслано з, στάλθηκε από, \\S{1,20} gönderildi',
};

export const asian: Partial<Language> = {
  on: '在, 于, 於, vào, pada, ב, בתאריך, في, เมื่อ',
  wrote:
    '写道, 寫道, 작성, 씀, 書きました, のメール, のメッセージ, đã viết, menulis, כתב\\S*, מאת, كتب\\S*, เขียนว่า, ने लिखा',
  original:
    '原始邮件, 原始郵件, 邮件原件, 回复的原邮件, 元のメッセージ, オリジナルメッセージ, 원본 (?:메시지|메일), pesan asli, הודעה מקורית, الرسالة الأصلية',
  forwarded: '转发的?邮件, 轉寄的?郵件, 転送(?:された)?メッセージ, 전달된 메시지',
  from: '发件人, 寄件者, 寄件人, 差出人, 送信者, 보낸 ?사람, từ, dari, מאת, من, จาก',
  to: '收件人, 收件者, 宛先, 받는 ?사람, đến, kepada, אל, إلى, ถึง',
  dateOrSubject: `发送时间, 发送日期, 时间, 日期, 寄件日期, 主题, 主旨, 送信日時, 日時, 日付, 件名, 보낸 ?날짜, 날짜, 제목, đã gửi, chủ đề, dikirim,
    subjek, נשלח, נושא, تاريخ الإرسال, الموضوع, ส่ง, เรื่อง`,
  greeting: '你好, 您好, お疲れ様です, お世話になっております, 안녕하세요',
  legal: '本邮件, 此邮件, 保密, 机密, 本メール, このメール, 機密, 送信者, 본 메일, 기밀',
  signOff: '谢谢, 謝謝, 此致, よろしくお願い(?:いた)?します, 감사합니다',
  sentFrom:
    '发自我的\\S*, 从我的\\S*, 從我的\\S*, 获取 ?outlook, \\S{1,12}から送信, 나의 .{1,20}에서 보냄, 내 .{1,20}에서 보냄, נשלח מה\\S*',
};
