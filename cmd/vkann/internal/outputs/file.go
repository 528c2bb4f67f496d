package outputs

import (
	"bytes"
	"errors"
	"os"
	"sync"

	"github.com/vkann/vkann/internal/base/atomicfile"
)

// File is an output that is being written.
type File struct {
	claim *claim
	file  *atomicfile.File
	old   *os.File // the file that is being replaced, if only the same bytes may replace it

	mu       sync.Mutex // lets [Set.Salvage] come between two writes
	written  int64
	failure  error // of a write, after which the file is of no use
	finished bool
	contents fingerprint // once it is finished
	partial  bool        // see AllowPartial
	seal     func() error

	sidecars []*File // of a raster
	settled  bool    // it has been put in its place, or beside it
}

var errFinished = errors.New("the output is finished")

func newFile(c *claim) (f *File, err error) {
	f = &File{claim: c}
	f.file, err = atomicfile.Create(c.path)
	if err != nil {
		return nil, err
	}
	if c.mustMatch {
		f.old, _ = os.Open(c.target) // if it has gone, the commit finds that out
	}
	return f, nil
}

// isDirect is true of a pipe or a device, which has nothing to replace.
func (f *File) isDirect() bool { return f.file.Temporary() == "" }

// Write fails at the first byte that differs from a file that must be matched, so that the refusal does not wait for a long run.
func (f *File) Write(p []byte) (n int, _ error) {
	if f.isDirect() { // it may wait for its reader, and so must hold no lock
		return f.file.Write(p)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case f.finished:
		return 0, errFinished
	case f.failure != nil:
	case f.old != nil && !f.matches(p):
		f.failure = f.claim.errNotOurs()
	default:
		n, f.failure = f.file.Write(p)
		f.written += int64(n)
	}
	return n, f.failure
}

// matches reports whether the old file continues with the bytes p.
func (f *File) matches(p []byte) bool {
	skipped := min(int64(len(p)), max(0, f.claim.format.rewrittenBytes-f.written))
	old := make([]byte, len(p[skipped:]))
	n, _ := f.old.ReadAt(old, f.written+skipped)
	return bytes.Equal(old[:n], p[skipped:])
}

// WriteAt writes over the header.
func (f *File) WriteAt(p []byte, offset int64) (int, error) { return f.file.WriteAt(p, offset) }

// AllowPartial says that the file is worth keeping before its end, for [Set.Salvage]. Seal makes what has been written
// a valid file. It is nil if each write leaves one, as whole lines of CSV do.
func (f *File) AllowPartial(seal func() error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.partial, f.seal = true, seal
}

// Finish closes the file, which stays out of its place until [Set.Commit]. It may be repeated.
func (f *File) Finish() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.finished || f.failure != nil {
		return f.failure
	}
	f.finished = true
	f.closeOld()
	f.failure = f.file.Finish()
	if f.failure != nil || f.isDirect() {
		return f.failure
	}
	f.contents, _ = f.claim.format.fingerprint(f.file.Temporary()) // one that cannot be read back gets no note, and equals nothing
	if f.written > 0 && f.differs() {
		f.failure = f.claim.errNotOurs()
	}
	return f.failure
}

// differs reports whether a finished file had to match the old one, and does not.
func (f *File) differs() bool { return f.claim.mustMatch && f.contents != f.claim.found }

func (f *File) closeOld() {
	if f.old != nil {
		_ = f.old.Close()
	}
}

func (f *File) discard() {
	f.file.Discard()
	f.closeOld()
	f.dropTemporarySidecar()
}
