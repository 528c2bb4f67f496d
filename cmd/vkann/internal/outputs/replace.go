package outputs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/vkann/vkann/internal/base/atomicfile"
	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/nets/models"
)

// This file has the rule for what an output may replace.

// modelRead is the file of a model that the command goes on from.
type modelRead struct {
	target   string
	info     fs.FileInfo
	contents fingerprint
}

// WillUpdate comes just before a command loads a model that it may write back, and before any claim. The file is then
// replaced only if it is still the same, whatever [Set.Force] says, and even if it is a checkpoint.
func (s *Set) WillUpdate(path string) {
	info, err := os.Stat(path)
	if err != nil || atomicfile.IsStream(path) { // loading reports the error
		return
	}
	contents, _ := Model.fingerprint(path) // likewise
	s.mu.Lock()
	defer s.mu.Unlock()
	s.updated = &modelRead{atomicfile.Target(path), info, contents}
}

// RunFinished lets later commands replace the checkpoints that this one resumed or wrote, since their run is over.
func (s *Set) RunFinished() {
	s.mu.Lock()
	defer s.mu.Unlock()
	var notes []note
	if s.updated != nil {
		notes = append(notes, note{s.updated.target, finishedRun, s.updated.contents})
	}
	for _, c := range s.claims {
		if c.exclusive {
			notes = append(notes, note{c.target, finishedRun, c.found})
		}
	}
	takeNotes(notes)
}

// finishedRun is the kind in the note of a checkpoint that is no longer needed.
const finishedRun = "checkpoint of a finished run"

func (s *Set) noteOf(c *claim, contents fingerprint) note {
	return note{c.target, s.Command + " " + c.format.what, contents}
}

// HasResult reports whether a file holds rows that this command wrote there, and that nobody has changed since.
func (s *Set) HasResult(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	contents, err := CSV.fingerprint(path)
	return err == nil && slices.ContainsFunc([]Format{CSV, Parquet, GrowingArray}, func(format Format) bool {
		return s.noteOf(&claim{target: atomicfile.Target(path), format: format}, contents).wasTaken()
	})
}

// mayReplace applies the rule to a file with these contents, leaving aside that the output may have the same bytes.
func (s *Set) mayReplace(c *claim, contents fingerprint) (bool, error) {
	if contents == nothing || c.format.derived {
		return true, nil
	}
	isCheckpoint, err := models.IsCheckpointFile(c.target)
	isModel := err == nil
	if isCheckpoint && !(note{c.target, finishedRun, contents}).wasTaken() {
		return false, fmt.Errorf("%s is the checkpoint of an unfinished run: finish that with --resume %[1]s, or delete the file to start again", c.path)
	}
	return s.Force || isModel && c.format.isModel() || s.noteOf(c, contents).wasTaken(), nil
}

// checkOld applies the rule before the work, to a regular file.
func (s *Set) checkOld(c *claim, info fs.FileInfo) (err error) {
	if !s.Force && !c.format.derived {
		if err := checkPermission(c.path, info); err != nil {
			return err
		}
	}
	if u := s.updated; u != nil && (u.target == c.target || os.SameFile(u.info, info)) {
		c.found, c.exclusive = u.contents, true
		return nil
	}
	c.found, err = s.look(c)
	if err != nil {
		return err
	}
	allowed, err := s.mayReplace(c, c.found)
	if allowed || err != nil {
		return err
	}
	if c.format.couldEqual != nil && !c.format.couldEqual(c.target) {
		return c.errNotOurs()
	}
	c.mustMatch = true
	return nil
}

// checkAgain applies the rule just before the rename, since the file may have changed during the work.
func (s *Set) checkAgain(c *claim, output fingerprint) error {
	now, err := s.look(c)
	switch {
	case err != nil:
		return err
	case now == nothing, now == c.found && !c.mustMatch:
		return nil
	case c.exclusive: // even the same bytes, as when two commands have learned the same rows, hold the work of only one
		return fmt.Errorf("%s has changed since this command last read or wrote it", c.path)
	case now == output:
		return nil
	case now == c.found:
		return c.errNotOurs()
	}
	allowed, err := s.mayReplace(c, now)
	if allowed || err != nil {
		return err
	}
	return fmt.Errorf("%s was written by another program while this command ran", c.path)
}

// look gives the fingerprint of what is in an output's place.
func (s *Set) look(c *claim) (fingerprint, error) {
	if c.format.derived {
		return nothing, nil
	}
	contents, err := c.format.fingerprint(c.target)
	if s.Force && errors.Is(err, fs.ErrPermission) {
		return nothing, nil
	}
	if err != nil {
		return nothing, fmt.Errorf("cannot replace %w", filename.Wrap(c.path, err))
	}
	return contents, nil
}

// checkPermission refuses a file that its owner has protected, which a rename would replace all the same.
func checkPermission(path string, info fs.FileInfo) error {
	old, err := os.OpenFile(path, os.O_RDWR, 0)
	if err == nil {
		defer old.Close()
	}
	switch {
	case os.IsPermission(err), info.Mode().Perm()&0o222 == 0:
		return fmt.Errorf("%s is read-only: choose another name, or give --force to replace it", path)
	case err != nil:
		return fmt.Errorf("cannot write %w", filename.Wrap(path, err))
	}
	return nil
}

func (c *claim) errNotOurs() error {
	reason := " and is not an earlier result of this command, or has been changed since"
	if c.format.isModel() {
		reason = " and is not a model that this vkann can read"
	} else if !canTakeNotes() {
		reason = ", and vkann cannot know its own results without a cache folder to write in ($VKANN_CACHE)"
	}
	return fmt.Errorf("%s exists%s: choose another name, or give --force to replace it", c.path, reason)
}
