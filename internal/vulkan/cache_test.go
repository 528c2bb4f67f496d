//go:build vulkan

package vulkan

import (
	"os"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

func TestTheCacheIsKeptAndADamagedOneIsPassedOver(t *testing.T) {
	folder := t.TempDir() + "/new"
	keptAfterARun := func() bool {
		expect.Must(0, expect.Must(Open(0, Options{CacheFolder: folder})).Close())
		return openCache(folder, 0).loaded != nil
	}
	expect.Equal(t, keptAfterARun(), true)
	file := expect.Must(os.ReadFile(folder + "/pipelines-0"))
	file[len(file)-1]++
	expect.Must(0, os.WriteFile(folder+"/pipelines-0", file, 0o600))
	expect.Equal(t, openCache(folder, 0).loaded, nil)
	expect.Equal(t, keptAfterARun(), true)
}
