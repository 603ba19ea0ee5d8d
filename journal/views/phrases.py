"""The wording by which `endings` knows a sign-off, a real question and a request, as lower-case patterns."""

# Polite questions that expect no answer.
SIGN_OFF = (
    r"(anything|something|what) (else|more|further)|any (other |more |further )?(questions|thoughts|feedback)",
    r"how (else )?can i help|(does|did) (that|this) (help|make sense|answer)|makes? sense\W*$",
    r"what('s| is) next|like to (do|work on) next",
    r"algo más|alguna otra|alguma (outra )?coisa|algo mais|autre chose|d'autres? questions|qualcos'altro|serve altro",
    r"noch (et)?was|sonst noch|weitere fragen|nog iets|coś jeszcze|başka bir",
    r"(что|чем)-(то|нибудь) ещ|ещ[её] (что|чем)",
    r"(他|ほか)に(も|何か)|还有(什么|其他|别的)|還有(什麼|其他)|(더|다른|또) (도와|도움|필요|궁금)",
    r"(شيء|أي\w*) [آا]خر|कुछ और",
)

# A question with these is put to the user, whatever follows it.
ADDRESSED = (
    r"\b(you|your|should|shall|want|can i|may i|ok|okay|prefer|which|proceed|go ahead|or)\b",
    r"quieres|prefieres|deseas|debo|quer |prefere|devo|voulez|veux|préf[eé]r|dois-je|soll|möchte|willst|vuoi",
    r"хотите|нужно ли|\bили\b|ますか|ですか|[吗嗎]|还是|是否|까요|나요|تريد",
)

# How questions begin that an agent raises in order to explain something.
EXPLANATORY = (
    r"^\W*+(why|how (does|did|come)|what (went|was|happened|changed|caused|about|does)|so|and|but|the)\b",
    r"por qu[eé]|pourquoi|warum|wieso|perché|почему|зачем|なぜ|为什么|왜|لماذا",
)

# These make a request an offer.
OPTIONAL = (
    r"\bif (you|there|anything|any|that|it|needed|something)\b|feel free|whenever|happy to|any ?time",
    r"no action|nothing (\w+ )?(is )?(needed|required)|(don't|do not|no longer) need|how it goes|what you think",
    r"\bs[ie] (necesit|quier|tien|vous|tu |besoin|precis|quis|hai|serve|algo|surge)|cualquier|qualquer|n'hésite",
    r"falls |wenn (du|sie) noch|bei (fragen|bedarf)|\bесли\b",
    r"あれば|ございましたら|如果|如有|若有|随时|있으(면|시면)|إذا|إن احتجت",
)

# The agent says that it is stopped, or tells the user to do something and report back.
BLOCKED = (
    r"\b(i('m| am)|we('re| are)|still|currently) (\w+ )?(blocked|stuck|paused|waiting)",
    r"^\W*+(blocked|waiting|paused|awaiting|action (needed|required))\b|\b(waiting (for|on)|awaiting) (you|the go)",
    r"\bi('ll| will) (wait|hold|pause|resume|continue|pick (it |this )?up|carry on)|standing by|over to you",
    r"\b(can(no|')t|unable to|won't) (\w+ ){0,2}(continue|proceed|go (on|further|ahead)|finish)",
    r"\bi (can(no|')t|won't)\b.{0,80}\b(until|without)\b|\bbefore i (can|go|continue|proceed)\b",
    r"\bi('ll| will| still)? need (you|your|an?|the|one|two)\b|\b(needed|need|required) from you",
    r"\bneeds? (you to|your (\w+ )?(approval|input|decision|confirmation|go|sign))",
    r"\b(let me know|tell me|ping me|send me|give me|give the word|say the word|say so)\b|\b(reply|say) +(with|_)",
    r"\b(once|when|after|as soon as) (you|that|it|this|they|those)\b.{0,100}\b(i('ll| will| can)|we('ll| can))",
    r"\b(and|then) i('ll| will| can)\b|\bso (that )?i can\b",
    r"\bplease (\w+ )?(provide|confirm|approve|paste|send|share|choose|pick|select|log|sign|grant|specify|supply)",
    r"avísame|avíseme|dime|envíame|pásame|no puedo (continuar|seguir)|necesito|quedo a la espera",
    r"me avis[ae]|avise-me|me (diga|envie|mande)|não (posso|consigo) (continuar|prosseguir)|preciso|aguard[oa]",
    r"(dis|dites|préviens|prévenez|envoie|envoyez)-moi|je ne peux pas (continuer|poursuivre)|j'attends|j'ai besoin",
    r"bescheid|ich (warte|brauche|benötige)|(brauche|benötige) ich|nicht (weiter|fortfahren)|sobald (du|sie|das)",
    r"fammi sapere|avvisami|dimmi|non posso (continuare|procedere)|resto in attesa|ho bisogno",
    r"laat (het )?(me )?weten|daj (mi )?znać|haber ver|bekliyorum",
    r"сообщите|напишите|дайте знать|скажите|пришлите|не могу продолж|\bжду\b|продолжу|мне нуж|повідомте",
    r"(教えて|お知らせ|知らせて|ご連絡)ください|お待ちして|(続行|先に進)(でき|め)ません|再開します",
    r"(告诉|通知|告訴|发给)我|无法继续|我(再|会|就)继续|等待?[你您]|需要[你您]",
    r"(알려|말씀해) ?주|진행할 수 없|기다리",
    r"أخبرني|أبلغني|أعلمني|بانتظار|لا (يمكنني|أستطيع) (المتابعة|الاستمرار)|बताइए|बताएं",
)
