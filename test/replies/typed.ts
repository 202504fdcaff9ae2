// Model-written and model-labelled: all that a person puts above the quote. One reply a line, with ⏎ for a line break.
import { replies } from './wordings.ts';

export const APPROVING = replies(`
  Approve - budget is available.
  Approved. Over to finance for payment.
  Approved, I was there.
  Approved. Thanks for pulling this together.
  Approved - that's a sensible price.
  Approved, please reimburse with the January payroll.
  Approve. Receipts look fine to me.
  Approved, the hotel rate is within policy.
  Approved. Hope the client visit was a success.
  Approved - nothing to add.
  approved, thx!
  Approved. Well done on closing the deal.
  Approved. Please charge this to the Henderson account.
  Approved, I was on the same trip.
  Approved. No further questions.
  Approved without changes.
  Approved, no issues here.
  Approved. Thanks for flagging the fare increase.
  Approved - it was pre-agreed with me.
  Approved. Please file the receipts in the shared drive.
  Approved. Good call taking the train.
  Approved, and apologies for the slow response.
  Approved. All receipts are in order.
  Approved. Not a problem at all.
  APPROVED - PLEASE PAY ASAP
  Approved as per our conversation.
  Approved for reimbursement.
  Approved. FYI I am on leave next week.
  Yes, go ahead and book it.
  Yes, approved, thanks Pavel.
  Yes. Thank you.
  Yes please, go ahead with the payment.
  Hi Pavel – approved, cheers
  Morning all,⏎⏎Approved.⏎⏎Many thanks⏎Nora
  Approved⏎⏎Nora Velde, CPA⏎VP Finance & Change⏎Corp Holding Inc. | 200 Park Ave, New York, NY 10166⏎o: 212-555-0100 | m: 917-555-0101⏎Book a meeting with me
  Approved⏎⏎Best regards⏎⏎Nora Velde⏎Head of Buying⏎⏎Corp Ltd⏎1 High Street⏎London EC1A 1AA⏎⏎Follow us on LinkedIn | Twitter
  Approved⏎⏎Nora⏎⏎Corp Ltd is a company registered in England and Wales with company number 01234567. Registered office: 1 High Street.
  Approved⏎⏎The information in this email is confidential and may be legally privileged. It is intended solely for the addressee. Access to this email by anyone else is unauthorised.⏎⏎If you are not the intended recipient, any disclosure, copying or distribution is prohibited.
  Approved⏎⏎Sent from my Samsung Galaxy smartphone.
  Approved⏎⏎Sent from Mail for Windows
  Approved⏎⏎Sent from my Verizon, Samsung Galaxy smartphone⏎Get Outlook for Android
  [EXTERNAL EMAIL] DO NOT CLICK links or attachments unless you recognize the sender.⏎⏎Approved
  External Email: Use caution with links and attachments.⏎⏎Approved
  This Message Is From an External Sender⏎This message came from outside your organization.⏎⏎Approve
  ATTENTION : ce courriel provient de l'extérieur. Ne cliquez pas sur les liens.⏎⏎Approuvé
  Hallo Herr Brandt,⏎⏎genehmigt, vielen Dank für die Aufstellung.⏎⏎Viele Grüße⏎Nora
  Genehmigt – bitte zeitnah überweisen.
  Freigegeben. Sieht alles gut aus.
  Ja, genehmigt.
  Genehmigt, die Belege sind vollständig.
  Approuvé. Merci pour le détail.
  Validé de mon côté, tu peux lancer la commande.
  Accordé, bonnes vacances !
  Aprobado, todo en orden. Gracias.
  Aprobado. Que tengas buen viaje.
  Aprobado, por favor procedan con el pago.
  Akkoord, bedankt voor het uitzoeken.
  Goedgekeurd. Fijne vakantie!
  Approvato, grazie. Buon lavoro a tutti.
  Approvato, da imputare alla commessa 12.
  Aprovado. Pode seguir com o pagamento.
  Aprovado, tudo certo por aqui.
  Approved⏎⏎-- ⏎Nora Velde⏎"Never stop learning"
  Approved⏎⏎Nora Velde⏎Please note I do not work on Fridays.
  Approved. Thanks for getting this in before month end.
  Approved, looks reasonable.
  Approved - please add it to the Q1 forecast.
  Approved. Enjoy Barcelona!
  Approve, amounts match the receipts.
  Approved, no comments.
  Approved. I appreciate the detail.
  Approved; accounts can pay this today.
  Approved and good luck with the exam.
  Approved. Please let Dana know.
  Approved - use the training budget.
  Approved.⏎⏎Thanks,⏎N.
  Approved⏎⏎Sent from my iPad
  Approved⏎⏎Enviado desde mi iPhone
  Approved⏎⏎Envoyé de mon iPhone
  Approved⏎⏎Inviato da iPhone
  Approved⏎⏎Verstuurd vanaf mijn iPhone
  Approved⏎⏎Skickat från min iPhone
  Approved⏎⏎iPhoneから送信
  Approved⏎⏎Отправлено с iPhone
  Approved⏎⏎Sent from my BlackBerry 10 smartphone on the Rogers network.
  Approved⏎⏎Sent with Proton Mail secure email.
  Approved⏎⏎Obtenir Outlook pour iOS
  Approved⏎⏎Sent from Outlook for Mac
  Approved⏎⏎Pozdrawiam⏎Nora Velde⏎Dyrektor finansowy
  Approved⏎⏎Med vänliga hälsningar⏎Nora
  Approved⏎⏎Un saludo,⏎Nora Velde⏎Directora de compras⏎Tel. +34 91 555 01 00
  Approved⏎⏎Met vriendelijke groet,⏎⏎Nora Velde⏎Hoofd inkoop⏎⏎Aan dit bericht kunnen geen rechten worden ontleend.
  Approved⏎⏎Ce message et ses pièces jointes sont confidentiels. Si vous n'êtes pas le destinataire, merci de le détruire.
  Approved⏎⏎Este mensaje es confidencial. Si usted no es el destinatario, por favor bórrelo.
  Approved⏎⏎Nora Velde⏎Corp Ltd⏎⏎DISCLAIMER⏎This e-mail does not create a contract. Orders are valid only with a purchase order number.
  Approved⏎⏎CONFIDENTIALITY NOTICE: The contents of this email message and any attachments are intended solely for the addressee(s)⏎and may contain confidential information. If you are not the intended recipient, please alert the sender.
  Approved⏎⏎-- ⏎This email has been checked for viruses by Avast antivirus software.⏎www.avast.com
  Good morning Pavel,⏎⏎I approve this expense.⏎⏎Regards⏎Nora
  Yes, sure.
  YES PLEASE
  Ja, gerne.
  Oui, merci.
  Sim, obrigado.
  Genehmigt, danke für die schnelle Abrechnung.
  Approuvé, bon travail.
  Aprobado, sin observaciones.
  Akkoord, ziet er goed uit.
  Approvato, nessuna obiezione.
`);

