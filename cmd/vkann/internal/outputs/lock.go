package outputs

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
)

// lockFolders waits until no other command is replacing a file in any of the folders.
func lockFolders(folders []string) (unlock func()) {
	slices.Sort(folders) // so that two commands never wait for each other
	var locked []fs.FileInfo
	var unlocks []func()
	for _, folder := range slices.Compact(folders) {
		info, err := os.Stat(folder)
		if err == nil && !slices.ContainsFunc(locked, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) { // a folder can have two names
			locked, unlocks = append(locked, info), append(unlocks, lockFile(filepath.Join(folder, ".vkann-lock.tmp")))
		}
	}
	return func() {
		for _, unlock := range unlocks {
			unlock()
		}
	}
}

// lockFile makes a file that lasts as long as its lock. The system frees the lock of a command that is killed.
// A file system that has no locks is used without one.
func lockFile(path string) (unlock func()) {
	for {
		lock := flock.New(path, flock.SetPermissions(0o666))
		if lock.Lock() != nil {
			return func() { _ = os.Remove(path) }
		}
		// The last holder removes the file, and a lock on a removed file keeps nobody out.
		held, err := lock.Stat()
		current, _ := os.Stat(path)
		if err == nil && os.SameFile(held, current) {
			return func() {
				err := os.Remove(path)
				_ = lock.Unlock()
				if err != nil { // Windows removes only a file that nobody has open
					_ = os.Remove(path)
				}
			}
		}
		_ = lock.Unlock()
	}
}
