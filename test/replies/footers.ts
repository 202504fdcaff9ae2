// Model-written and model-labelled. One a line, with ⏎ for a line break.
import { replies } from './wordings.ts';

export const FOOTERS = replies(`
  The contents of this email are private and may be subject to legal privilege. If it has reached you by mistake, please tell us and delete it. Do not copy or forward it.
  NOTICE: Information in this transmission is proprietary to Acme Inc. Any review, retransmission or use by persons other than the named recipient is forbidden. If you are not that recipient, destroy all copies.
  If you have received this in error, please contact the sender and delete the material from any computer.
  Internet communications are not secure and therefore Acme does not accept legal responsibility for the contents of this message.
  Les informations contenues dans ce courrier électronique sont confidentielles. Si vous n'en êtes pas le destinataire, merci de le détruire et d'en avertir l'émetteur.
  De informatie in dit bericht is vertrouwelijk en alleen bedoeld voor de ontvanger. Als u niet de bedoelde ontvanger bent, verzoeken wij u het te verwijderen.
  Acme Holdings Ltd is a company incorporated in England under number 0123456. Its registered address is 4 Mill Lane, Leeds LS1 4AB.
  This e-mail and any files sent with it are for the named addressee only. If you are not the addressee, you must not use or disclose them. Acme accepts no responsibility for changes made after it was sent.
  We process personal information in line with data protection law. To learn how, see acme.example/privacy.
  Although Acme has taken reasonable precautions to ensure no viruses are present, it cannot accept responsibility for any loss arising from the use of this email or attachments.
  PRIVILEGED AND CONFIDENTIAL⏎This message is intended for the use of the individual to whom it is addressed. If the reader is not the intended recipient, any dissemination is strictly prohibited.
  Der Inhalt dieser E-Mail ist ausschließlich für den bezeichneten Empfänger bestimmt. Wenn Sie nicht der vorgesehene Empfänger sind, löschen Sie sie bitte.
  La información contenida en esta comunicación es confidencial y va dirigida exclusivamente a su destinatario. Si usted no lo es, le rogamos que la elimine.
  Ai sensi del Regolamento UE 2016/679, le informazioni contenute in questa email sono riservate. Se non siete i destinatari, siete pregati di cancellarla.
  As informações contidas neste e-mail são confidenciais e destinadas exclusivamente ao destinatário. Se você não é o destinatário, apague-o imediatamente.
  This communication does not constitute legal advice and should not be relied upon as such.
  The views in this message are those of the author and do not necessarily reflect those of Acme.
  Email sent to or from the council may be disclosed under the Freedom of Information Act.
  Acme LLP is a limited liability partnership registered in England and Wales (OC301234). A list of members is open to inspection at our office.
  **********⏎This email and any files transmitted with it are confidential and intended solely for⏎the use of the individual or entity to whom they are addressed. If you have received⏎this email in error please notify the system manager.⏎**********
  This email is confidential. If you are not the intended recipient, please delete it.
  This email is confidential.⏎If you are not the intended recipient, please delete it.⏎Do not copy or disclose it.
  Please consider the environment before printing.
  This message may contain confidential information.
  WARNING: Computer viruses can be transmitted via email. The recipient should check this email and any attachments for the presence of viruses.
  Acme is a trading name of Acme Group Ltd, a company registered in Ireland, no. 55512.
  Nothing in this email creates a binding contract unless confirmed in writing by a director of Acme.
  Informationen zur Verarbeitung Ihrer personenbezogenen Daten gemäß DSGVO finden Sie unter www.acme.example/datenschutz.
  Acme GmbH, Hauptstraße 5, 10115 Berlin⏎Geschäftsführer: Hans Meier⏎Amtsgericht Berlin HRB 12345
  Sollten Sie diese Nachricht versehentlich erhalten haben, löschen Sie sie bitte und informieren Sie uns.
  Conformément au RGPD, vous disposez d'un droit d'accès et de rectification de vos données personnelles.
  Internet ne permettant pas d'assurer l'intégrité de ce message, Acme décline toute responsabilité s'il a été modifié.
  En cumplimiento del RGPD, le informamos de que sus datos serán tratados por Acme S.L. Puede ejercer sus derechos de acceso escribiendo a dpd@acme.example.
  Op al onze diensten zijn onze algemene voorwaarden van toepassing.
  Dit bericht kan informatie bevatten die niet voor u is bestemd. Indien u niet de geadresseerde bent, wordt u verzocht dat te melden.
  Le informazioni contenute nella presente sono confidenziali. Se l'avete ricevuta per errore, vi preghiamo di eliminarla.
  O conteúdo desta mensagem é sigiloso. Caso a tenha recebido por engano, apague-a.
`);

export const REMARKS_IN_LEGAL_WORDS = replies(`
  Best regards,⏎Nora Velde⏎⏎ARE YOU SURE
  This e-mail is confidential and intended only for the addressee.⏎⏎P.S. only the flight
  If you have received the goods, pay; if not, tell the sender to wait.
  Please notify the sender of the invoice that this message does not authorise payment of the hotel.
  Nachtrag: Diese E-Mail ist vertraulich, Zahlung erst nach Lieferung.
  PS: só a passagem.
  If the supplier cannot disclose its data protection terms, do not sign.
  The contract is proprietary and confidential so Dana has to read it first.
  Please delete it and contact the sender, the invoice is fake.
  Das gilt nur, wenn der Datenschutz die Haftung geklärt hat.
  Seulement après avis RGPD sur les données personnelles.
  All payments are subject to our receiving the goods.
`);
