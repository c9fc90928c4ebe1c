package index

// The ranking's parameters, the same for every folder and language. A word's
// score is its weight (idf) times a sum in which one occurrence in a note of
// average length counts 1. docs/search.md shows what they achieve.
const (
	// BM25's k1 and b.
	saturation   = 1.5
	lengthWeight = 0.75

	// Added once if the word is in that field.
	titleWeight   = 0.3
	headingWeight = 0.1
	folderWeight  = 0.4

	// What an occurrence counts if it is not the very word.
	inflectionWeight  = 0.7
	compoundWeight    = 0.5 // Sedimentgestein for Gestein
	otherAccentWeight = 0.3 // in Vietnamese, another word altogether

	// What a word of the query weighs.
	topicalWeight = 0.8 // see topicality
	guessWeight   = 0.7 // corrected, or split
	partWeight    = 0.2 // of a camelCase word
	charWeight    = 0.5 // in unspaced script, where every character is in two pairs
	pairWeight    = 0.7

	phraseWeight = 0.5
	subjectWords = 3    // see isSubject
	manyHolders  = 1000 // a word that fewer notes hold is never put aside as common

	reranked = 25 // notes that are scored for nearness

	// For the most query words within a sentence's and a passage's length.
	sentenceWeight, sentenceWords = 0.4, 20
	passageWeight, passageWords   = 0.4, 80
	repeatWeight                  = 0.2

	neighbourWeight, neighbourReach = 0.2, 3

	titleShareWeight, titleNameWeight = 0.1, 1
)
