package outputs

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/vkann/vkann/internal/base/atomicfile"
	"github.com/vkann/vkann/internal/base/filename"
)

// claim is what is known about an output's place.
type claim struct {
	path, target string // as the user gave it, and by atomicfile.Target
	format       Format
	// found is what the file held when it was checked, or when this command last read or saved it.
	found fingerprint
	// mustMatch means that only the same bytes may replace the file.
	mustMatch bool
	// exclusive marks a model that this command has read or saved. Any change to it is another's work.
	exclusive bool
	// sides are the files that describe a raster, and are replaced or removed with it.
	sides []sideClaim
	// keptAs is where the output went when it could not take its place, and refusal says why.
	keptAs  string
	refusal error
}

// Protect marks files as inputs, under any of their names. The path "-" is standard input.
func (s *Set) Protect(paths ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.inputs == nil {
		s.inputs = map[int64][]fs.FileInfo{}
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		if path == filename.Stdin {
			info, err = os.Stdin.Stat()
		}
		if err == nil && info.Mode().IsRegular() {
			s.inputs[info.Size()] = append(s.inputs[info.Size()], info)
		}
	}
}

// Check reports whether path can be written in a format, and harms nothing. Call [Set.Protect] first.
func (s *Set) Check(path string, format Format) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err := s.check(path, format)
	return err
}

// Claim is [Set.Check] for an output that will be written.
func (s *Set) Claim(path string, format Format) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err := s.claim(path, format)
	return err
}

func (s *Set) claim(path string, format Format) (*claim, error) {
	c, err := s.check(path, format)
	if err != nil {
		return nil, err
	}
	if s.claims[c.target] != nil && !atomicfile.IsStream(path) {
		return nil, fmt.Errorf("%s is named for two outputs", path)
	}
	if s.claims == nil {
		s.claims = map[string]*claim{}
	}
	s.claims[c.target] = c
	return c, nil
}

func (s *Set) claimOf(path string) (*claim, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.claims[atomicfile.Target(path)]
	if c == nil {
		return nil, fmt.Errorf("%s leads to another file than when this command began", path)
	}
	return c, nil
}

func (s *Set) check(path string, format Format) (*claim, error) {
	c := &claim{path: path, target: atomicfile.Target(path), format: format}
	old, statErr := os.Stat(path)
	if statErr == nil && s.isInput(old) {
		return nil, fmt.Errorf("%s is an input, and an output never replaces one, even with --force: choose another name", path)
	}
	if atomicfile.IsStream(path) { // opening it twice could disturb it
		if format.seeks {
			return nil, fmt.Errorf("%s: %s needs a file, not a pipe or a device", path, format.what)
		}
		return c, nil
	}
	if err := format.checkName(path); err != nil {
		return nil, err
	}
	isFile := statErr == nil && old.Mode().IsRegular()
	if isFile {
		if err := s.checkOld(c, old); err != nil {
			return nil, err
		}
	}
	if !s.Force {
		if err := format.checkTableName(path); err != nil {
			return nil, err
		}
	}
	return c, s.checkWritable(path, isFile || os.IsNotExist(statErr))
}

func (s *Set) isInput(info fs.FileInfo) bool {
	for _, input := range s.inputs[info.Size()] {
		if os.SameFile(info, input) {
			return true
		}
	}
	return false
}

// checkWritable starts the file and drops it. Once is enough for the ordinary names in a folder.
func (s *Set) checkWritable(path string, ordinary bool) error {
	folder := filepath.Dir(atomicfile.Target(path))
	if ordinary && s.writable[folder] {
		return nil
	}
	probe, err := atomicfile.Create(path)
	if err != nil {
		return err
	}
	probe.Discard()
	if s.writable == nil {
		s.writable = map[string]bool{}
	}
	s.writable[folder] = true
	return nil
}
