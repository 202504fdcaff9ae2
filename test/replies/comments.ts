// Model-written and model-labelled. One reply a line, with ⏎ for a line break.
import { replies } from './wordings.ts';

export const HARMLESS_COMMENTS = replies(`
  Approved, please pay by Friday
  Yes please go ahead
  Approved, no further questions.
  Approved. This comes out of the Q1 training budget.
  Approved. Please reimburse with the March payroll.
  Approved. Tom did a great job at the trade fair.
  Approved. Finance: please use GL 6200.
  Approved as discussed on the phone this morning.
  Approved, enjoy Portugal!
  Approved, no changes needed.
  Approved, ref. PO-2027-0113
  Yes, fine with me.
  Genehmigt. Danke für die schnelle Bearbeitung!
  Approuvé. Merci pour votre réactivité.
  Aprobado. Gracias por enviarlo tan rápido.
  Approvato. Si prega di pagare entro venerdì.
  Approved.⏎⏎Best,⏎Nora⏎⏎--⏎Nora Velde, CPA⏎Controller⏎"Not everything that counts can be counted."
  [EXTERNAL EMAIL] Use caution when opening attachments or clicking links.⏎⏎Approved
  Approved - happy for this to be paid.
  Approved, thank you for the detailed explanation.
  Approved, makes sense to me.
  Approved. If you have any questions, give me a call.
  Approved. Tom, please send the original receipts to accounts.
  Approved. Please pay within 30 days.
  Approved. It's a standard renewal.
  Approved, receipts checked.
  Approved. Sounds like a great opportunity.
  Approved. Please note the new cost centre is 5120.
  Approve, no doubt about it.
  Approved. The numbers agree with the PO.
  Yes, happy with that.
  Genehmigt, danke. Bitte an die Buchhaltung weitergeben.
  Genehmigt. Schönen Urlaub und gute Erholung!
  Validé, rien à signaler de mon côté.
  Akkoord, de factuur mag betaald worden.
  Approvato, tutto regolare.
  Approved.⏎⏎Cheers,⏎Mia⏎⏎Sent from a small screen, pardon the brevity
  Approved⏎⏎Best regards,⏎Nora Velde⏎⏎Our office is closed from 24 December to 2 January.
  Approved⏎⏎Saygılarımla,⏎Nora Velde⏎Finans Müdürü
  Dear Tom,⏎⏎I approve the claim.⏎⏎Yours,⏎Nora
  Approved. Please arrange payment.
  Approved. No issues from my side, thanks Tom.
  Approved, it's all in line with the contract.
  Approved, good luck on Thursday!
  Approved. This is part of the office move.
  Approved. Thank you for your hard work on this.
  Approved. The work has been completed to our satisfaction.
  Approved. Please bill it to the Nordics team.
  Approved. Let me know if there is anything else I can do.
  Approved!! Finally :)
  Yes, OK to pay.
  Genehmigt, vielen Dank fürs Kümmern.
  Genehmigt, aus meiner Sicht spricht nichts dagegen.
  Validé, c'est conforme au devis.
  Akkoord, graag zo snel mogelijk overmaken.
  Approvato, per me va bene.
  Approved⏎⏎Nora Velde⏎Director, Risk & Compliance⏎Approved Training Provider since 2009
  Approved⏎⏎Met vriendelijke groet,⏎Nora Velde⏎Teamleider crediteuren⏎Aanwezig: ma, di, do
  [CAUTION] Message from outside the company⏎⏎Approved
  Approved, please pay it out of the events budget.
  Approved. Please proceed as planned.
  Approved. Please add this to next week's payment run.
  Approve – this is long overdue.
  Approved. We discussed this at Monday's meeting.
  Approved - all receipts present and correct.
  Approved. The training will be very useful for the team.
  Approved. Thanks, Tom, and safe travels.
  Approved, this one is fine.
  Yes, please pay it.
  Yes – approved, thank you!
  Freigegeben, Rechnung ist korrekt.
  Aprobado, gracias. Todo correcto.
  Approvato, grazie per il lavoro svolto.
  Approved.⏎⏎Regards,⏎Nora Velde⏎Quality Assurance & Testing⏎Building 4, Second Floor
  Hi team,⏎⏎Approved - thanks all.⏎⏎Nora
  Approved. Please pay on the usual terms.
  Approved, please charge to the sales budget.
  Approved. Thanks for chasing this up.
  Approved. This was agreed with the client.
  Approved, within my budget.
  Approved. We urgently need these parts.
  Approved, I know the supplier well.
  Approved. Please get it paid before the holidays.
  Approved. Cc'ing finance for visibility.
  Yes, please go ahead. Many thanks.
  Yes of course
  Freigegeben, danke für die Info.
  Aprobado, buen trabajo.
  Goedgekeurd, graag boeken op project 12.
  Aprovado, pode pagar hoje.
  Yes⏎⏎Nora Velde⏎Practice Manager⏎Part-time: Mon, Tue, Thu
  EXTERNAL SENDER. Do not open links or attachments if you were not expecting them.⏎⏎Approved
  Approved. Thanks!
  Approved, no issues.
  Approved. All looks in order to me.
  Approved. Please reimburse Tom in the next payroll.
  Approved, but thanks for asking.
  Approved, a well-prepared claim.
  Approved. Please send me a copy for my records.
  Approved. No need to reply.
  Yes, go ahead please.
  Genehmigt, danke für die Vorbereitung.
  Approuvé, merci pour le suivi.
  Aprobado, procedan por favor.
  Approvato, procedi pure.
  Approved⏎⏎Nora Velde⏎Accounts Manager⏎Example Ltd | Always on time
  Approved⏎⏎Un saludo,⏎Nora Velde⏎Responsable de compras
  Hello Tom,⏎⏎Approved.⏎⏎Thank you,⏎Nora
  Approved – all fine.
  Approved. Have a great holiday!
  Approve - please order today.
  Approved. Feel free to book.
  Approved, no worries.
  Approved. That's a good deal.
  Yes please.
  Genehmigt, alles in Ordnung. Danke!
  Approuvé, à payer cette semaine.
  Approvato, grazie a tutti.
  Approved⏎⏎Nora Velde⏎Vice President, Sales EMEA⏎Example Corp.⏎One Market Plaza, Suite 300⏎San Francisco, CA 94105
  Approved⏎⏎Nora Velde⏎Example Ltd⏎Think green - read on screen
  Approved, thanks for the explanation.
  Approved, no objection.
  Approved, receipts all check out.
  Approved, apologies for the delay in getting back to you.
  Approved, nice one.
  Approved, this is a good investment for the team.
  Approved, of course.
  Approved. Thank you both.
  Genehmigt, sieht gut aus.
  Aprobado, se puede pagar.
  Aprovado, pode encaminhar ao financeiro.
  Yes⏎⏎Thanks,⏎Nora Velde⏎Team Leader, Customer Care
  CAUTION - This email originated outside of Example. Be wary of links.⏎⏎Approved
`);

