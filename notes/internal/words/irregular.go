package words

import (
	"strings"
	"sync"
)

// regular returns the base of an irregular English form, which no suffix rule
// reaches: a question asks "when did we buy", and the note says "bought".
func regular(word string) string {
	if base, ok := irregulars()[word]; ok {
		return base
	}
	return word
}

var irregulars = sync.OnceValue(func() map[string]string {
	bases := map[string]string{}
	for entry := range strings.FieldsSeq(irregularForms) {
		base, forms, _ := strings.Cut(entry, ":")
		for form := range strings.SplitSeq(forms, ",") {
			bases[form] = base
		}
	}
	return bases
})

// Forms that are mostly another word (left, saw, rose, bit, ground) are not listed.
const irregularForms = `
arise:arose,arisen become:became begin:began,begun bend:bent bite:bitten blow:blew,blown
break:broke,broken bring:brought build:built burn:burnt buy:bought catch:caught choose:chose,chosen
come:came deal:dealt dig:dug draw:drew,drawn dream:dreamt drink:drank,drunk drive:drove,driven
eat:ate,eaten fall:fell,fallen feed:fed feel:felt fight:fought find:found flee:fled fly:flew,flown
forbid:forbade,forbidden forget:forgot,forgotten forgive:forgave,forgiven freeze:froze,frozen
get:got,gotten give:gave,given go:went,gone,goes grow:grew,grown hang:hung hear:heard hide:hid,hidden
hold:held keep:kept know:knew,known lay:laid lead:led learn:learnt lend:lent lose:lost make:made
mean:meant meet:met overcome:overcame pay:paid rebuild:rebuilt rewrite:rewrote,rewritten
ride:rode,ridden ring:rang rise:risen run:ran say:said see:seen seek:sought sell:sold send:sent
shake:shook,shaken shoot:shot show:shown shrink:shrank,shrunk sing:sang,sung sink:sank,sunk sit:sat
sleep:slept speak:spoke,spoken spend:spent spin:spun stand:stood steal:stole,stolen stick:stuck
strike:struck swear:swore,sworn sweep:swept swim:swam,swum take:took,taken teach:taught tear:tore,torn
tell:told think:thought throw:threw,thrown understand:understood wake:woke,woken wear:wore,worn win:won
withdraw:withdrew,withdrawn write:wrote,written
analysis:analyses child:children criterion:criteria foot:feet goose:geese half:halves
hypothesis:hypotheses index:indices knife:knives man:men matrix:matrices mouse:mice nucleus:nuclei
phenomenon:phenomena shelf:shelves tooth:teeth vertex:vertices wife:wives wolf:wolves woman:women`
