//go:build vulkan

package vulkan

import (
	"os"
	"testing"
)

func TestTheCacheIsKeptAndADamagedOneIsPassedOver(t *testing.T) {
	folder := t.TempDir() + "/new"
	for _, damage := range []bool{true, false} {
		b, err := Open(0, Options{CacheFolder: folder})
		if err != nil {
			t.Fatal(err)
		}
		if err := b.Close(); err != nil || openCache(folder, 0).loaded == nil {
			t.Fatalf("no cache was kept: %v", err)
		}
		if file, _ := os.ReadFile(folder + "/pipelines-0"); damage {
			file[len(file)-1]++
			if err := os.WriteFile(folder+"/pipelines-0", file, 0o600); err != nil || openCache(folder, 0).loaded != nil {
				t.Fatalf("a damaged cache was loaded: %v", err)
			}
		}
	}
}
