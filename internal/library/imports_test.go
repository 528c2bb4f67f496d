package library_test

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/nettest"
)

// layers is the table of docs/architecture.md, from the top. A package imports only from rows below its own, or from its own if that has a plus.
var layers = []string{
	"cmd/vkann|tools/.*",
	"+internal/(results|trained|sampling|frames|onnx|chart|colors|outputs|console|safetext|window|bench|conformance|pitch|nettest|library)",
	"nets/.*",
	"+internal/(model|scaling|sight)",
	"nets",
	"internal/backend/.*|cpuref",
	"+internal/(kernel|lattice|simd|parallel|input/.*|atomicfile|limits|invalid|faults|live)|spirv|vk(/.*)?",
}

func goList(arguments ...string) []string {
	cmd := exec.Command("go", append([]string{"list"}, arguments...)...)
	cmd.Dir = "../.."
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(string(nettest.Must(cmd.Output())), "github.com/vkann/vkann/", "./")), "\n")
}

func TestImportsPointDown(t *testing.T) {
	layerOf := func(path string) int {
		layer := slices.IndexFunc(layers, func(l string) bool {
			return regexp.MustCompile(`^\./(` + strings.TrimPrefix(l, "+") + ")$").MatchString(path)
		})
		if layer < 0 {
			t.Fatalf("%s is in no layer", path)
		}
		return layer
	}
	for _, line := range goList("-e", "-tags", "glfw,vulkan", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...") {
		paths := slices.DeleteFunc(strings.Fields(line), func(path string) bool { return !strings.HasPrefix(path, "./") })
		for _, imported := range paths[1:] {
			if from, to := layerOf(paths[0]), layerOf(imported); to < from || to == from && layers[from][0] != '+' {
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
}

func TestTheLibraryLeavesOutTheCommandsDependencies(t *testing.T) {
	for _, path := range goList("-deps", "./nets/...", "./vk") {
		if regexp.MustCompile(`cobra|gonum.org/v1/plot|progressbar|glfw|protobuf|^testing$`).MatchString(path) {
			t.Errorf("the library depends on %s", path)
		}
	}
}
