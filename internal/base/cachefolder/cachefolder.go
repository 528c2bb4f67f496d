// Package cachefolder finds the folder for files that are safe to delete.
package cachefolder

import (
	"os"
	"path/filepath"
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
