// Package outputs guards the files that one command writes: none replaces an input
// or another output, and they appear together at the end or not at all.
package outputs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/vkann/vkann/internal/base/atomicfile"
)

// Set is one command's outputs. The zero value is ready, and safe for concurrent use.
type Set struct {
	mu        sync.Mutex
	inputs    map[int64][]fs.FileInfo // by size, to keep the search short
	claimed   map[string]bool
	files     []*atomicfile.File
	paths     []string
	discarded bool
}

var errDiscarded = errors.New("the outputs were discarded")

// Protect marks files as inputs, under any of their names. The path "-" is standard input.
func (s *Set) Protect(paths ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.inputs == nil {
		s.inputs = map[int64][]fs.FileInfo{}
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		if path == "-" {
			info, err = os.Stdin.Stat()
		}
		if err == nil && info.Mode().IsRegular() {
			s.inputs[info.Size()] = append(s.inputs[info.Size()], info)
		}
	}
}

// Claim checks, before the work, that path can be written and harms nothing.
func (s *Set) Claim(path string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil // a device or a pipe, which opening twice could disturb
	}
	if err == nil {
		for _, input := range s.inputs[info.Size()] {
			if os.SameFile(info, input) {
				return fmt.Errorf("%s is an input, and an output never replaces one: choose another name with -o", path)
			}
		}
	}
	if s.claimed == nil {
		s.claimed = map[string]bool{}
	}
	key := canonical(path)
	if s.claimed[key] {
		return fmt.Errorf("%s is named for two outputs", path)
	}
	s.claimed[key] = true
	probe, err := atomicfile.Create(path)
	if err == nil {
		probe.Discard()
	}
	return err
}

func canonical(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return path
}

// Create starts a claimed output.
func (s *Set) Create(path string) (*atomicfile.File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.discarded {
		return nil, errDiscarded
	}
	file, err := atomicfile.Create(path)
	if err == nil {
		s.files, s.paths = append(s.files, file), append(s.paths, path)
	}
	return file, err
}

// Start claims an output and starts it.
func (s *Set) Start(path string) (*atomicfile.File, error) {
	if err := s.Claim(path); err != nil {
		return nil, err
	}
	return s.Create(path)
}

// Paths lists the outputs that were started.
func (s *Set) Paths() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.paths
}

// Commit puts every output in its place.
func (s *Set) Commit() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.discarded {
		return errDiscarded
	}
	return atomicfile.Commit(s.files...)
}

// Discard drops what is not committed, and refuses any further output.
func (s *Set) Discard() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.discarded = true
	for _, file := range s.files {
		file.Discard()
	}
}
