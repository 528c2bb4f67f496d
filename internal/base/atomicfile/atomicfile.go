// Package atomicfile replaces files whole or not at all.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// File gathers new contents beside its target until [Commit].
type File struct {
	name      string // as the user gave it
	target    string // with links followed
	temporary string // empty for a device or pipe, which is written directly
	file      *os.File
}

// Create starts a file. It fails now, rather than after the work, if path cannot be written.
func Create(path string) (*File, error) {
	f := &File{name: path, target: path}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		f.target = resolved
	}
	old, err := os.Stat(path)
	// /dev/stdout may lead to a file that the shell opened, which is not ours to replace.
	if err == nil && (!old.Mode().IsRegular() || path == "/dev/stdout" || strings.HasPrefix(path, "/dev/fd/")) {
		if f.file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0); err != nil {
			return nil, f.wrap(err)
		}
		return f, nil
	}
	f.temporary = filepath.Join(filepath.Dir(f.target), ".vkann-"+rand.Text()[:12]+".tmp")
	if f.file, err = os.OpenFile(f.temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
		return nil, f.wrap(err)
	}
	if old != nil {
		_ = f.file.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	return f, nil
}

// wrap names the target in place of the temporary file.
func (f *File) wrap(err error) error {
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG) {
		err = fmt.Errorf("%w; free some room, or name a file on another disk", err)
	}
	return fmt.Errorf("cannot write %s: %w", f.name, err)
}

func (f *File) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	return n, f.wrap(err)
}

// WriteAt writes over earlier bytes.
func (f *File) WriteAt(p []byte, offset int64) (int, error) {
	n, err := f.file.WriteAt(p, offset)
	return n, f.wrap(err)
}

// Finish puts the contents on disk and closes the file, without replacing the target yet.
func (f *File) Finish() error {
	var err error
	if f.temporary != "" {
		err = f.file.Sync()
	}
	if closeErr := f.file.Close(); err == nil {
		err = closeErr
	}
	if errors.Is(err, os.ErrClosed) {
		return nil
	}
	return f.wrap(err)
}

// Commit replaces the targets, but none until all the files are safely on disk.
func Commit(files ...*File) error {
	for _, f := range files {
		if err := f.Finish(); err != nil {
			return err
		}
	}
	for _, f := range files {
		if f.temporary != "" {
			if err := os.Rename(f.temporary, f.target); err != nil {
				return f.wrap(err)
			}
		}
	}
	return nil
}

// Discard drops contents that were not committed. It may be called from any goroutine.
func (f *File) Discard() {
	_ = f.file.Close()
	if f.temporary != "" {
		_ = os.Remove(f.temporary)
	}
}
