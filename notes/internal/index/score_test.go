package index

import "testing"

// In German, Andes is a form of "and", which most English notes hold.
func TestAWordIsNotCommonForItsStemInAnotherLanguage(t *testing.T) {
	x := with(t, new(Index), span(0, 2*manyHolders), 500, func(n int) string {
		switch {
		case n == 0:
			return "the Andes and the sea"
		case n == 1:
			return "der Hund und die Katze sind nicht hier"
		case n < 2*MaxHits:
			return "the hike and the sea"
		}
		return "the sand and the sea"
	})
	s, err := x.Search("Andes hike", false, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if best := s.Hits[0].Note.Path; best != "0.md" {
		t.Errorf("the best hit is %s", best)
	}
}
