/** Common given names and their short forms. One that could qualify an answer, such as June, is left out. */
export const GIVEN_NAMES = `aaron abby abdul adam adrian ahmed aisha alan albert alberto alejandro alessandra
  alessandro alex alexander alexandra ali alice alicia alison allan allen amanda amara amber amelia amir amit amy ana
  anders andre andrea andreas andrew andy angela angie anil anita anja anke ann anna anne annie anouk anthony antoine
  antonio arjun arthur ashley astrid audrey barb barbara barry bart bas beatriz becky ben benjamin bernard bernd beth
  betty bev bill billy birgit bjorn bob bobby bonnie brad bram brenda brent brett brian britta bruce bruno bryan
  camille carl carla carlo carlos carmen carol caroline carolyn carrie catherine cathy cecilia celine charles charlie
  charlotte chen cheryl chiara chloe chris christian christina christine christoph christopher chuck cindy claire
  clara claudia colin connie craig cristina cynthia daan dale dan dana daniel daniela danielle danny darren dave david
  davide dawn deb debbie deborah debra deepak denise dennis derek diana diane dick diego dieter dirk dmitri dominic
  don donald donna doris doug douglas drew duncan dylan ed eddie eduardo edward elaine elena eli elisa elise elizabeth
  ella ellen ellie emil emilie emily emma enrique eric erica erik erika erin esther ethan eva evan eve fabio farah
  fatima federico felipe felix femke fernanda fernando finn fiona florian fran frances francesca francesco francisco
  francois frank fred gabi gabriel gabriela gail gareth gary gavin gemma gene geoff georg george gerald gerry gina
  giorgio giovanni giulia giuseppe glen glenn gloria gordon grace graham greg gregory guido guillaume hank hanna
  hannah hans harry hassan heather heidi heike helen helena helene helga henk henri henrik henry hiroshi holly howard
  hugh hugo ian igor imran ines inge ingrid irene isabel isabella isabelle ivan jack jackie jacob jacques jake james
  jamie jan jane janet janice jared jason javier jay jean jeff jeffrey jen jenn jennifer jenny jens jeremy jeroen
  jerry jess jesse jessica jill jim jimmy jo joan joana joanna joanne joao jochen jodi joe joel johan johanna johannes
  john johnny jon jonas jonathan joost jordan jorg jorge jose joseph josh joshua joy joyce juan judith judy julia
  julian julie julien jurgen justin kai karen karim karin karl kat kate katharina katherine kathleen kathryn kathy
  katie katja katrin kay keith kelly ken kenji kenneth kerry kerstin kevin kim kimberly kirsten klaus kofi kris
  kristen kristin kurt kyle lara larry lars laura lauren laurent laurie lea leah lee lena leo leon leonardo leslie li
  liam lily linda lindsay lisa liz lizzie lorenzo lori lotte lou louis louise luc luca lucas lucia lucy luigi luis
  luisa lukas luke lynn maarten maggie manuel manuela mara marc marcel marco marcos marcus margaret maria mariana
  marie marieke marina mario marion mark marko markus marta martha martin martina mary mateo mathieu matt matteo
  matthew matthias maureen max maya meg megan mehmet mei mel melanie melissa mia michael michel michele michelle mick
  miguel mike miriam mitch mohamed mohammed molly monica monika monique muhammad nadia nancy naomi nat natalia natalie
  natasha nate nathalie nathan neha neil nick nicky nico nicola nicolas nicole niels nigel nikki nils nina noah nora
  norman olga oliver olivia olivier omar oscar owen pablo paco pam pamela paola paolo pascal pat patricia patrick
  patti patty paul paula paulo pavel pedro peggy penny pepe pete peter petra phil philip philipp philippe phillip
  pierre piet pieter pilar piotr pooja priya rachel rafael rahul raj rajesh ralf ralph ramon randy raquel raul ravi
  ray rebecca renee ricardo rich richard rick rita rob robbie robert roberta roberto robin rod roger rohan ron ronald
  rosa rose ross roy rui russ russell ruth ryan sabine sabrina sally sam samantha samir samuel sander sandra sandy
  sanjay sanne sara sarah scott sean sebastian sergio shannon sharon shawn sheila shelley sherry shirley silke silvia
  simon simona simone sofia sonia sonja sophia sophie stacey stacy stan stefan stefanie stefano steffi steph stephan
  stephanie stephen steve steven stu stuart sue sunil susan susana susanne susie suzanne sven sylvie tammy tanja tanya
  tara ted teresa terri terry tess theo theresa thierry thijs thomas thorsten tiago tim timo timothy tina tobias toby
  todd tom tomas tomasz tommy toni tony tracey tracy travis trevor trish troy tyler ulrich ulrike ursula ute uwe val
  valentina valerie vanessa vera veronica vicki vicky victor victoria vijay vikram vince vincent virginia walter wayne
  wei wendy werner willem william wim wolfgang wouter xavier yasmin yolanda yuki yusuf yves yvonne zach zara zoe`;
