package vulkan

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/spirv"
)

// verdicts are the outcomes of the checks on one device, driver and set of shaders. Their file has a line for each. Lines are only
// appended, so that processes can share it, and a damaged one matches nothing.
type verdicts struct {
	path string // empty if they are not kept

	mu    sync.Mutex
	lines map[string]bool
	wrong string // why the device is not trusted
}

// The first word of a line.
const (
	variantPassed = "passed "
	fastPathOff   = "off "
	deviceWrong   = "wrong "
)

// unkeptVerdicts lets a process without a cache folder check each device only once.
var unkeptVerdicts sync.Map

func openVerdicts(folder string, b *backend) *verdicts {
	shaders, _ := spirv.Files.ReadFile("SHA256SUMS") // which is embedded
	info, v := b.device.Info(), &verdicts{lines: map[string]bool{}}
	key := sha256.Sum256(fmt.Append(shaders, info.Name, info.Driver, info.Build, b.shape.tileHeld, b.device.Limits()))
	if folder == "" {
		shared, _ := unkeptVerdicts.LoadOrStore(key, v)
		return shared.(*verdicts)
	}
	v.path = filepath.Join(folder, fmt.Sprintf("checks-%x.txt", key[:8]))
	file, _ := os.ReadFile(v.path)
	for line := range strings.SplitSeq(string(file), "\n") {
		v.take(line)
	}
	return v
}

func (v *verdicts) take(line string) {
	v.lines[line] = true
	if why, isWrong := strings.CutPrefix(line, deviceWrong); isWrong {
		v.wrong = why
	}
}

func (v *verdicts) has(line string) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.lines[line]
}

// add ignores a failure to write, since the check is then only made again.
func (v *verdicts) add(line string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.take(line)
	if v.path == "" || os.MkdirAll(filepath.Dir(v.path), 0o700) != nil {
		return
	}
	file, err := os.OpenFile(v.path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err == nil {
		_, _ = file.WriteString(line + "\n")
		_ = file.Close()
	}
}

// distrust is nil unless a plain path has failed.
func (v *verdicts) distrust() error {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.wrong == "" {
		return nil
	}
	remedy := "update its driver"
	if v.path != "" {
		remedy += ", or delete " + v.path + " to have it checked again"
	}
	return fmt.Errorf("%w (%s); %s", kernel.ErrWrongResults, v.wrong, remedy)
}
