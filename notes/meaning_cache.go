package notes

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"notesmcp/notes/internal/vectors"
)

// The cache of vectors is a run of records, each its length (4 bytes), its
// CRC-32 (4) and its content. Numbers are little-endian. The first record is
//
//	the vectors' size (4), vectorsFormat, the model's name
//
// and each of the others, by path, a note that has a vector:
//
//	its size (8), its checksum (4), the length of its path (4), the path
//	for each passage: its key (8), then 0, or 1 and its vector
//
// Damage costs only the records from there on. The file holds no text, and is
// written whole, so nothing stays of a note that has gone.
const (
	vectorsSuffix = ".vectors"
	vectorsFormat = "notes-mcp vectors 2\n" // it changes with cutPassages and package vectors too
)

// vectorsFile is what one server knows of that file.
type vectorsFile struct {
	seen    os.FileInfo // as last read or written
	dirty   bool
	due     time.Time // of the next save
	closing sync.Once
}

// saveIfDue returns when to call it again; zero if there is no need.
func (m *meaning) saveIfDue() time.Time {
	if time.Now().After(m.file.due) {
		m.save()
	}
	if !m.file.dirty {
		return time.Time{}
	}
	return m.file.due
}

func (m *meaning) save() {
	if !m.file.dirty || m.nb.options.CacheDir == "" {
		m.file.dirty = false
		return
	}
	m.adopt()
	file, err := m.nb.replaceCacheFile(m.cacheSuffix(), m.writeCache)
	if err == nil {
		defer file.Close()
		m.file.seen, err = file.Stat()
	}
	if err != nil {
		m.nb.options.Logger.Warn("the vectors were not cached", "cause", err)
		m.file.due = time.Now().Add(longestPause)
		return
	}
	// A megabyte a second at most, however long the embedding goes on.
	m.file.dirty, m.file.due = false, time.Now().Add(max(2*time.Second, time.Duration(m.file.seen.Size())*time.Microsecond))
}

func (m *meaning) writeCache(file io.Writer) error {
	w, le := bufio.NewWriterSize(file, 1<<16), binary.LittleEndian
	write := func(record []byte) {
		_, _ = w.Write(le.AppendUint32(le.AppendUint32(nil, uint32(len(record))), crc32.ChecksumIEEE(record)))
		_, _ = w.Write(record) // Flush reports it
	}
	record := append(le.AppendUint32(nil, uint32(m.size)), vectorsFormat+m.embedder.Model()...)
	write(record)
	for _, e := range m.notes {
		if !e.hasVector() {
			continue
		}
		record = le.AppendUint32(le.AppendUint64(record[:0], uint64(e.bytes)), e.checksum)
		record = append(le.AppendUint32(record, uint32(len(e.path))), e.path...)
		for _, p := range e.passages {
			if record = le.AppendUint64(record, p.key); p.vector.IsZero() {
				record = append(record, 0)
			} else {
				record = p.vector.Append(append(record, 1))
			}
		}
		write(record)
	}
	return w.Flush()
}

// cacheSuffix gives each model a file of its own, so that one command with
// another name or prefix does not undo hours of embedding.
func (m *meaning) cacheSuffix() string {
	return fmt.Sprintf(".%08x%s", crc32.ChecksumIEEE([]byte(m.embedder.Model())), vectorsSuffix)
}

func (m *meaning) cachePath() string {
	return filepath.Join(m.nb.options.CacheDir, m.nb.cacheName(m.cacheSuffix()))
}

// adopt takes the vectors that another server has saved meanwhile, so that they
// are neither made twice nor written over.
func (m *meaning) adopt() {
	if m.status.waiting() == 0 || m.nb.options.CacheDir == "" {
		return
	}
	now, err := os.Stat(m.cachePath())
	if was := m.file.seen; err != nil || was != nil && now.Size() == was.Size() && now.ModTime().Equal(was.ModTime()) {
		return
	}
	// Searches read the passages, so those that will change are copied first.
	notes := slices.Clone(m.notes)
	for i, e := range notes {
		if slices.ContainsFunc(e.passages, func(p passage) bool { return p.vector.IsZero() }) {
			copied := *e
			copied.passages, notes[i] = slices.Clone(e.passages), &copied
		}
	}
	if reuse(notes, m.readCache()) {
		m.update(func() {
			m.notes = notes
			m.recount()
		})
	}
}

// readCache yields the cached notes, if their vectors are the model's.
func (m *meaning) readCache() iter.Seq[*embeddedNote] {
	return func(yield func(*embeddedNote) bool) {
		if m.nb.options.CacheDir == "" {
			return
		}
		file, err := os.OpenInRoot(m.nb.options.CacheDir, m.nb.cacheName(m.cacheSuffix()))
		if err != nil {
			return
		}
		defer file.Close()
		if m.file.seen, err = file.Stat(); err != nil {
			return
		}
		size := 0
		for record := range records(file, m.file.seen.Size()) {
			if size == 0 {
				if len(record) < 4 || string(record[4:]) != vectorsFormat+m.embedder.Model() {
					return
				}
				if size = int(binary.LittleEndian.Uint32(record) % (1 << 24)); size == 0 || m.size != 0 && size != m.size {
					return
				}
				continue
			}
			e := decodeEmbedded(record, size)
			if e != nil && m.size == 0 {
				m.update(func() { m.size = size })
			}
			if e == nil || !yield(e) {
				return
			}
		}
	}
}

// records yields those before the first bad one, each valid until the next.
func records(file io.Reader, fileSize int64) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		r := bufio.NewReaderSize(file, 1<<16)
		var head [8]byte
		var record []byte
		for {
			_, err := io.ReadFull(r, head[:])
			length, checksum := binary.LittleEndian.Uint32(head[:]), binary.LittleEndian.Uint32(head[4:])
			if err != nil || int64(length) > min(fileSize, 1<<30) {
				return
			}
			record = slices.Grow(record[:0], int(length))[:length]
			if _, err := io.ReadFull(r, record); err != nil || crc32.ChecksumIEEE(record) != checksum || !yield(record) {
				return
			}
		}
	}
}

// decodeEmbedded returns nil for a record that is not a note's.
func decodeEmbedded(record []byte, size int) *embeddedNote {
	le, stored := binary.LittleEndian, vectors.StoredSize(size)
	if len(record) < 16 || int64(le.Uint32(record[12:])) > int64(len(record)-16) {
		return nil
	}
	pathEnd := 16 + int(le.Uint32(record[12:]))
	e := &embeddedNote{bytes: int64(le.Uint64(record)), checksum: le.Uint32(record[8:]), path: string(record[16:pathEnd])}
	e.passages = make([]passage, 0, len(record)/stored)
	for rest := record[pathEnd:]; len(rest) > 0; {
		if len(rest) < 9 || rest[8] != 0 && len(rest) < 9+stored {
			return nil
		}
		p, hasVector := passage{key: le.Uint64(rest)}, rest[8] != 0
		if rest = rest[9:]; hasVector {
			p.vector, rest = vectors.Load(rest, size), rest[stored:]
		}
		e.passages = append(e.passages, p)
	}
	return e
}
