package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

func TestTheTargetChangesOnlyOnCommitAndKeepsItsLinkAndMode(t *testing.T) {
	folder := t.TempDir()
	target := filepath.Join(folder, "model")
	expect.Must(0, os.WriteFile(target, []byte("old"), 0o600))
	path, entries := target, 1
	if link := filepath.Join(folder, "link"); os.Symlink(target, link) == nil {
		path, entries = link, 2
	}
	for _, want := range []string{"old", "new"} {
		file := expect.Must(Create(path))
		_, err := file.Write([]byte("new"))
		if err == nil && want == "new" {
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

func TestTheFolderIsSyncedAfterTheRename(t *testing.T) {
	original, synced := syncFolder, ""
	defer func() { syncFolder = original }()
	syncFolder = func(folder string) error {
		contents, _ := os.ReadFile(filepath.Join(folder, "model"))
		synced += string(contents)
		return syscall.EIO
	}
	file := expect.Must(Create(filepath.Join(t.TempDir(), "model")))
	_, _ = file.Write([]byte("new"))
	if err := Commit(file); !errors.Is(err, syscall.EIO) || synced != "new" {
		t.Errorf("%v; the sync saw %q", err, synced)
	}
}

func TestAnErrorOfAnEarlySyncFailsTheCommit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "large")
	f := expect.Must(Create(path))
	defer f.Discard()
	expect.Must(f.Write(make([]byte, syncBytes)))
	expect.Equal(t, f.unsynced, 0)
	f.syncing.Go(func() error { return syscall.EIO })
	expect.Equal(t, errors.Is(Commit(f), syscall.EIO), true)
	_, err := os.Stat(path)
	expect.Equal(t, os.IsNotExist(err), true)
}
