import type { Language } from './language.ts';

/** Languages in which no answer is read, though a mail program that is set to one of them may carry an answer. */
export const others: Language = {
  greeting: `hej, hei, moi, cześć, dzień dobry, dobrý den, ahoj, merhaba, здравствуйте, добрый день, привет, 你好, 您好, お疲れ様です,
    お世話になっております, 안녕하세요`,
  signOff: `[med] (vänlig|vänliga) (hälsning|hälsningar), hälsningar, [med] [venlig|vennlig] hilsen, mvh, [ystävällisin] terveisin,
    pozdrawiam, z poważaniem, s pozdravem, üdvözlettel, cu stimă, saygılarımla, с уважением, з повагою, 谢谢, 謝謝, 此致,
    よろしくお願いします, よろしくお願いいたします, 감사합니다`,
  device: `(skickat från|sendt fra|lähetetty|wysłane z|odesláno z|trimis de pe|отправлено (с|из)|надіслано з|στάλθηκε από)
    [min|mitt|mojego|mého|моего] (iphone*|ipad*|android*|samsung*|galaxy|outlook [för|til|for|для])+,
    (hämta|skaffa|hent|få|last ned|获取) outlook (för|til|for) (ios|android), 发自我的iphone, 发自我的ipad, 从我的iphone发送,
    從我的iphone傳送, iphoneから送信, ipadから送信, 나의 iphone에서 보냄, (iphone|ipad) umdan gönderildi`,
  subjectTag: `sv, vs, vb, vl, odp, ynt, vá, atb, ats, отв, ответ, відп, απ, σχετ, השב, رد, 回复, 回覆, 答复, 答覆, 返信, 회신, 답장, ekstern, 外部`,
  company: `ab, oy, oyj, aps, asa, sp z o o, s r o`,

  quotes: {
    on: 'den, på, w dniu, dnia, dne, dňa, în, pe, στις, 在, 于, 於, vào, pada, ב, בתאריך, في, เมื่อ',
    wrote: `skrev, kirjoitti, skrifaði, napisał*, pisze, napsal*, napísal*, írta, a scris, yazdı, написал*, пишет, написав*, пише,
      написа, έγραψε, 写道, 寫道, 작성, 씀, 書きました, のメール, のメッセージ, đã viết, menulis, כתב*, מאת, كتب*, เขียนว่า, ने लिखा`,
    quoting: 'citerar',
    original: `ursprungligt meddelande, originalmeddelande, oprindelig (meddelelse|besked), opprinnelig melding, alkuperäinen viesti,
      wiadomość oryginalna, oryginalna wiadomość, původní (zpráva|e-mail), pôvodná správa, eredeti üzenet, mesaj original,
      (özgün|orijinal) (ileti|mesaj), исходное сообщение, αρχικό μήνυμα, 原始邮件, 原始郵件, 邮件原件, 回复的原邮件, 元のメッセージ,
      オリジナルメッセージ, 원본 (메시지|메일), pesan asli, הודעה מקורית, الرسالة الأصلية`,
    forwarded: `vidarebefordrat meddelande, videresendt (meddelelse|melding|besked), välitetty viesti, przekazana wiadomość,
      přeposlaná zpráva, (пересылаемое|пересланное) сообщение, (转发|转发的)邮件, (轉寄|轉寄的)郵件, (転送|転送された)メッセージ, 전달된 메시지`,
    from: `från, fra, lähettäjä, od, nadawca, feladó, de la, kimden, gönderen, от, от кого, від, από, 发件人, 寄件者, 寄件人, 差出人,
      送信者, 보낸 사람, 보낸사람, từ, dari, מאת, من, จาก`,
    to: `till, til, vastaanottaja, do, komu, címzett, către, kime, кому, προς, 收件人, 收件者, 宛先, 받는 사람, 받는사람, đến, kepada,
      אל, إلى, ถึง`,
    dateOrSubject: `skickat, sendt, dato, ämne, emne, lähetetty, aihe, päiväys, wysłano, wysłane, temat, odesláno, předmět, odoslané,
      predmet, küldve, elküldve, dátum, tárgy, trimis, subiect, gönderildi, gönderilme, tarih, konu, отправлено, дата, тема, надіслано,
      στάλθηκε, ημερομηνία, θέμα, 发送时间, 发送日期, 时间, 日期, 寄件日期, 主题, 主旨, 送信日時, 日時, 日付, 件名, 보낸 날짜, 보낸날짜,
      날짜, 제목, đã gửi, chủ đề, dikirim, subjek, נשלח, נושא, تاريخ الإرسال, الموضوع, ส่ง, เรื่อง`,
  },
};
