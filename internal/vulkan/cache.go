package vulkan

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/vkann/vkann/internal/base/cachefolder"
	"github.com/vkann/vkann/vk"
)

// diskCache keeps a device's compiled pipelines between runs. It only saves time, so every failure is ignored.
type diskCache struct {
	path   string
	loaded []byte
}

// maxCacheBytes is the size past which the cache starts afresh.
const maxCacheBytes = 64 << 20

// openCache reads the file for a device's place in the list. A driver ignores data that is not its own, but
// may crash on damaged data, so the file begins with a checksum.
func openCache(folder string, index int) (c diskCache) {
	if folder == "" {
		return c
	}
	c.path = filepath.Join(folder, fmt.Sprint("pipelines-", index))
	if file, err := os.ReadFile(c.path); err == nil && len(file) > sha256.Size && len(file) <= maxCacheBytes {
		if sum := sha256.Sum256(file[sha256.Size:]); bytes.HasPrefix(file, sum[:]) {
			c.loaded = file[sha256.Size:]
		}
	}
	return c
}

func (c diskCache) save(device *vk.Device) {
	if c.path == "" {
		return
	}
	data, err := device.PipelineCache()
	if err == nil && !bytes.Equal(data, c.loaded) {
		sum := sha256.Sum256(data)
		_ = cachefolder.Write(c.path, append(sum[:], data...))
	}
}
