package nettest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"

	"github.com/vkann/vkann/internal/base/expect"
)

// Recorded reads another program's results from the testdata folder.
func Recorded[T any](name string) (results T) {
	_, here, _, _ := runtime.Caller(0)
	expect.Must(0, json.Unmarshal(expect.Must(os.ReadFile(filepath.Join(here, "../../../../testdata", name))), &results))
	return results
}