export const REJECTING = replies(`
  Rejected - not in this year's budget.
  Reject, please resubmit with receipts.
  No, we can't afford it right now.
  Denied. Policy does not allow first class.
  Declined – see me about this.
  No. Absolutely not.
  Rejected, I approved the earlier one by mistake.
  Hi Pavel,⏎⏎Unfortunately I have to reject this.
  No, this isn't a business expense.
  Abgelehnt wegen fehlender Belege.
  Non, trop cher.
  Denegado, supera el límite.
  Afgekeurd.
  No, troppo caro.
  Recusado.
  Reject - already reimbursed.
  No, not this time.
  Declined. We don't pay for upgrades.
  Rejected: please use the travel agency.
  Nein, danke.
  Rifiutato, importo errato.
`);

export const UNDECIDED = replies(`
  Approved. I am going to go over it again tonight.
  Approved. It is for Dana to make the call.
  Approved. Book it as private travel.
  Approved, so far.
  Approved, so long as Dana is happy.
  Approved - although I want to see the invoice.
  Approved with one caveat: economy.
  Approved on condition that he flies economy
  Approved. Hmm, hang on.
  Approved. Send me the receipt and I'll release it.
  Approved, when you can show me the receipt.
  Approved, if it's urgent.
  Approved, contingent on funding.
  Approved. Get the receipts checked.
  Approved. The hotel in Rome is private.
  Approved the other one, not this.
  Approved last week, no?
  Approved, I guess
  Approved (not really)
  Approved. Ha, you wish.
  Approved. Strike the taxi.
  Approved, the train fare that is.
  Approved. Everything bar the dinner.
  Approved. That covers the train; the hotel we discuss on Monday.
  Approved. The hotel we can talk about.
  Approved. Run it past Dana.
  Approved. Dana gets the last word.
  Approved, with Dana on board.
  Approved. Keep the money until Friday.
  Approved - as a loan.
  Approved. Receipts first please.
  Approved in error
  Approved was the wrong word
  Approve would be my answer, were it not for the hotel.
  Approve button doesn't work
  Approve: no
  Approved: No
  Approved = no
  Approved N
  Approved: false
  Approved (Y/N)
  Approved: ____
  Approved by: ________
  Approve...or maybe not
  Approved!?
  Approved ;) no way
  Yes I know
  Yes, thanks for the reminder, will do.
  Yes, will do
  Yes, Monday
  Yes. Got It
  Yes, I am the right person.
  Yes, please send me the receipt.
  Yes please resend
  Ja, aber erst nächste Woche.
  Genehmigt bis 300 Euro.
  Genehmigt, Hotel bitte streichen.
  Genehmigt. Das Hotel zahlt er selbst.
  Approuvé à condition d'avoir la facture.
  Approuvé pour le train.
  Validé, on en reparle demain.
  Aprobado a falta de la firma de Dana.
  Aprobado. Ah no, perdona.
  Goedgekeurd onder voorbehoud.
  Akkoord met de trein.
  Approvato con riserva.
  Aprovado caso o gerente concorde.
  Approved⏎⏎Nora⏎⏎Check the VAT number on the invoice against the one that we have on file and then pay it.
  Approved⏎⏎This email was sent in error, please delete it.
  Approved⏎⏎Regards⏎Nora⏎Not this month please
  Approved⏎⏎Nora Velde⏎PLEASE WAIT FOR INES
  Approved⏎⏎Nora - Not Approved
  Approved⏎⏎Thanks⏎⏎Correction: 312, not 640
  Approved⏎⏎-- ⏎Nora⏎ps hold until friday
  Approved⏎⏎Sent from my iPhone but don't pay it
  Approved⏎⏎Nora⏎⏎Kun hvis der er kvittering
  Approved⏎⏎Nora⏎Bare med kvittering
  Approved⏎⏎Nora⏎Belay that order
  Approved⏎⏎On 5 Jan 2027 at 10:00 I will confirm with Dana:
  No clue, ask Dana.
  No rush on this one.
  No, I'm not the approver, try Dana.
  No news yet
  Decline in sales means we should talk.
  Not my call.
  Approved, but only half.
  Approved providing there is a receipt
  Approved. One thing though: who booked it?
  Approved - hold payment till month end.
  Approved⏎⏎EDIT: not approved
  Approved, unless Dana objects.
  Approved. I may change my mind.
  Approved. Please disregard.
  Approved. Sent too quickly.
  Approved. That was premature.
  Approved. I spoke too soon.
  Approved. Let's pick this up on Monday.
  Approved. Please get Dana to agree.
  Approved. Dana to confirm.
  Approved. Dana will have the final look.
  Approved, Dana agreeing.
  Approved. Pay the train.
  Approved. Pay the train, keep the hotel open.
  Approved, receipts to be provided.
  Approved, receipt attached being the right one.
  Approved, with receipts.
  Approved, for the original amount.
  Approved at the old rate.
  Approved, at the old rate.
  Approved. Use the standard rate.
  Approved (Dana)?
  "Approved" - Dana, yesterday
  Approved, Dana tells me.
  Approved, I hear.
  Approved, I hope.
  Approved, I understand.
  Approved, I see.
  Approved, it seems.
  Approved already.
  Approved, kind of.
  Approved, sort of.
  Approved, more or less.
  Approved, in a way.
  Genehmigt, sobald Dana zustimmt.
  Genehmigt, glaube ich.
  Genehmigt, hoffe ich.
  Approuvé, je crois.
  Approuvé, il paraît.
  Aprobado, creo.
  Aprobado, parece.
  Akkoord, denk ik.
  Approvato, credo.
  Aprovado, acho eu.
`);
