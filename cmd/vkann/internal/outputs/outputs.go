// Package outputs guards the files that one command writes: none replaces an input, another output
// or a file of the user's own, and they appear together at the end or not at all.
//
// A command calls [Set.Start] before its work, writes to the file, and calls [Set.Commit]:
//
//	file, err := set.Start(path, outputs.CSV)
package outputs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"

	"github.com/vkann/vkann/internal/base/atomicfile"
)

// Set is one command's outputs. The zero value is ready, and safe for concurrent use.
type Set struct {
	// Command is the name of the command, whose earlier results may be replaced.
	Command string
	// Force lets an output replace any file but an input, the checkpoint of an unfinished run, and a model that changed after it was read.
	Force bool

	mu          sync.Mutex
	inputs      map[int64][]fs.FileInfo // by size, to keep the search short
	updated     *modelRead
	writable    map[string]bool   // folders that were tried
	claims      map[string]*claim // by atomicfile.Target
	files       []*File
	saving      *File // by Save
	otherStyles []string
	discarded   bool
}

var errDiscarded = errors.New("the outputs were discarded")

// Start claims an output and starts it.
func (s *Set) Start(path string, format Format) (*File, error) {
	if err := s.Claim(path, format); err != nil {
		return nil, err
	}
	return s.Create(path)
}

// Create starts a claimed output.
func (s *Set) Create(path string) (*File, error) {
	c, err := s.claimOf(path)
	if err != nil {
		return nil, err
	}
	return s.open(c, func(file *File) { s.files = append(s.files, file) })
}

// open has keep note the file under the lock, so that Discard misses no temporary file.
func (s *Set) open(c *claim, keep func(*File)) (file *File, err error) {
	if atomicfile.IsStream(c.path) { // opening a pipe waits for its reader, and Discard must not wait with it
		if file, err = newFile(c); err != nil {
			return nil, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.discarded {
		return nil, errDiscarded
	}
	if file == nil {
		if file, err = newFile(c); err != nil {
			return nil, err
		}
	}
	keep(file)
	return file, nil
}

// Save writes a claimed output and puts it in its place at once, ahead of the others. It may be repeated.
func (s *Set) Save(path string, write func(io.Writer) error) error {
	c, err := s.claimOf(path)
	if err != nil {
		return err
	}
	file, err := s.open(c, func(file *File) { s.saving = file })
	if err != nil {
		return err
	}
	defer file.discard()
	if err := write(file); err != nil {
		return err
	}
	return s.commit([]*File{file}, s.checkPlaces)
}

func (s *Set) started() []*File {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.files)
}

// Paths lists the outputs that were started.
func (s *Set) Paths() (paths []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, file := range s.files {
		paths = append(paths, file.claim.path)
		for _, sidecar := range file.sidecars {
			paths = append(paths, sidecar.claim.path)
		}
	}
	return paths
}

// Commit puts every output in its place. One whose place has been taken meanwhile is kept beside it, and the error says where.
func (s *Set) Commit() error { return s.commit(s.started(), s.checkPlaces) }

// Salvage is Commit for a command that stops early, and may be called while that still writes. It keeps the files that
// allow it by [File.AllowPartial], unless they have nothing in them or a write has failed, and lists those that took their places.
// Without mayReplace, one whose place is not empty is kept beside it.
func (s *Set) Salvage(mayReplace bool) (paths []string, _ error) {
	var files []*File
	var sealing error
	for _, f := range s.started() {
		sound, err := f.stop()
		if sound {
			files = append(files, f)
		}
		sealing = errors.Join(sealing, err)
	}
	err := s.commit(files, func(f *File) error {
		if now, err := s.look(f.claim); !mayReplace && (err != nil || now != nothing) {
			return fmt.Errorf("%s is not replaced by a part of the answers", f.claim.path)
		}
		err := s.checkPlaces(f)
		if err == nil {
			paths = append(paths, f.claim.path)
		}
		return err
	})
	return paths, errors.Join(sealing, err)
}

// stop finishes a file where it stands, and reports whether it is worth keeping.
func (f *File) stop() (sound bool, err error) {
	f.mu.Lock()
	sound, seal := f.partial && f.failure == nil, f.seal
	f.mu.Unlock()
	if !sound || f.isDirect() {
		return false, nil
	}
	if seal != nil {
		err = seal()
	}
	if err == nil {
		err = f.Finish()
	}
	return err == nil && f.contents != nothing, err
}

// Discard drops what is not committed, and refuses any further output.
func (s *Set) Discard() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.discarded = true
	for _, file := range s.files {
		file.discard()
		for _, sidecar := range file.sidecars {
			sidecar.discard()
		}
	}
	if s.saving != nil {
		s.saving.discard()
	}
}
