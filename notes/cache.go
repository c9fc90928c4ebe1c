package notes

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"regexp"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"notesmcp/notes/internal/index"
)

// cache keeps the index between runs. Nothing depends on it: what is loaded is
// compared with the files first, and any failure only costs a rebuild.
type cache struct {
	mu      sync.Mutex
	read    int // notes indexed since the file was written
	removed int // notes that it holds and the index does not
	used    bool
	timer   *time.Timer

	saving sync.Mutex // held for a whole save
	file   *os.File   // the postings stay in it; belongs to the holder of Notebook.turn
}

func (c *cache) count(read, removed int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.read += read
	c.removed += removed
}

// worthSaving weighs writing the whole file against reading a few notes again
// at the next start. The words of a removed note are not left behind, though.
// Until the index is used nothing is saved, so that a probe writes nothing.
func (c *cache) worthSaving(notes int) bool {
	return c.used && (c.removed > 0 || c.read > notes/200)
}

// useCache notes that the index was used, and saves it before long if it should be.
func (nb *Notebook) useCache() {
	c := &nb.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	delay := time.Minute
	if !c.used {
		c.used, delay = true, time.Second
	}
	if nb.options.CacheDir != "" && c.timer == nil && c.worthSaving(nb.index.Load().Len()) {
		c.timer = time.AfterFunc(delay, nb.saveAndReload)
	}
}

// saveAndReload goes on from the saved file, which frees the postings' memory.
func (nb *Notebook) saveAndReload() {
	c := &nb.cache
	c.saving.Lock()
	defer c.saving.Unlock()
	if nb.life.Err() != nil {
		return
	}
	saved, file := nb.saveCache()
	c.mu.Lock()
	c.timer = nil
	c.mu.Unlock()
	if file == nil {
		return
	}
	written, _ := file.Seek(0, io.SeekCurrent)
	defer releaseMemory(written)
	if x, err := openIndex(file); err == nil {
		_ = nb.withTurn(nb.life, func() {
			if nb.index.CompareAndSwap(saved, x) {
				// Searches may still read the old file. It closes when it is collected.
				c.file, file = file, nil
			}
		})
	}
	if file != nil {
		file.Close()
	}
}

func (nb *Notebook) closeCache() {
	c := &nb.cache
	c.saving.Lock()
	defer c.saving.Unlock()
	c.mu.Lock()
	if c.timer != nil {
		c.timer.Stop()
	}
	c.mu.Unlock()
	_, last := nb.saveCache()
	for _, file := range []*os.File{last, c.file} {
		if file != nil {
			file.Close()
		}
	}
}

const indexSuffix = ".index"

// saveCache writes the index if that is worth it, and returns it with the file still open.
func (nb *Notebook) saveCache() (*index.Index, *os.File) {
	c := &nb.cache
	c.mu.Lock()
	x := nb.index.Load() // under the lock, so that it has every change that was counted
	save := nb.options.CacheDir != "" && c.worthSaving(x.Len())
	if save {
		c.read, c.removed = 0, 0
	}
	c.mu.Unlock()
	if !save {
		return x, nil
	}
	file, err := nb.replaceCacheFile(indexSuffix, x.Write)
	if err != nil {
		nb.options.Logger.Warn("the index was not cached", "cause", err)
	}
	return x, file
}

// loadCache returns the cached index, or else the one given.
func (nb *Notebook) loadCache(otherwise *index.Index) *index.Index {
	if nb.options.CacheDir == "" || nb.cache.file != nil {
		return otherwise
	}
	file, err := os.OpenInRoot(nb.options.CacheDir, nb.cacheName(indexSuffix))
	if err != nil {
		return otherwise
	}
	x, err := openIndex(file)
	if err != nil {
		nb.options.Logger.Info("rebuilding the index", "cause", err)
		file.Close()
		return otherwise
	}
	nb.cache.file = file
	return x
}

func openIndex(file *os.File) (*index.Index, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return index.Open(file, info.Size())
}

const cachePrefix = "notes-"

// cacheName names a cache file of this folder, with its exclusions.
func (nb *Notebook) cacheName(suffix string) string {
	sum := sha256.Sum256([]byte(nb.folder.Key()))
	return cachePrefix + hex.EncodeToString(sum[:12]) + suffix
}

// replaceCacheFile writes a private file and renames it into place, so that
// servers which share it need no lock. It is not synced: checksums catch what a
// power cut leaves. Files opened through an os.Root can be replaced while they
// are open, on Windows too.
func (nb *Notebook) replaceCacheFile(suffix string, write func(io.Writer) error) (*os.File, error) {
	if err := os.MkdirAll(nb.options.CacheDir, 0o700); err != nil {
		return nil, err
	}
	dir, err := os.OpenRoot(nb.options.CacheDir)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	pruneCache(dir)
	name := nb.cacheName(suffix)
	temporary := name + "." + rand.Text() + ".part"
	file, err := dir.OpenFile(temporary, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	if err = write(file); err == nil {
		err = dir.Rename(temporary, name)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close(), dir.Remove(temporary))
	}
	return file, nil
}

// pruneCache removes what killed servers left half written, and the indexes of
// folders that have not changed or been served for months.
func pruneCache(dir *os.Root) {
	ours := regexp.MustCompile(`^` + cachePrefix + `[0-9a-f]{24}\.`)
	entries, _ := fs.ReadDir(dir.FS(), ".")
	for _, entry := range entries {
		name := entry.Name()
		info, err := entry.Info()
		if err != nil || !ours.MatchString(name) {
			continue
		}
		age := time.Since(info.ModTime())
		if strings.HasSuffix(name, ".part") && age > time.Hour || (strings.HasSuffix(name, indexSuffix) || strings.HasSuffix(name, vectorsSuffix)) && age > 90*24*time.Hour {
			_ = dir.Remove(name)
		}
	}
}

// releaseMemory hands back at once what a job of many bytes has left behind.
// Go would take minutes over it.
func releaseMemory(bytes int64) {
	if bytes > 16<<20 {
		debug.FreeOSMemory()
	}
}
