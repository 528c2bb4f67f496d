package library_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

// mayImport is the table of docs/architecture.md: what each part may import of the module. A package's first match counts.
// Go's rule for internal folders already keeps each part's own packages to it.
var mayImport = []struct{ part, allowed string }{
	{"(cmd|tools)/.*", ".*"},
	{"examples/.*", "nets(/[a-z]+)?|vk"}, // only what a user can
	{"nets/report(/.*)?", "nets|nets/.*|internal/kernel/lattice|" + base},
	{"nets/summary", "nets|nets/(dataset|models|message|internal/.*)|" + base},
	{"nets/cytometry", "nets|nets/(dataset|models|metrics|message)|internal/fcs|" + base},
	{"nets/(classmap|geotiff)", "nets|nets/(dataset|models|metrics|message|internal/.*)|internal/gdal|" + base},
	{"nets/(models|vision|validate)", "nets|nets/(art|som|kmeans|mlp|parzen|knn|models|metrics|message|transform|internal/.*)|" + contract},
	{"nets/onnx", "nets|nets/(mlp|transform)|" + base},
	{"nets/dataset/internal/(bands|batch|columns|labels|masks|checks|gaps)", "nets|nets/(message|transform)|nets/(dataset/)?internal/.*|internal/(gdal|fcs)|" + base}, // the steps after a reader
	{"nets/dataset/internal/.*", "nets/message|nets/dataset/internal/.*|internal/(gdal|fcs)|" + base},
	{"nets/dataset", "nets|nets/(message|transform)|nets/(dataset/)?internal/.*|internal/(gdal|fcs)|" + contract},
	{"nets/internal/model", "nets|nets/(message|transform)|nets/internal/.*|internal/fcs|vk|" + contract},
	{"nets/.*", "nets|nets/(message|transform)|nets/internal/.*|internal/cpu/simd|vk|" + contract},
	{"nets", "nets/(transform|internal/(scaler|onehot))|cpuref|internal/(auto|cpu|vulkan)|vk|" + contract},
	{"internal/kernel/conformance", "cpuref|" + contract},
	{"internal/cpu", "internal/cpu/simd|" + contract},
	{"internal/auto", "internal/(cpu|cpu/simd|vulkan)|vk|" + contract},
	{"internal/vulkan", "internal/kernel/conformance|spirv|vk|" + contract},
	{"cpuref|internal/kernel", contract},
	{"internal/gdal", "internal/dl|" + base},
	{"internal/(base/.*|gdal/gdaltest|fcs|fcs/fcstest)", base},
	{"vk|vk/.*", "vk/.*|internal/dl"},
	{"spirv|internal/dl|internal/cpu/simd|internal/kernel/lattice", ""},
}

const base, contract = "internal/base/.*", "internal/kernel|internal/kernel/lattice|" + base

func goList(arguments ...string) []string {
	cmd := exec.Command("go", append([]string{"list"}, arguments...)...)
	cmd.Dir = "../../.."
	// go test reuses a result until a file that the test itself opened changes, so list every folder of sources here too.
	for _, part := range []string{"cmd", "cpuref", "examples", "internal", "nets", "spirv", "tools", "vk"} {
		expect.Must(0, filepath.WalkDir(filepath.Join(cmd.Dir, part), func(_ string, _ fs.DirEntry, err error) error { return err }))
	}
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(string(expect.Must(cmd.Output())), "github.com/vkann/vkann/", "./")), "\n")
}

func TestImportsPointDown(t *testing.T) {
	matches := func(pattern, path string) bool { return regexp.MustCompile(`^\./(` + pattern + ")$").MatchString(path) }
	for _, line := range goList("-e", "-tags", "glfw,vulkan", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...") {
		paths := slices.DeleteFunc(strings.Fields(line), func(path string) bool { return !strings.HasPrefix(path, "./") })
		rule := slices.IndexFunc(mayImport, func(r struct{ part, allowed string }) bool { return matches(r.part, paths[0]) })
		if rule < 0 {
			t.Fatalf("%s is in no part", paths[0])
		}
		for _, imported := range paths[1:] {
			if !matches(mayImport[rule].allowed, imported) {
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
}

func TestOnlyBenchAndCheckReachTheKernels(t *testing.T) {
	var files []string
	expect.Must(0, filepath.WalkDir("../../../cmd/vkann", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".go") && !strings.Contains(path, "bench") && strings.Contains(string(expect.Must(os.ReadFile(path))), `vkann/internal/kernel`) {
			files = append(files, filepath.Base(path))
		}
		return err
	}))
	expect.Equal(t, files, []string{"check.go"})
}

func TestTheLibraryLeavesOutTheCommandsDependencies(t *testing.T) {
	for _, path := range goList("-deps", "./nets/models", "./nets/validate", "./nets/dataset", "./nets/vision", "./nets/gemm", "./nets/reduce", "./vk") {
		if regexp.MustCompile(`cobra|gonum.org/v1/plot|progressbar|glfw|^testing$`).MatchString(path) {
			t.Errorf("the library depends on %s", path)
		}
	}
}

func TestANetLinksNoReaderOfTables(t *testing.T) {
	readers := func(packages ...string) (found []string) {
		return slices.DeleteFunc(goList(append([]string{"-deps"}, packages...)...), func(path string) bool {
			return path != "github.com/parquet-go/parquet-go" && path != "github.com/xuri/excelize/v2" && path != "google.golang.org/protobuf/encoding/protowire"
		})
	}
	expect.Equal(t, readers("./nets/models", "./nets/validate", "./nets/vision", "./nets/gemm", "./nets/reduce"), []string{})
	expect.Equal(t, len(readers("./nets/dataset")), 3) // Parquet's library brings protobuf
}
