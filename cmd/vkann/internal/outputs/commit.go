package outputs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/vkann/vkann/internal/base/atomicfile"
	"github.com/vkann/vkann/internal/gdal"
)

// KeptError says that a finished output could not take its place, and was written beside it.
type KeptError struct {
	refusal error
	path    string
}

func (e *KeptError) Error() string {
	return fmt.Sprintf("%v. It stays as it is, and this command's output is in %s", e.refusal, e.path)
}

// commit finishes files and puts them in their places. One that veto refuses is kept beside its place.
func (s *Set) commit(files []*File, veto func(*File) error) error {
	var folders []string
	for _, f := range files {
		if err := f.Finish(); err != nil {
			return err
		}
		if !f.isDirect() {
			folders = append(folders, filepath.Dir(f.claim.target))
		}
	}
	defer lockFolders(folders)()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.discarded {
		return errDiscarded
	}
	var accepted []*File
	var refusals []error
	for _, f := range files {
		if f.isDirect() || f.settled {
			continue
		}
		if err := veto(f); err != nil {
			refusals = append(refusals, s.keepBeside(f, err))
		} else {
			accepted = append(accepted, f)
		}
	}
	return errors.Join(append(refusals, s.replace(accepted))...)
}

// checkPlaces applies the rule to a finished file and its side files.
func (s *Set) checkPlaces(f *File) error {
	if f.claim.refusal != nil {
		return f.claim.refusal
	}
	err := s.checkAgain(f.claim, f.contents)
	for _, side := range f.claim.sides {
		contents := nothing
		if sidecar := f.sidecarFor(side); sidecar != nil {
			contents = sidecar.contents
		}
		if err == nil {
			err = s.checkAgain(side.claim, contents)
		}
	}
	return err
}

func (s *Set) replace(files []*File) error {
	var renamed []*atomicfile.File
	var notes []note
	var stale []string
	for _, output := range files {
		for _, f := range append([]*File{output}, output.sidecars...) {
			renamed = append(renamed, f.file)
			if !f.claim.format.isModel() { // a model speaks for itself
				notes = append(notes, s.noteOf(f.claim, f.contents))
			}
		}
		stale = append(stale, output.staleSides()...)
	}
	takeNotes(notes) // first, so that no other command finds a result without its note
	for _, path := range stale {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("cannot remove a side file of the old raster: %w", err)
		}
	}
	if err := atomicfile.Commit(renamed...); err != nil {
		return err
	}
	for _, f := range files {
		f.settled, f.claim.found, f.claim.exclusive = true, f.contents, f.claim.format.isModel()
	}
	return nil
}

// keepBeside gives a finished file a free name beside its place, and returns the refusal with that name.
// A file that is saved again and again keeps the same one.
func (s *Set) keepBeside(f *File, refusal error) (err error) {
	c := f.claim
	if c.keptAs == "" {
		c.keptAs, err = reserveBeside(c)
	}
	files := []*atomicfile.File{f.file}
	f.file.Retarget(c.keptAs)
	if f.sidecars != nil && strings.HasSuffix(f.sidecars[0].claim.path, gdal.SidecarSuffix) {
		f.sidecars[0].file.Retarget(c.keptAs + gdal.SidecarSuffix)
		files = append(files, f.sidecars[0].file)
	}
	if err == nil {
		err = atomicfile.Commit(files...)
	}
	if err != nil {
		return errors.Join(refusal, err)
	}
	f.settled, c.refusal = true, refusal
	return &KeptError{refusal, c.keptAs}
}

// reserveBeside makes an empty file such as m-kept.bin or scene-kept-2.classes.tif.
func reserveBeside(c *claim) (string, error) {
	path := c.path
	if isLink(path) {
		path = c.target
	}
	folder, name := filepath.Split(path)
	stem, _, _ := strings.Cut(name, ".")
	for suffix, count := "-kept", 2; ; suffix, count = fmt.Sprint("-kept-", count), count+1 {
		free := folder + stem + suffix + name[len(stem):]
		if _, err := os.Lstat(free + gdal.SidecarSuffix); err == nil {
			continue
		}
		file, err := os.OpenFile(free, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err == nil {
			return free, file.Close()
		}
		if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
}
