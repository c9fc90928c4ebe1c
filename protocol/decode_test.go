package protocol

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"
)

// outline describes a packet in a few words.
func outline(p Packet) string {
	var parts []string
	for _, m := range p.Messages {
		switch {
		case m.Fault != nil:
			r := m.Fault.Reply(Rev20250618).Response
			parts = append(parts, fmt.Sprintf("fault %d to %s", r.Error.Code, AppendID(nil, r.ID)))
		case m.Response != nil && m.Response.Error != nil:
			parts = append(parts, fmt.Sprintf("error %d to %s", m.Response.Error.Code, AppendID(nil, m.Response.ID)))
		case m.Response != nil:
			parts = append(parts, fmt.Sprintf("result %s to %s", *m.Response.Result, AppendID(nil, m.Response.ID)))
		case m.Request.Notif:
			parts = append(parts, "notification "+m.Request.Method)
		default:
			parts = append(parts, fmt.Sprintf("request %s %s%s", AppendID(nil, m.Request.ID), m.Request.Method, *m.Request.Params))
		}
	}
	if p.Batch {
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return parts[0]
}

const note = `{"jsonrpc":"2.0","method":"n"}`

func nested(depth int) string {
	return `{"jsonrpc":"2.0","method":"n","params":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1)
}

var decodings = []struct{ input, want string }{
	{`{"jsonrpc":"2.0","id":0,"method":"a\/b","params":{"x":1.50}}`, `request 0 a/b{"x":1.50}`},
	{"\ufeff " + `{ "jsonrpc" : "2.0" , "id" : "\u00e9<" , "method" : "a" , "params" : null }` + "\r", `request "é<" a`},
	{`{"jsonrpc":"2.0","id":-1,"method":"a"}`, `request -1 a`},
	{`{"jsonrpc":"2.0","id":98765432109876543210,"method":"a"}`, `request 98765432109876543210 a`},
	{`{"jsonrpc":"2.0","ID":1,"method":"a","Method":"b"}`, `notification a`},
	{`{"jsonrpc":"2.0","id":1,"result":null}`, `result null to 1`},
	{`{"jsonrpc":"2.0","id":1,"result":{},"error":null}`, `result {} to 1`},
	{`{"jsonrpc":"2.0","error":{"code":5,"message":""}}`, `error 5 to null`},
	{`{"jsonrpc":"2.0","id":1,"error":"oops"}`, `error -32603 to 1`},
	{`[` + note + `,null]`, `[notification n, fault -32600 to null]`},
	{`[` + strings.Repeat(note+",", MaxBatch-1) + note + `]`, `[` + strings.Repeat("notification n, ", MaxBatch-1) + `notification n]`},
	{nested(MaxDepth) + `}`, `notification n`},
	{`{"jsonrpc":"2.0","method":"n","x":"\"` + strings.Repeat("[", 200) + `"}`, `notification n`},

	{``, `fault -32700 to null`},
	{`[1,`, `fault -32700 to null`},
	{note + note, `fault -32700 to null`},
	{`{"jsonrpc":"2.0","method":"` + "\xe9" + `"}`, `fault -32700 to null`},
	{`null`, `fault -32600 to null`},
	{`"text"`, `fault -32600 to null`},
	{`[]`, `fault -32600 to null`},
	{`[` + strings.Repeat(note+",", MaxBatch) + note + `]`, `fault -32600 to null`},
	{`{"id":1,"method":"a"}`, `fault -32600 to 1`},
	{`{"jsonrpc":2.0,"id":1,"method":"a"}`, `fault -32600 to 1`},
	{`{"jsonrpc":"2.0","id":1}`, `fault -32600 to 1`},
	{`{"jsonrpc":"2.0","id":1,"method":"a","params":"x"}`, `fault -32600 to 1`},
	{`{"jsonrpc":"2.0","id":true,"method":"a"}`, `fault -32600 to null`},
	{`{"jsonrpc":"2.0","id":1e-1,"method":"a"}`, `fault -32600 to null`},
	{nested(MaxDepth+1) + `,"id":1}`, `fault -32600 to 1`},
	{strings.Repeat("[", 20000), `fault -32600 to null`},
}

func TestDecode(t *testing.T) {
	for _, c := range decodings {
		if got := outline(Decode([]byte(c.input))); got != c.want {
			t.Errorf("%.100s\n got %s\nwant %s", c.input, got, c.want)
		}
	}
}

func readAll(r io.Reader, limit int) (packets []Packet) {
	l := lines{in: bufio.NewReaderSize(r, 16), limit: limit}
	for p, err := l.read(); err == nil; p, err = l.read() {
		packets = append(packets, p)
	}
	return packets
}

func TestLinesUpToTheLimit(t *testing.T) {
	input := "\n \r\n" + note + "\r\n" + note + " \n" + note + "\r\r\n" + strings.Repeat(note, 9) + "\n" + note
	var got []string
	for _, p := range readAll(strings.NewReader(input), len(note)) {
		got = append(got, outline(p))
	}
	want := "notification n; " + strings.Repeat("fault -32600 to null; ", 3) + "notification n"
	if got := strings.Join(got, "; "); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

// FuzzFraming checks that each line is read as it would be alone, however the
// bytes arrive, and that what was read can be written and read again.
func FuzzFraming(f *testing.F) {
	for _, c := range decodings {
		f.Add([]byte(c.input[:min(len(c.input), 400)] + "\r\n\n" + note))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		const limit = 500
		var got, want []string
		for line := range bytes.Lines(input) {
			line = bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
			if len(line) > limit {
				want = append(want, outline(TooLarge(limit)))
			} else if len(bytes.TrimSpace(line)) > 0 {
				want = append(want, outline(Decode(line)))
			}
		}
		for _, p := range readAll(iotest.HalfReader(bytes.NewReader(input)), limit) {
			got = append(got, outline(p))
			for i, m := range p.Messages {
				if m.Fault != nil {
					p.Messages[i] = m.Fault.Reply(Rev20250618)
				}
			}
			line := p.Append(nil)
			if !json.Valid(line) || bytes.Contains(line, []byte("\n")) {
				t.Fatalf("wrote %q", line)
			}
			if again := outline(Decode(line)); again != outline(p) {
				t.Fatalf("%s came back as %s", outline(p), again)
			}
		}
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

// FuzzParts holds our splitting and reading of JSON to encoding/json's.
func FuzzParts(f *testing.F) {
	for _, c := range decodings {
		f.Add([]byte(c.input[:min(len(c.input), 400)]))
	}
	f.Add([]byte(`{ "\u0069d" : [ {} , "\\" ] , "params":{"id":"\",:}"}, "id" : [ ] }`))
	f.Fuzz(func(t *testing.T, data []byte) {
		data = bytes.Trim(data, whitespace)
		var members map[string]json.RawMessage
		var items []json.RawMessage
		var got, want any
		if json.Unmarshal(data, &members) == nil && members != nil {
			got = splitEnvelope(data)
			want = envelope{members["jsonrpc"], members["id"], members["method"], members["params"], members["result"], members["error"]}
		} else if json.Unmarshal(data, &items) == nil && items != nil {
			got, want = slices.Collect(parts(data)), items
		}
		if got, want := fmt.Sprintf("%q", got), fmt.Sprintf("%q", want); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if got, err := ParseValue(data); err == nil && utf8.Valid(data) {
			var want any
			decoder := json.NewDecoder(bytes.NewReader(data))
			decoder.UseNumber()
			if err := decoder.Decode(&want); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("got %#v, want %#v, %v", got, want, err)
			}
		}
	})
}
