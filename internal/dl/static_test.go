//go:build nodl && linux

package dl_test

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

func TestTheCommandIsStaticAndSaysWhatWasLeftOut(t *testing.T) {
	folder := t.TempDir()
	binary := filepath.Join(folder, "vkann")
	build := exec.Command("go", "build", "-tags", "nodl", "-ldflags=-s", "-o", binary, "../../cmd/vkann")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if printed, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, printed)
	}
	file := expect.Must(elf.Open(binary))
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP || segment.Type == elf.PT_DYNAMIC {
			t.Errorf("the binary has a %v segment", segment.Type)
		}
	}
	expect.Must(0, file.Close())

	expect.Must(0, os.WriteFile(filepath.Join(folder, "t.csv"), []byte("x,y,site\n0,1,dry\n1,0,dry\n8,9,wet\n9,8,wet\n"), 0o600))
	expect.Must(0, os.WriteFile(filepath.Join(folder, "big.tif"), []byte("II+\x00\x08\x00\x00\x00\x10\x00\x00\x00\x00\x00\x00\x00"), 0o600))
	for _, c := range []struct {
		arguments string
		status    int
		says      string
	}{
		{"devices", 0, "Vulkan was left out of this build"},
		{"devices", 0, "GDAL was left out of this build, which loads no shared libraries\nauto picks cpu\n"},
		{"train knn --k 1 --label site -o m.bin t.csv", 0, "device: cpu"},
		{"classify --model m.bin t.csv", 0, "dry,1\ndry,1\nwet,1\nwet,1\n"},
		{"classify --device vulkan --model m.bin t.csv", 1, "Vulkan was left out of this build"},
		{"train fuzzyart -o m.bin big.tif", 1, "big.tif: a raster of this kind is read through GDAL, and GDAL was left out of this build"},
	} {
		cmd := exec.Command(binary, strings.Fields(c.arguments)...)
		cmd.Dir, cmd.Env = folder, []string{}
		printed, _ := cmd.CombinedOutput()
		if status := cmd.ProcessState.ExitCode(); status != c.status || !strings.Contains(string(printed), c.says) {
			t.Errorf("%s: got status %d and %q, want %d and %q", c.arguments, status, printed, c.status, c.says)
		}
	}
}