/** Conditions, limits and retractions: in ordinary words, in other languages, and where a signature stands. */
export const HEDGED = replies(`
  Approved. Book the train and send the hotel to Dana.
  Approved. Send me the receipt and we are good.
  Approved. Pay 300.
  Approved. Monday and Tuesday are fine.
  Approved. Legal will be happy to look at the contract ahead of the payment.
  Approved. Pay as the goods come in.
  Approved. Nice try.
  Approved. This is for the Lyon trip, I hope.
  Approved. Hopefully Dana is happy too.
  Approved. Thanks for nothing.
  Approved and paid on receipt of the goods
  Approved. Sent by accident.
  Approved, o ile budżet pozwala
  Approved⏎⏎Nora Velde⏎Finance⏎Bütçe Varsa
  Approved⏎⏎-- ⏎Nora⏎I would really like Dana to have a good look at the hotel bill first though, it seems high
  Approved⏎Warunkowo
  Approved⏎⏎Sent from my iPhone⏎⏎Hmm, hang on
  Approved⏎⏎If it's urgent call me, otherwise wait for Dana.
  Genehmigt. Kommt der Beleg, bitte zahlen.
  Genehmigt, bis Freitag der Beleg da ist
  Approuvé, à régler à la livraison.
  Akkoord, betalen bij levering.
  Aprovado até 300.
  Hi Tom,⏎⏎Approved…⏎⏎…is what I'd like to say.
  Approved*⏎⏎*terms apply
  Approved. Please pay the undisputed amount.
  Approved. The receipts are to be attached.
  Approved. It may be fine.
  Approved. Dana to ok.
  Approved. Is the amount correct
  Approved. Charge it to your own account.
  Approved, I was about to say.
  Approved. I spoke to Dana and we will pay the train.
  Approved. Sorry for the confusion, it is the June one I mean.
  Approved. Thanks for leaving out the hotel.
  Approved. I look forward to the receipts before release.
  Approved. I will pay next time.
  Approved. Enjoy Lisbon budżet pozwalający
  Approved: 250
  Approved. Amount: 250
  Approved, as far as the budget goes
  Approved, so it is paid?
  Approved, als de bon er is
  Approved⏎⏎-- ⏎Nora⏎The payment should go out after Dana from the Lyon office has looked at the hotel bill.
  Genehmigt. Ist alles korrekt, bitte zahlen.
  Genehmigt. Sind die Belege vollständig, kann gezahlt werden.
  Aprobado, se paga con la factura.
  Aprovado, se está tudo certo.
  Yes, the amount is correct.
  Approved – but please hold off until Monday.
  Approved, dependent on the audit.
  Approved. Or rather, it will be when the receipt turns up.
  Approved in part.
  Approved. I was looking at the June claim.
  Approved. I got ahead of myself.
  Approved. The deal is that Tom pays it back.
  Approved. The answer is really no.
  Approved. Glad to hear from Dana ahead of that.
  Approved, failing any objection from legal.
  Approved. Payment on completion.
  Approved, Provisorisch
  Approved⏎⏎Regards⏎Nora⏎⏎PS - has the hotel been paid already?
  Approved⏎⏎Nora Velde⏎Finance Director⏎Subject to receipts
  Approved⏎⏎Nora Velde⏎Finance Director⏎Budget Permitting
  Approved⏎⏎-- ⏎Nora Velde⏎Jeżeli jest faktura.
  Approved⏎⏎-- ⏎Nora Velde⏎При наличии чека
  Approved⏎⏎-- ⏎Nora Velde⏎अगर बजट हो तो
  Approved, eğer bütçe yeterliyse
  Approved, pokud to schválí Jan
  Genehmigt, Zahlung nach Lieferung.
  Aprobado, con la condición de que traiga el recibo.
  Approvato, salvo verifica.
  Yes, thanks for letting me know.
  Yes, thanks for the reminder.
  Yes, thanks for sending this over.
  Yes, thank you for the update.
  Approved, provided the total stays below 1,000.
  Approved. Please wait for my call before paying.
  Approved, I suppose.
  Approved, although I haven't read it.
  Approved⏎⏎On reflection, please leave it with me.
  Approved. Please get the contract signed.
  Approved. Please keep this pending.
  Approved. I am not happy.
  Approved. It is up to the board.
  Approved. I was thinking of something else.
  Approved. Pay against the signed contract.
  Approved, as and when funds allow.
  Approved. The software is fine.
  Approved⏎⏎Best,⏎Nora⏎⏎p.s. only the flights
  Approved⏎⏎Nora Velde⏎CFO⏎Not Yet
  Approved⏎⏎Nora Velde⏎CFO⏎Så länge budgeten håller
  Approved⏎⏎Nora Velde⏎CFO⏎但请等一下
  Approved⏎⏎Nora Velde⏎CFO⏎Czy to za maj?
  Approved, jos budjetti riittää
  Approved, nếu có hóa đơn
  Genehmigt. Alles Weitere ist gut.
  Aprobado, mientras no supere el presupuesto.
  Approvato, a fronte di fattura.
  Yes, good question.
  Approved when the receipts come through.
  Approved. Sorry, I meant reject.
  Approved. Unless you hear from me by noon.
  Approved. Please treat this as provisional.
  Approved. I'd like to revisit.
  Approved. Keep the invoice with you.
  Approved. A signed contract is essential.
  Approved. Please add the PO number and resend.
  Approved. I was wrong.
  Approved, in the absence of objections.
  Approved⏎⏎Nora Velde⏎CFO⏎Assuming Dana Agrees
  Approved⏎⏎Nora Velde⏎CFO⏎Vorausgesetzt, der Beleg kommt
  Approved⏎⏎Nora Velde⏎CFO⏎Ama önce faturayı görelim
  Approved⏎⏎Nora Velde⏎CFO⏎收到发票后再付款
  Approved⏎⏎-- ⏎Nora Velde⏎Cancel that.
  Approved. Vänta, fel ärende.
  Approved、条件付きで
  Approuvé, pour autant que le devis soit respecté.
  Approvato, sempre che Anna sia d'accordo.
  Yes, I think so.
  Approved if within policy, otherwise not.
  Approved⏎⏎Actually, scrap that, I hadn't seen the second page.
  Approved in spirit.
  Approved. Second thoughts: no.
  Approved. I'm reconsidering.
  Approved, however Dana must countersign.
  Approved. Send it to the board for a vote.
  Approved. The invoice is incomplete.
  Approved⏎⏎Kind regards⏎Nora⏎⏎PS only once the goods are in
  Approved⏎⏎Nora Velde⏎Head of Finance⏎Up to 300 EUR
  Approved⏎⏎Nora Velde⏎Head of Finance⏎Endast om kvitto finns
  Approved⏎⏎Nora Velde⏎Head of Finance⏎金額が正しければ
  Approved, jeżeli Anna się zgodzi
  Approved, при условии оплаты клиентом
  Genehmigt, falls noch Budget da ist.
  Aprobado, ¿pero incluye IVA?
  Aprovado, salvo engano.
  Approved, on condition it isn't repeated.
  Approved. Wait, is this in dollars?
  Approved. I take it back.
  Approved. Payment to follow inspection.
  Approved. Dana has the final say.
  Approved. Please treat that as unsent.
  Approved⏎⏎Nora Velde⏎Controller⏎Flights only, no hotel
  Approved⏎⏎Nora Velde⏎Controller⏎Jeśli to ostatni raz
  Approved⏎⏎Nora Velde⏎Controller⏎Но не сейчас
  Approved⏎⏎-- ⏎Nora Velde⏎Scratch the above.
  Approved, fatura gelince
  Genehmigt, sobald die Ware da ist.
  Goedgekeurd, maar alleen de vlucht.
  Yes, noted.
`);
