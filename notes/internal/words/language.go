package words

import (
	"iter"
	"math/bits"
	"strings"
	"sync"
	"unicode"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/finnish"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/hungarian"
	"github.com/blevesearch/snowballstem/irish"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/norwegian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/romanian"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
	"github.com/blevesearch/snowballstem/tamil"
	"github.com/blevesearch/snowballstem/turkish"
)

type language struct {
	script    *unicode.RangeTable
	stem      func(*snowballstem.Env) bool
	compounds bool // it writes compound nouns as one word
	stopWords string
}

var languages = [...]language{
	{unicode.Latin, english.Stem, false, englishStops},
	{unicode.Latin, german.Stem, true, germanStops},
	{unicode.Latin, french.Stem, false, frenchStops},
	{unicode.Latin, spanish.Stem, false, spanishStops},
	{unicode.Latin, portuguese.Stem, false, portugueseStops},
	{unicode.Latin, italian.Stem, false, italianStops},
	{unicode.Latin, dutch.Stem, true, dutchStops},
	{unicode.Latin, swedish.Stem, true, swedishStops},
	{unicode.Latin, danish.Stem, true, danishStops},
	{unicode.Latin, norwegian.Stem, true, norwegianStops},
	{unicode.Latin, finnish.Stem, true, finnishStops},
	{unicode.Latin, hungarian.Stem, true, hungarianStops},
	{unicode.Latin, romanian.Stem, false, romanianStops},
	{unicode.Latin, turkish.Stem, false, turkishStops},
	{unicode.Latin, irish.Stem, false, irishStops},
	{unicode.Latin, truncate, false, slavicStops},
	// From here on, ownScript.
	{unicode.Cyrillic, russian.Stem, false, russianStops},
	{unicode.Arabic, arabic.Stem, false, arabicStops},
	{unicode.Tamil, tamil.Stem, false, tamilStops},
	{unicode.Greek, truncate, false, greekStops},
	{stopWords: unstemmedStops},
}

// truncate stands in for a stemmer where a language inflects its words' ends
// and the library has none.
func truncate(env *snowballstem.Env) bool {
	const letters = 5
	if word := []rune(env.Current()); len(word) > letters {
		env.SetCurrent(string(word[:letters]))
	}
	return true
}

// Languages is a set of languages.
type Languages uint32

// Sets of languages.
const (
	English Languages = 1
	All     Languages = 1<<len(languages) - 1
	// ownScript holds those that a word's letters give away, in any note.
	ownScript = All &^ (1<<16 - 1)
)

// indexes yields the place in the language table of each member.
func (set Languages) indexes() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := set; rest != 0 && yield(bits.TrailingZeros32(uint32(rest))); {
			rest &= rest - 1
		}
	}
}

// Compounding returns the members that write compound nouns as one word.
func (set Languages) Compounding() (some Languages) {
	for i := range set.indexes() {
		if languages[i].compounds {
			some |= 1 << i
		}
	}
	return some
}

// Stem is what a word's inflections have in common in one language.
type Stem struct {
	Text     string
	Language Languages
	// Notes holds the languages of the notes in which the stem counts. English
	// stems count in all: its words turn up everywhere, and a short note gives
	// no sign of its language.
	Notes Languages
}

// Stems yields the stems of term in the languages of set that write its script.
func Stems(term string, set Languages) iter.Seq[Stem] {
	return func(yield func(Stem) bool) {
		word := Spelling(term)
		if len(word) < 2 || strings.ContainsFunc(word, unicode.IsDigit) {
			return
		}
		for i := range (set | English | ownScript).indexes() {
			l := &languages[i]
			if l.stem == nil || strings.IndexFunc(word, func(r rune) bool { return unicode.Is(l.script, r) }) != 0 {
				continue
			}
			stem := Stem{Language: 1 << i, Notes: 1 << i}
			if stem.Language&(English|ownScript) != 0 {
				stem.Notes = All
			}
			env := snowballstem.NewEnv(word)
			if stem.Language == English {
				env.SetCurrent(regular(Bare(term)))
			}
			l.stem(env)
			if stem.Text = env.Current(); len(word) != len(term) {
				stem.Text = unaccent(stem.Text)
			}
			if !yield(stem) {
				return
			}
		}
	}
}

// StopIn returns the languages in which term is a stop word.
func StopIn(term string) Languages { return stopWords()[Spelling(term)] }

var stopWords = sync.OnceValue(func() map[string]Languages {
	stops := map[string]Languages{}
	for i, l := range languages {
		for word := range strings.FieldsSeq(l.stopWords) {
			stops[word] |= 1 << i
		}
	}
	return stops
})

// Tally counts something for each language: stop words in a text, or notes in
// a folder.
type Tally [len(languages)]int

// Add adds n for each language of set.
func (t *Tally) Add(set Languages, n int) {
	for i := range set.indexes() {
		t[i] += n
	}
}

// AtLeast returns the languages that were counted n times or more.
func (t *Tally) AtLeast(n int) (set Languages) {
	for i, count := range t {
		if count >= n {
			set |= 1 << i
		}
	}
	return set
}

// Witness counts one of the different words of a text, given the languages in which it is a stop
// word. English gets the sole credit for its own, since so much text mixes it in.
func (t *Tally) Witness(stopIn Languages) {
	if stopIn&English != 0 {
		t[0]++
	} else {
		t.Add(stopIn&^ownScript, 1)
	}
}

// Detected returns the languages of the witnessed text: more than one if it
// mixes them, or is too short to tell close relatives apart.
func (t *Tally) Detected() Languages {
	english, best := t[0], 0
	for _, count := range t[1:] {
		best = max(best, count)
	}
	if best == 0 || best*4 < english || best < min(english, 3) { // false friends: war, care, son
		return English
	}
	set := t.AtLeast((best*3+3)/4) &^ English
	if english >= best {
		set |= English
	}
	return set
}

// Evident returns the languages whose stop words can be dropped from a query,
// given those of the folder's notes and of the query's own stop words. "die"
// is a stop word among German notes or in a German question, and not otherwise.
func Evident(notes *Tally, total int, query *Tally) Languages {
	return notes.AtLeast(max(1, total/3)) | query.AtLeast(2)&(notes.AtLeast(1)|English) | ownScript
}
