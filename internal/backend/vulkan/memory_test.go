//go:build vulkan

package vulkan

import (
	"errors"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/vk"
)

func TestRunningOutOfRoomSaysWhatWasNeeded(t *testing.T) {
	config := kernel.ARTConfig{Features: 4096, Grid: 1, Alpha: 1, Beta: kernel.FullRate, MaxCategories: 1 << 20}
	for want, c := range map[string]struct {
		options vk.Options
		count   int
	}{
		"3000 categories: out of device memory: needed 93.8 MiB more": {vk.Options{Validate: true, MemoryLimit: 64 << 20}, 3000},
		"need 134283264 bytes in one binding":                         {vk.Options{Validate: true, MinimumLimits: true}, 4096},
	} {
		b, err := Open(0, Options{Options: c.options})
		if err != nil {
			t.Fatal(err)
		}
		corners := make([]int32, c.count*config.Features)
		_, err = b.NewARTLearner(config, kernel.Boxes{Low: corners, High: corners, Labels: make([]int32, c.count)})
		if !errors.Is(err, vk.ErrOutOfMemory) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if err := b.Close(); err != nil {
			t.Error(err)
		}
	}
}
