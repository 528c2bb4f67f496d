package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vkann/vkann/nets/dataset/internal/checks"
	"github.com/vkann/vkann/nets/message"
)

const deltaLake, iceberg, hudi = "a Delta Lake", "an Iceberg", "a Hudi"

var errUnreadLog = errors.New("the log of that format is not read")

// managed is a table whose folder also keeps files that no longer count. Its log says which do.
type managed struct {
	format string
	root   string
	below  []string // the folders from the root to the one that was asked for
}

// logFormat names the format whose log a folder's entry is, if it is one.
func logFormat(folder, entry string) string {
	format := map[string]string{deltaLog: deltaLake, "metadata": iceberg, ".hoodie": hudi}[entry]
	if format == "" {
		return ""
	}
	path := filepath.Join(folder, entry)
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return ""
	}
	if format == iceberg { // any folder may be called so
		inside, _ := os.ReadDir(path)
		if !slices.ContainsFunc(inside, func(e fs.DirEntry) bool { return strings.Contains(e.Name(), ".metadata.json") }) {
			return ""
		}
	}
	return format
}

// managedAbove finds the table that a folder holds a partition of.
func managedAbove(folder string) (t managed, found bool) {
	path, err := filepath.Abs(folder)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	for ; err == nil && filepath.Dir(path) != path; path = filepath.Dir(path) {
		t.root, t.below = filepath.Dir(path), slices.Insert(t.below, 0, filepath.Base(path))
		// Delta Lake's folders are partitions, or random prefixes of two characters. Hudi's can have any name.
		switch first := t.below[0]; {
		case strings.Contains(first, "=") || len(first) == 2:
			t.format = logFormat(t.root, deltaLog)
		case first == "data":
			t.format = logFormat(t.root, "metadata")
		}
		if t.format == "" {
			t.format = logFormat(t.root, ".hoodie")
		}
		if t.format != "" {
			return t, true
		}
	}
	return t, false
}

// files lists those that count, by their paths from the folder that was asked for. An error says why that cannot be done.
func (t managed) files() ([]File, error) {
	if t.format != deltaLake {
		return nil, errUnreadLog
	}
	state, err := replay(filepath.Join(t.root, deltaLog))
	if err != nil {
		return nil, err
	}
	return state.files(t.below)
}

func (t managed) noteStop(path string, cause error, log *checks.Log) {
	what := fmt.Sprintf("it is %s table", t.format)
	if t.below != nil {
		what = fmt.Sprintf("it is a part of %s table in %s", t.format, t.root)
	}
	log.Add(path, message.Finding{Check: "table-log", Message: message.New(
		"%s, whose files may hold rows that were deleted or replaced, and %v; an export of the table as plain Parquet can be read", what, cause)})
}

// CheckNamed notes a stop if files that were named one by one, as by a shell's wildcard, lie in a
// table whose log has removed one of them, or cannot be read.
func CheckNamed(paths []string, log *checks.Log) {
	byFolder := map[string][]string{}
	var folders []string
	for _, path := range paths {
		if folder := filepath.Dir(path); parquetName.MatchString(path) {
			if byFolder[folder] == nil {
				folders = append(folders, folder)
			}
			byFolder[folder] = append(byFolder[folder], path)
		}
	}
	states := map[string]*deltaState{} // by root, so that each log is replayed once
	for _, folder := range folders {
		t, found := managedAbove(folder)
		if logFormat(folder, deltaLog) != "" {
			t, found = managed{format: deltaLake, root: folder}, true
		}
		if !found {
			continue
		}
		for _, path := range byFolder[folder] {
			if err := t.checkFile(filepath.Base(path), states); err != nil {
				t.below = append(t.below, filepath.Base(path))
				t.noteStop(path, err, log)
				return
			}
		}
	}
}

func (t managed) checkFile(name string, states map[string]*deltaState) (err error) {
	if t.format != deltaLake {
		return errUnreadLog
	}
	if states[t.root] == nil {
		states[t.root], err = replay(filepath.Join(t.root, deltaLog))
		if err != nil {
			return err
		}
	}
	added, known := states[t.root].added[strings.Join(append(slices.Clip(t.below), name), "/")]
	switch {
	case known && added == nil:
		return errors.New("its log has removed this one, so name the table's folder instead")
	case known && added.DeletionVector != nil:
		return errDeletionVectors
	}
	return nil
}
