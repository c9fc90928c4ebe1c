package protocol

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"sync"
)

// A Tap sees each packet of a connection as its bytes, without the line end.
// It may be called from several goroutines, and must not keep line.
type Tap func(dir Direction, line []byte)

// A Direction says which way a packet went, as seen from the end that is tapped.
type Direction int

// The two directions.
const (
	Received Direction = iota
	Sent
)

// keptBuffer is the size of the buffers that last from one line to the next.
const keptBuffer = 64 << 10

// lines frames packets on a byte stream, one a line.
type lines struct {
	in    *bufio.Reader
	limit int
	tap   Tap

	writing sync.Mutex
	out     io.Writer
	buf     []byte
}

// read returns the next packet, passing over blank lines. The last line needs
// no line end.
func (l *lines) read() (Packet, error) {
	for {
		line, err := l.readLine()
		if len(line) > l.limit {
			return TooLarge(l.limit), nil
		}
		if len(bytes.TrimSpace(line)) > 0 {
			if l.tap != nil {
				l.tap(Received, line)
			}
			return Decode(line), nil
		}
		if err != nil {
			return Packet{}, err
		}
	}
}

// readLine reads to the end of a line, but keeps little more than the limit.
func (l *lines) readLine() ([]byte, error) {
	line, err := l.in.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		line = bytes.Clone(line)
	}
	for errors.Is(err, bufio.ErrBufferFull) {
		var more []byte
		more, err = l.in.ReadSlice('\n')
		if len(line) <= l.limit+len("\r") {
			line = append(line, more...)
		}
	}
	return bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r")), err
}

// write sends a packet in one Write. It is safe for concurrent use.
func (l *lines) write(p Packet) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	line := append(p.Append(l.buf[:0]), '\n')
	if cap(line) <= keptBuffer {
		l.buf = line
	}
	if l.tap != nil {
		l.tap(Sent, line[:len(line)-1])
	}
	_, err := l.out.Write(line)
	return err
}
