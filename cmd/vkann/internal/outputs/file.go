package outputs

import (
	"bytes"
	"io"
	"os"

	"github.com/vkann/vkann/internal/base/atomicfile"
)

// File is an output that is being written.
type File struct {
	path    string
	format  Format
	file    *atomicfile.File
	written int64 // without the format's mark

	old      *os.File // the file that is being replaced, if only the same bytes may replace it
	oldBytes int64
}

func newFile(path string, c claim) (f *File, err error) {
	f = &File{path: path, format: c.format}
	if f.file, err = atomicfile.Create(path); err != nil || !c.mustMatch {
		return f, err
	}
	if f.old, err = os.Open(path); err == nil {
		f.oldBytes, err = f.old.Seek(0, io.SeekEnd)
	}
	if err != nil {
		f.discard()
	}
	return f, err
}

func (f *File) Write(p []byte) (int, error) {
	if f.old != nil && !f.matches(p) {
		return 0, errForeign(f.path)
	}
	parts := [][]byte{p}
	at := f.format.markOffset - f.written
	if f.format.mark != nil && at > 0 && at <= int64(len(p)) {
		parts = [][]byte{p[:at], f.format.mark, p[at:]}
	}
	for _, part := range parts {
		if _, err := f.file.Write(part); err != nil {
			return 0, err
		}
	}
	f.written += int64(len(p))
	return len(p), nil
}

// matches reports whether the old file continues with the bytes p.
func (f *File) matches(p []byte) bool {
	old := make([]byte, len(p))
	n, _ := f.old.ReadAt(old, f.written)
	return bytes.Equal(old[:n], p)
}

// WriteAt writes over the header.
func (f *File) WriteAt(p []byte, offset int64) (int, error) { return f.file.WriteAt(p, offset) }

// Finish closes the file, which stays out of its place until [Set.Commit].
func (f *File) Finish() error {
	if f.old != nil {
		_ = f.old.Close()
		if f.written != f.oldBytes {
			return errForeign(f.path)
		}
	}
	return f.file.Finish()
}

func (f *File) discard() {
	f.file.Discard()
	f.dropSidecar()
	if f.old != nil {
		_ = f.old.Close()
	}
}
