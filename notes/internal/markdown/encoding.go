package markdown

import (
	"bytes"
	"errors"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// Encoding says how a file holds its text.
type Encoding uint8

// The encodings. Only a byte order mark selects one other than UTF-8.
const (
	UTF8 Encoding = iota
	UTF8BOM
	UTF16LE
	UTF16BE
	Invalid // some bytes are not text; they read as U+FFFD, and cannot be written back
)

// bareCR is added to an Encoding when every line ends in a CR alone.
const bareCR Encoding = 1 << 7

// ErrInvalid describes a file whose Encoding is Invalid.
var ErrInvalid = errors.New("the file is not UTF-8 or holds a NUL, so some characters show as \uFFFD; save it as UTF-8 text")

func (e Encoding) codec() encoding.Encoding {
	switch e {
	case UTF8BOM:
		return unicode.UTF8BOM
	case UTF16LE:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case UTF16BE:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	default:
		return unicode.UTF8
	}
}

// Decode returns a file's text as UTF-8 without a byte order mark. LF and CRLF
// stay as they are. Plain UTF-8 is not copied.
func Decode(raw []byte) ([]byte, Encoding) {
	text, enc := decode(raw)
	if bytes.Contains(text, newline) || !bytes.Contains(text, []byte("\r")) {
		return text, enc
	}
	if enc != Invalid {
		enc |= bareCR
	}
	return bytes.ReplaceAll(text, []byte("\r"), newline), enc
}

func decode(raw []byte) (text []byte, enc Encoding) {
	switch {
	case bytes.HasPrefix(raw, []byte("\xEF\xBB\xBF")):
		enc = UTF8BOM
	case bytes.HasPrefix(raw, []byte("\xFF\xFE")):
		enc = UTF16LE
	case bytes.HasPrefix(raw, []byte("\xFE\xFF")):
		enc = UTF16BE
	case utf8.Valid(raw) && bytes.IndexByte(raw, 0) < 0:
		return raw, UTF8
	}
	text, _ = enc.codec().NewDecoder().Bytes(raw) // these decoders replace bad bytes, and never fail
	// A NUL is no text either. UTF-16 without its mark is full of them.
	text = bytes.ReplaceAll(text, []byte{0}, []byte("\uFFFD"))
	if back, err := enc.Encode(text); err != nil || !bytes.Equal(back, raw) {
		return text, Invalid
	}
	return text, enc
}

// Encode is the exact inverse of Decode. It fails with ErrInvalid where there is none.
func (e Encoding) Encode(text []byte) ([]byte, error) {
	switch {
	case e == Invalid:
		return nil, ErrInvalid
	case e&bareCR != 0:
		return (e &^ bareCR).Encode(bytes.ReplaceAll(text, newline, []byte("\r")))
	case e == UTF8:
		return text, nil
	case len(text) == 0: // the UTF-16 encoders write no mark for no text
		marks, err := e.Encode([]byte("\uFEFF"))
		return marks[:len(marks)/2], err
	}
	return e.codec().NewEncoder().Bytes(text)
}
