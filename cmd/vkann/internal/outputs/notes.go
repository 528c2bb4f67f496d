package outputs

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/vkann/vkann/internal/base/atomicfile"
	"github.com/vkann/vkann/internal/base/cachefolder"
)

// note records that vkann wrote some contents to a path, as an output of some kind.
//
// The notes are lines of two hashes in the cache folder. They are spread by path over 256 files, so that a command
// reads and writes only a few kilobytes of them. Losing a note loses nothing else: its file then needs --force.
type note struct {
	target, kind string
	contents     fingerprint
}

const (
	pathDigits = 16
	lineBytes  = 2*pathDigits + len(" \n")
	// mostLines bounds a file of notes. A full one keeps half, so the notes cover the latest 250,000 or so paths, in 18 MB at most.
	mostLines = 2048
)

// notesFolder is empty if there is no cache.
func notesFolder() string {
	cache := cachefolder.Path()
	if cache == "" {
		return ""
	}
	return filepath.Join(cache, "outputs")
}

func (n note) line() []byte {
	return fmt.Appendf(nil, "%016x %016x\n", xxhash.Sum64String(n.target), xxhash.Sum64String(fmt.Sprint(n.kind, n.contents)))
}

func (n note) file(folder string) string { return filepath.Join(folder, string(n.line()[:2])) }

func (n note) wasTaken() bool {
	folder := notesFolder()
	if folder == "" {
		return false
	}
	lines, _ := os.ReadFile(n.file(folder)) // an unreadable note is a lost one
	return bytes.Contains(lines, n.line())
}

// canTakeNotes tries the cache folder.
func canTakeNotes() bool {
	folder := notesFolder()
	if folder == "" || os.MkdirAll(folder, 0o700) != nil {
		return false
	}
	probe, err := atomicfile.Create(filepath.Join(folder, "probe"))
	if err != nil {
		return false
	}
	probe.Discard()
	return true
}

// takeNotes never fails the command, whose outputs are right without them.
func takeNotes(notes []note) {
	folder := notesFolder()
	if len(notes) == 0 || folder == "" || os.MkdirAll(folder, 0o700) != nil {
		return
	}
	defer lockFile(filepath.Join(folder, "lock"))()
	for _, n := range notes {
		_ = n.appendTo(n.file(folder))
	}
}

func (n note) appendTo(path string) error {
	if info, err := os.Stat(path); err == nil && info.Size() >= int64(mostLines*lineBytes) {
		if err := dropOldNotes(path); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.Write(n.line())
	return err
}

// dropOldNotes keeps only the last note of each path, so that a file that is written often does not push out the others.
func dropOldNotes(path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var kept [][]byte
	seen := map[string]bool{}
	for _, line := range slices.Backward(slices.Collect(bytes.Lines(text))) {
		if len(line) == lineBytes && !seen[string(line[:pathDigits])] && len(kept) < mostLines/2 {
			seen[string(line[:pathDigits])] = true
			kept = append(kept, line)
		}
	}
	slices.Reverse(kept)
	file, err := atomicfile.Create(path)
	if err != nil {
		return err
	}
	defer file.Discard()
	if _, err := file.Write(slices.Concat(kept...)); err != nil {
		return err
	}
	return atomicfile.Commit(file)
}
