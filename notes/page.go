package notes

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"unicode/utf8"
)

// MaxText is the most characters of text that one read returns.
const MaxText = 20_000

// maxTitle is the most characters of a title that a write takes, and of a title
// or heading that a result shows.
const maxTitle = 200

// A budget counts the characters of a list, to keep it within MaxText.
type budget struct{ spent int }

// take reports whether an item with these texts still fits, and counts it if so.
// The first always fits, so that paging makes progress.
func (b *budget) take(texts ...string) bool {
	const overhead = 40 // an item's numbers and punctuation
	cost := overhead
	for _, text := range texts {
		cost += utf8.RuneCountInString(text)
	}
	if b.spent > 0 && b.spent+cost > MaxText {
		return false
	}
	b.spent += cost
	return true
}

// limitOf applies a default and a ceiling to the argument called name.
func limitOf(name string, asked, usual, most int) (int, error) {
	switch {
	case asked < 0:
		return 0, errorf(ErrInvalid, "%s is %d; send 1 to %d, or leave it out", name, asked, most)
	case asked == 0:
		return usual, nil
	}
	return min(asked, most), nil
}

// checkCount bounds the list argument called name.
func checkCount(name string, items []string, most int) error {
	if len(items) > most {
		return errorf(ErrInvalid, "%s has %d items and the limit is %d; send fewer", name, len(items), most)
	}
	return nil
}

// cutNotice says that a list goes on.
func cutNotice(shown, total int, what string) string {
	return fmt.Sprintf("Cut: %d of %d %s. For more, repeat the call with next_cursor as cursor.", shown, total, what)
}

// encodeCursor packs a position. Its kind, a letter for each sort of list, keeps
// it from being taken for a position in another.
func encodeCursor(kind byte, text string, numbers ...int64) string {
	data := []byte{kind}
	for _, n := range numbers {
		data = binary.AppendVarint(data, n)
	}
	data = append(binary.AppendUvarint(data, uint64(len(text))), text...)
	return base64.RawURLEncoding.EncodeToString(data)
}

// decodeCursor undoes encodeCursor. An empty cursor leaves numbers as they are.
func decodeCursor(cursor string, kind byte, numbers ...*int64) (text string, err error) {
	if cursor == "" {
		return "", nil
	}
	data, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil || len(data) == 0 || data[0] != kind {
		return "", badCursor()
	}
	data = data[1:]
	for _, n := range numbers {
		var size int
		if *n, size = binary.Varint(data); size <= 0 {
			return "", badCursor()
		}
		data = data[size:]
	}
	length, size := binary.Uvarint(data)
	if size <= 0 || length != uint64(len(data)-size) {
		return "", badCursor()
	}
	return string(data[size:]), nil
}

func badCursor() error {
	return errorf(ErrInvalid, "cursor is not one that this call gave out; send the last next_cursor unchanged, or leave it out to start over")
}

// joinNotices joins the notices that are not empty.
func joinNotices(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + " " + second
}
