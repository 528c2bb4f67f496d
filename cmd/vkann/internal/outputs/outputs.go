// Package outputs guards the files that one command writes: none replaces an input, another output
// or a file of the user's own, and they appear together at the end or not at all.
//
// A command calls [Set.Start] before its work, writes to the file, and calls [Set.Commit]:
//
//	file, err := set.Start(path, outputs.CSV("query,rank,row,distance"))
package outputs

import (
	"errors"
	"io"
	"io/fs"
	"sync"

	"github.com/vkann/vkann/internal/base/atomicfile"
)

// Set is one command's outputs. The zero value is ready, and safe for concurrent use.
type Set struct {
	// Force lets an output replace any file that is not an input.
	Force bool

	mu        sync.Mutex
	inputs    map[int64][]fs.FileInfo // by size, to keep the search short
	writable  map[string]bool         // folders that were tried
	claims    map[string]claim        // by atomicfile.Target
	files     []*File
	saving    *File // by Save
	discarded bool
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
	return s.open(path, func(file *File) { s.files = append(s.files, file) })
}

// open has keep note the file under the lock, so that Discard misses no temporary file.
func (s *Set) open(path string, keep func(*File)) (file *File, err error) {
	if atomicfile.IsStream(path) { // opening a pipe waits for its reader, and Discard must not wait with it
		if file, err = newFile(path, s.claimOf(path)); err != nil {
			return nil, err
		}
	}
	claim := s.claimOf(path)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.discarded {
		return nil, errDiscarded
	}
	if file == nil {
		if file, err = newFile(path, claim); err != nil {
			return nil, err
		}
	}
	keep(file)
	return file, nil
}

// Save writes a claimed output and puts it in its place at once, ahead of the others. It may be repeated.
func (s *Set) Save(path string, write func(io.Writer) error) error {
	file, err := s.open(path, func(file *File) { s.saving = file })
	if err != nil {
		return err
	}
	defer file.discard()
	if err := write(file); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.commit(file)
}

// Paths lists the outputs that were started.
func (s *Set) Paths() (paths []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, file := range s.files {
		paths = append(paths, file.path)
	}
	return paths
}

// Commit puts every output in its place.
func (s *Set) Commit() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.commit(s.files...)
}

func (s *Set) commit(files ...*File) error {
	if s.discarded {
		return errDiscarded
	}
	var finished []*atomicfile.File
	for _, file := range files {
		if err := file.Finish(); err != nil {
			return err
		}
		finished = append(finished, file.file)
	}
	return atomicfile.Commit(finished...)
}

// Discard drops what is not committed, and refuses any further output.
func (s *Set) Discard() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.discarded = true
	for _, file := range s.files {
		file.discard()
	}
	if s.saving != nil {
		s.saving.discard()
	}
}
