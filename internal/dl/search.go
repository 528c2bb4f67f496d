//go:build unix && !nodl && (linux || darwin || windows) && (amd64 || arm64 || loong64 || ppc64le || riscv64 || (s390x && cgo)) && (cgo || !(android || ios))

package dl

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
)

// darwinFolders are searched after those of $DYLD_LIBRARY_PATH and $DYLD_FALLBACK_LIBRARY_PATH.
var darwinFolders = []string{"/opt/homebrew/lib", "/usr/local/lib", "/opt/local/lib"}

// locate gives what to ask a Unix system's loader for. On macOS that would look for a bare name in the current
// folder, which may hold anyone's files, so there the name becomes a full path.
func locate(system, name string) (string, error) {
	if system != "darwin" || strings.Contains(name, "/") {
		return name, nil
	}
	folders := slices.Concat(strings.Split(os.Getenv("DYLD_LIBRARY_PATH"), ":"), strings.Split(os.Getenv("DYLD_FALLBACK_LIBRARY_PATH"), ":"), darwinFolders)
	folders = slices.DeleteFunc(folders, func(folder string) bool { return !path.IsAbs(folder) })
	for _, folder := range folders {
		if _, err := os.Stat(path.Join(folder, name)); err == nil {
			return path.Join(folder, name), nil
		}
	}
	return "", fmt.Errorf("%s is in none of %s", name, strings.Join(folders, ", "))
}
