package words

import (
	"strings"
	"testing"
)

func TestScan(t *testing.T) {
	signs := map[Kind]string{Word: "", Char: "", Pair: "+", Part: "<", Joint: "="}
	for text, want := range map[string]string{
		"Don't stop.":       "don t stop",
		"INV-204 a - b":     "inv 204 =- a b",
		"C# C++ c a#b":      "c# c++ c a b",
		"HTTPServer URLs":   "httpserver <http <server urls",
		"用Go写 图书":           "用 go 写 图 书 +图书",
		"Straße Pin\u0303a": "strasse|straße pina|piña",
		"ＡＢ ﬁn co\u00adop":  "ab fin coop",
		"हिंदी 🌱":           "हिंदी 🌱",
	} {
		var got []string
		new(Scanner).Scan([]byte(text), func(term []byte, kind Kind, _, _ int) {
			got = append(got, signs[kind]+strings.ReplaceAll(string(term), "\x00", "|"))
		})
		if strings.Join(got, " ") != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

// Each sentence must give its language away, so that the first word of the
// pair finds the second.
func TestInflectionsMeetInEachLanguage(t *testing.T) {
	for sentence, pair := range map[string]string{
		"it is in the garden":             "builds building",
		"das ist nicht im Garten":         "haus häuser",
		"il est dans les jardins":         "chanter chantaient",
		"el gato está con los niños":      "canción canciones",
		"ele não está em uma casa":        "cantar cantaram",
		"non è nella casa che vedo":       "cantare cantavano",
		"het is niet een huis":            "boek boeken",
		"jag är inte hemma och du":        "flicka flickorna",
		"hvad er det jeg ikke ved":        "hund hundene",
		"hva er det jeg ikke vet":         "bil bilene",
		"hän ei ole täällä mutta":         "talo talossa",
		"ez egy ház és nem kert":          "ház házban",
		"este în casă și pentru noi":      "copil copilul",
		"bu bir ev ve bahçe için":         "kitap kitapları",
		"tá sé ag an teach agus":          "bád mbád",
		"nie jest się który":              "biblioteka bibliotekach",
		"no stop word tells this script":  "книга книгами",
		"nor this one, written from left": "كتاب الكتاب",
	} {
		var tally Tally
		new(Scanner).Scan([]byte(sentence), func(term []byte, _ Kind, _, _ int) { tally.Witness(StopIn(string(term))) })
		owners := map[Stem]int{}
		new(Scanner).Scan([]byte(pair), func(term []byte, _ Kind, _, _ int) {
			for stem := range Stems(string(term), tally.Detected()) {
				owners[stem]++
			}
		})
		shared := false
		for _, n := range owners {
			shared = shared || n == 2
		}
		if !shared {
			t.Errorf("%q in %q: no shared stem in %v", pair, sentence, owners)
		}
	}
}
