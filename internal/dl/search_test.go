//go:build unix && !nodl && (linux || darwin || windows) && (amd64 || arm64 || loong64 || ppc64le || riscv64 || (s390x && cgo)) && (cgo || !(android || ios))

package dl

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

func TestMacOSIsNeverLeftToSearchTheCurrentFolder(t *testing.T) {
	const name = "libvkanntest.dylib"
	here, installed := t.TempDir(), t.TempDir()
	t.Chdir(here)
	expect.Must(0, os.WriteFile(name, nil, 0o600))
	t.Setenv("DYLD_LIBRARY_PATH", ".::"+installed)
	_, err := locate("darwin", name)
	expect.Refused(t, err, name+" is in none of "+installed)

	expect.Must(0, os.WriteFile(filepath.Join(installed, name), nil, 0o600))
	expect.Equal(t, expect.Must(locate("darwin", name)), filepath.Join(installed, name))
	expect.Equal(t, expect.Must(locate("darwin", "./"+name)), "./"+name) // as the user named it
	expect.Equal(t, expect.Must(locate("linux", name)), name)
}
