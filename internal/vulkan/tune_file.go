package vulkan

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/vkann/vkann/internal/base/cachefolder"
	"github.com/vkann/vkann/vk"
)

// ErrNoCacheFolder means that tuning could not be kept.
var ErrNoCacheFolder = errors.New("tuning is saved in the cache folder, and there is none: set VKANN_CACHE to a folder")

// tuning is a device's chosen sizes. Its exported fields are its file, in JSON.
type tuning struct {
	Device  string            `json:"device"`
	Choices map[string]string `json:"choices"` // by setting

	path     string
	defaults shape
}

// openTuning has no choices unless the file is whole, is this device's, and names only settings and candidates that it has.
func openTuning(folder string, device *vk.Device, defaults shape) tuning {
	// The sizes tell apart the shapes that switches give one device.
	name := fmt.Sprintf("%s; %s; %d workgroups of %d bytes", device.Info().Name, device.Info().Driver, defaults.fullGroups, device.Limits().SharedMemory)
	fresh := tuning{Device: name, Choices: map[string]string{}, defaults: defaults}
	if folder == "" {
		return fresh
	}
	sum := sha256.Sum256([]byte(name))
	fresh.path = filepath.Join(folder, fmt.Sprintf("tuning-%x.json", sum[:8]))
	saved := tuning{path: fresh.path, defaults: defaults}
	if file, err := os.ReadFile(saved.path); err != nil || json.Unmarshal(file, &saved) != nil || saved.Device != name || saved.Choices == nil {
		return fresh
	}
	if _, known := saved.shape(); known < len(saved.Choices) {
		return fresh
	}
	return saved
}

// shape applies the choices that it knows, and counts them.
func (t tuning) shape() (tuned shape, known int) {
	tuned = t.defaults
	for _, s := range t.defaults.settings() {
		if i := slices.IndexFunc(s.candidates, func(c candidate) bool { return c.name == t.Choices[s.name] }); i >= 0 {
			s.candidates[i].apply(&tuned)
			known++
		}
	}
	return tuned, known
}

func (t tuning) save() error {
	if t.path == "" {
		return ErrNoCacheFolder
	}
	text, err := json.MarshalIndent(t, "", "  ")
	if err == nil {
		err = cachefolder.Write(t.path, append(text, '\n'))
	}
	if err != nil {
		return fmt.Errorf("saving the tuning: %w", err)
	}
	return nil
}
