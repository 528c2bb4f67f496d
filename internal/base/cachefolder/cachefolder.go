// Package cachefolder finds and writes files that are safe to delete.
package cachefolder

import (
	"os"
	"path/filepath"

	"github.com/vkann/vkann/internal/base/atomicfile"
)

// Path is $VKANN_CACHE, or else vkann in the user's cache folder. It is empty if the variable is "off", or the user has no such folder.
func Path() string {
	switch folder := os.Getenv("VKANN_CACHE"); folder {
	case "":
		if user, err := os.UserCacheDir(); err == nil {
			return filepath.Join(user, "vkann")
		}
	case "off":
	default:
		return folder
	}
	return ""
}

// Write replaces a file in the folder, which it makes if need be.
func Write(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := atomicfile.Create(path)
	if err != nil {
		return err
	}
	defer file.Discard()
	if _, err := file.Write(data); err != nil {
		return err
	}
	return atomicfile.Commit(file)
}
