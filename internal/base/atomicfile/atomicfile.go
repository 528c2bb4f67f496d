// Package atomicfile replaces files whole or not at all.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"
)

// File gathers new contents beside its target until [Commit].
type File struct {
	name      string // as the user gave it
	target    string // with links followed
	temporary string // empty for a device or pipe, which is written directly
	file      *os.File
	unsynced  int            // bytes
	syncing   errgroup.Group // keeps an error, which the system reports only once
}

// syncBytes is how much is written before the disk starts on it, so that Finish has little left to wait for.
const syncBytes = 2 << 20

// IsStream reports whether path is written directly: a device, a pipe, or a name for an open descriptor,
// which may lead to a file that the shell opened and that is not ours to replace.
func IsStream(path string) bool {
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return false
	}
	return !info.Mode().IsRegular() || path == "/dev/stdout" || path == "/dev/stderr" ||
		strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/")
}

// Target is the absolute name of the file that path leads to, which need not exist yet.
func Target(path string) string {
	const mostLinks = 40
	for range mostLinks {
		folder, name := filepath.Split(path)
		resolved, err := filepath.EvalSymlinks(cmp.Or(folder, "."))
		if err != nil {
			return path
		}
		path = filepath.Join(resolved, name)
		link, err := os.Readlink(path)
		if err != nil {
			break
		}
		path = link
		if !filepath.IsAbs(link) {
			path = resolved + string(filepath.Separator) + link
		}
	}
	if filepath.IsAbs(path) {
		return path
	}
	// Resolved, since the shell's name for this folder may hold a link that a leading .. would undo.
	here, err := os.Getwd()
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	if err != nil || filepath.VolumeName(path) != "" || os.IsPathSeparator(path[0]) {
		return path
	}
	return filepath.Join(here, path)
}

// Create starts a file. It fails now, rather than after the work, if path cannot be written.
func Create(path string) (*File, error) {
	f := &File{name: path, target: Target(path)}
	f.syncing.SetLimit(1)
	old, err := os.Stat(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, f.wrap(err)
	}
	if err == nil && (old.IsDir() || IsStream(path)) {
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

// Temporary names the file that gathers the contents, for a writer that opens it itself and does not replace it.
func (f *File) Temporary() string { return f.temporary }

// Retarget has [Commit] put the contents under another name in the same folder.
func (f *File) Retarget(path string) { f.name, f.target = path, path }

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
	if f.unsynced += n; f.temporary != "" && f.unsynced >= syncBytes && f.syncing.TryGo(f.file.Sync) {
		f.unsynced = 0
	}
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
		err = cmp.Or(f.file.Sync(), f.syncing.Wait())
	}
	if closeErr := f.file.Close(); err == nil {
		err = closeErr
	}
	if errors.Is(err, os.ErrClosed) {
		return nil
	}
	return f.wrap(err)
}

// Finishing is a file for a writer that closes what it writes. Its Close is Finish, so the target stays until [Commit].
type Finishing struct {
	io.Writer
	Finish func() error
}

// Close implements [io.Closer].
func (f Finishing) Close() error { return f.Finish() }

// Commit replaces the targets, but none until all the files are safely on disk.
func Commit(files ...*File) error {
	for _, f := range files {
		if err := f.Finish(); err != nil {
			return err
		}
	}
	folders := map[string]*File{}
	for _, f := range files {
		if f.temporary != "" {
			if err := os.Rename(f.temporary, f.target); err != nil {
				return f.wrap(err)
			}
			folders[filepath.Dir(f.target)] = f
		}
	}
	for folder, f := range folders {
		// Windows, some file systems and a folder that may not be read allow no sync.
		if err := syncFolder(folder); errors.Is(err, syscall.EIO) || errors.Is(err, syscall.ENOSPC) {
			return f.wrap(err)
		}
	}
	return nil
}

// syncFolder makes a rename outlast a power cut. Tests replace it.
var syncFolder = func(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}

// Discard drops contents that were not committed. It may be called from any goroutine.
func (f *File) Discard() {
	_ = f.file.Close()
	if f.temporary != "" {
		_ = os.Remove(f.temporary)
	}
}
