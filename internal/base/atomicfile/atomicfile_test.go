package atomicfile

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestTheTargetChangesOnlyOnCommitAndKeepsItsLinkAndMode(t *testing.T) {
	folder := t.TempDir()
	target := filepath.Join(folder, "model")
	if err := os.WriteFile(target, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	path, entries := target, 1
	if link := filepath.Join(folder, "link"); os.Symlink(target, link) == nil {
		path, entries = link, 2
	}
	for _, want := range []string{"old", "new"} {
		file, err := Create(path)
		if err != nil {
			t.Fatal(err)
		}
		if _, err = file.Write([]byte("new")); err == nil && want == "new" {
			err = Commit(file)
		}
		file.Discard()
		got, _ := os.ReadFile(target)
		if left, _ := os.ReadDir(folder); err != nil || string(got) != want || len(left) != entries {
			t.Errorf("%q, %v, %v; want %q", got, left, err, want)
		}
	}
	if info, _ := os.Stat(target); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Error(info.Mode())
	}
}
