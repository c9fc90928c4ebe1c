package words

// Articles, pronouns, prepositions, conjunctions, auxiliaries and question
// words. They tell a note's language, and carry no weight in a question. They
// are indexed like any word, so phrases and queries made of them still work.
const (
	englishStops = `a an the this that these those some any such and or but nor if then than so as because
		while whether of in on at to for from by with into onto about between during through upon
		i me my we us our you your he him his she her it its they them their there here
		am is are was were be been being do does did done doing have has had having
		can could will would shall should might must not no also very just
		what which who whom whose when where why how many much s t d ll re ve`

	germanStops = `der die das den dem des ein eine einer einen einem eines dieser diese dieses diesem diesen
		und oder aber wenn dass ob weil als wie auch noch nur so nicht kein keine
		in im ins an am auf aus bei beim mit nach von vom vor zu zum zur für über unter um durch gegen zwischen bis
		ich du er sie es wir ihr man sich mich mir uns ihm ihn ihre ihrer ihren sein seine seiner seinen mein meine
		bin ist sind war waren wird werden wurde wurden worden hat haben habe hatte hatten kann können soll muss
		was wer wen wem wessen wo wann warum wieso woher wohin womit wodurch wofür worauf woraus wozu
		welche welcher welches welchen welchem viel viele vielen`

	frenchStops = `le la les l un une des du de d ce cet cette ces c et ou mais donc si que qu comme ne n pas
		à au aux en dans par pour sur sous avec sans chez entre vers
		je j tu il elle on nous vous ils elles se s me m lui y leur leurs son sa ses mon ma mes notre nos votre vos
		suis est sont était étaient été être a ai as avons avez ont avait avoir peut t
		qui quoi dont où quand comment pourquoi combien quel quelle quels quelles`

	spanishStops = `el la los las lo un una unos unas este esta estos estas ese esa y e o u pero si que como
		porque no ni también muy a al de del en con por para sin sobre entre desde hasta
		yo tú él ella ellos nosotros se me te le les nos su sus mi mis tu
		es son era eran fue fueron ser sido está están estaba ha han he había hay tiene puede
		qué quién quiénes cuál cuáles cuándo dónde cómo cuánto cuánta cuántos cuántas cuando donde`

	portugueseStops = `o a os as um uma uns umas este esta esse essa isso e ou mas se que como porque não também muito
		de do da dos das em no na nos nas num numa ao aos à às por pelo pela para com sem sobre entre até
		eu você ele ela eles elas nós me lhe seu sua seus suas meu minha
		é são era eram foi foram ser está estão estava tem têm há pode
		quem qual quais quando onde quanto quantos quantas`

	italianStops = `il lo la i gli le l un uno una questo questa quello quella e ed o ma se che come perché non anche
		di del dello della dei degli delle dell a ad al alla ai alle all da dal dalla in nel nella nei nelle nell
		con su sul sulla per tra fra io tu lui lei noi voi loro si mi ci ne suo sua suoi sue mio mia
		è sono era erano fu essere stato stata ha hanno ho abbiamo può
		chi cosa cui quale quali qual quando dove quanto quanti quante`

	dutchStops = `de het een deze dit die dat en of maar als dan omdat niet geen ook nog er zo
		in op aan van voor met naar bij uit over om door tot te tussen
		ik je jij u hij zij ze we wij zich hem haar hun zijn mijn ons onze
		ben is was waren wordt worden werd werden heb heeft hebben had kan kunnen zal moet
		wat wie waar wanneer waarom hoe hoeveel welk welke`

	swedishStops = `en ett den det de denna detta dessa och eller men om att som så inte också
		i på av till för från med vid över under mellan efter jag du han hon vi ni sig sin sitt sina min mitt vår
		är var varit blev blir har hade kan ska skulle vad vem när varför hur vilken vilket vilka många`

	danishStops = `en et den det de denne dette disse og eller men hvis at som så ikke også der
		i på af til for fra med ved over under mellem efter om jeg du han hun vi sig sin sit sine min mit vores
		er var været blev bliver har havde kan skal vil hvad hvem hvor hvornår hvorfor hvordan hvilken hvilket hvilke mange`

	norwegianStops = `en ei et den det de denne dette disse og eller men hvis at å som så ikke også
		i på av til for fra med ved over under mellom etter om jeg du han hun vi seg sin sitt sine min mitt vår
		er var vært ble blir har hadde kan skal vil hva hvem hvor når hvorfor hvordan hvilken hvilket hvilke mange`

	finnishStops = `ja tai mutta että jos kun kuin koska sekä myös ei eivät vain niin kanssa jälkeen mukaan
		minä sinä hän me te he se ne sen sitä tämä tämän nämä joka jotka jonka hänen
		olen on ovat oli olivat ollut olla voi mikä mitä minkä kuka missä mistä mihin milloin miksi miten kuinka`

	hungarianStops = `a az egy ez ezt azt és vagy de ha hogy mint mert nem is csak már még meg el
		után előtt között alatt szerint által én te ő mi ti ők aki ami amely
		van vannak volt voltak lesz lehet kell ki mit hol mikor miért hogyan melyik milyen hány mennyi`

	romanianStops = `un o unui unei cel cea cei cele acest această și şi sau dar dacă că să ca nu mai
		de la în din pe cu pentru prin despre între după al a ai ale eu tu el ea noi voi ei se lui lor său sa
		este e sunt era fost fi am au are poate ce cine care unde când cum cât câte câți`

	turkishStops = `bir bu şu o ve veya ama ile için gibi kadar göre sonra önce de da ki mi mı mu mü değil daha çok en
		ben sen biz siz onlar onun bunu her olan olarak oldu olduğu var yok idi
		ne nedir neden niçin nasıl nerede kim kimdir hangi kaç`

	irishStops = `an na agus nó ach má go nach ní ag ar as chun de do faoi i le ó sa san leis
		mé tú sé sí muid sibh siad seo sin mo a is tá bhí bhfuil raibh beidh cad cé cá conas cathain cén`

	russianStops = `и а но или если что чтобы как так не ни же ли бы также это этот эта эти то тот
		в во на с со к ко по о об от до из у за для при над под между через
		я ты он она оно мы вы они его её ее их ему им себя свой мой наш который которая которые которого
		был была было были быть есть является может кто где когда почему зачем сколько чем чего
		какой какая какое какие какого каком какую каких каков какова`

	arabicStops = `في من إلى الى على عن مع بين حتى و أو او ثم لكن أن ان إن إذا لا لم لن قد
		هذا هذه ذلك تلك الذي التي الذين هو هي هم أنا نحن كان كانت يكون تم كل
		ما ماذا متى أين كيف لماذا كم هل أي`

	tamilStops = `ஒரு இந்த அந்த இது அது மற்றும் அல்லது ஆனால் என்று என நான் நாம் அவர் அவர்கள்
		உள்ள உள்ளது என்ன யார் எங்கே எப்போது ஏன் எப்படி எந்த எத்தனை`

	// Polish, Czech, Slovak and Croatian.
	slavicStops = `i w z na się nie że jest są od po dla przez oraz lub jak czy który która które był była było kto kiedy gdzie ile
		v ve ze se je jsou že nebo jako který která které byl byla bylo kdo kdy kde kolik sa sú alebo ako ktorý
		u za su ili koji koja koje što kao bio bila`

	greekStops = `ο η το οι τα του της των τον την τους τις ένα μια και ή να θα δεν σε στο στη στην στον με για από που
		είναι ήταν τι ποιος ποια ποιο πότε πού πώς γιατί πόσο πόσα`

	// Chinese, Japanese and Hindi.
	unstemmedStops = `的 了 是 吗 呢 哪 谁 什 么 什么 哪些 哪个 哪里 哪一 多少 怎么 怎样 如何 为何 是什 是谁 是哪 有哪 在哪 为什
		嗎 誰 麼 什麼 哪個 哪裡 怎麼 の は が を に で と か です ます すか
		का की के को में से पर ने और या है हैं था थी थे एक यह वह कि लिए क्या कौन कब कहाँ क्यों कैसे किस कितने`
)
