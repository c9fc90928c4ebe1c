package history

import (
	"errors"
	"path"
	"slices"
)

// Expire removes the days that ended more than KeptDays ago. The caller holds
// the lock.
func (s Store) Expire() error {
	days, err := s.days()
	oldest := s.Now().UTC().AddDate(0, 0, -KeptDays).Format(dayLayout)
	for _, day := range days {
		if day < oldest {
			err = errors.Join(err, s.Discard(path.Join(historyDir, day)))
		}
	}
	return err
}

// Purge erases the old copies of a note, also from before it was moved there,
// and returns their number. A record of that note alone goes with them. The
// caller holds the lock.
func (s Store) Purge(note string) (copies int, err error) {
	paths := map[string]bool{note: true}
	var doomed []string
	// Every record is read: a copy must not outlive a lost shortcut.
	for c, err := range s.records("") {
		if err != nil {
			return 0, err
		}
		for _, n := range c.Notes {
			if !paths[n.From] && !paths[n.To] {
				continue
			}
			if n.From != "" {
				paths[n.From] = true
			}
			if len(c.Notes) == 1 {
				doomed = append(doomed, changeDir(c.ID))
			}
			if name := path.Join(changeDir(c.ID), n.Copy); n.Copy != "" && !s.Lacks(name) {
				doomed = append(doomed, name)
				copies++
			}
		}
	}
	// Oldest first, so that after an interruption the moves still lead to
	// what is left.
	for _, name := range slices.Backward(doomed) {
		if err := errors.Join(s.Discard(name), s.Sync(path.Dir(name))); err != nil {
			return 0, err
		}
	}
	return copies, nil
}
