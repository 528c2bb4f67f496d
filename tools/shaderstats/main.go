// Command shaderstats compiles the GPU's pipelines with Mesa's compilers for AMD and Intel, which need no card, prints what
// each takes, and fails on a spill. The pipelines are those that the conformance suite builds on a software device
// that stands in for a large GPU. `make shader-stats` runs it.
package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/kernel/conformance"
	"github.com/vkann/vkann/internal/vulkan"
	"github.com/vkann/vkann/spirv"
	"github.com/vkann/vkann/vk"
)

type pipeline struct {
	Shader    string
	Constants []uint32
}

func (p pipeline) String() string { return fmt.Sprint(p.Shader, " ", p.Constants) }

func main() {
	log.SetFlags(0)
	manifests := flag.String("manifests", "/usr/share/vulkan/icd.d/%s.x86_64.json", "the path of a driver's manifest, with %s for its name")
	maker := flag.String("for", "amd", "amd or intel")
	only := flag.String("cases", "", "take only the conformance cases whose names begin with this")
	child := flag.Bool("compile", false, "be the process that loads the driver, and read pipelines from standard input")
	flag.Parse()
	var err error
	switch c, known := compilers[*maker]; {
	case *child:
		err = compile()
	case !known:
		err = fmt.Errorf("no compiler for %q", *maker)
	default:
		err = c.run(fmt.Sprintf(*manifests, c.manifest), *only)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func (c compiler) run(manifest, only string) error {
	pipelines, err := collect(c.shape, only)
	if err != nil {
		return err
	}
	printed, err := c.compileInChild(manifest, pipelines)
	if err != nil {
		return err
	}
	all, err := c.parse(printed)
	if err != nil {
		return err
	}
	if only == "" {
		noteUnbuilt(pipelines)
	}
	return c.report(os.Stdout, all)
}

func (c compiler) compileInChild(manifest string, pipelines []pipeline) (string, error) {
	scratch, err := os.MkdirTemp("", "shaderstats")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	list, listErr := json.Marshal(pipelines)
	environment, err := c.environment(scratch)
	if err := cmp.Or(listErr, err); err != nil {
		return "", err
	}
	child := exec.Command(os.Args[0], "-compile")
	child.Stdin = bytes.NewReader(list)
	child.Env = slices.Concat(os.Environ(), environment, []string{"VK_DRIVER_FILES=" + manifest, "VK_ICD_FILENAMES=" + manifest})
	printed, err := child.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("compiling with %s: %w\n%s", manifest, err, printed[max(0, len(printed)-2000):])
	}
	return string(printed), nil
}

// collect lists the pipelines that the cases build. Whether the cases pass is for `vkann check` to say.
func collect(options vulkan.Options, only string) (pipelines []pipeline, _ error) {
	options.NoCooperativeMatrices, options.Unchecked = true, true
	options.Built = func(shader string, constants []uint32) { pipelines = append(pipelines, pipeline{shader, constants}) }
	backend, err := vulkan.Open(0, options)
	if err != nil {
		return nil, err
	}
	for _, c := range conformance.Cases() {
		if strings.HasPrefix(c.Name, only) {
			if err := c.Run(context.Background(), backend); err != nil {
				log.Printf("%s: %v", c.Name, err)
			}
		}
	}
	if len(pipelines) == 0 {
		err = fmt.Errorf("no case that begins with %q builds a pipeline", only)
	}
	slices.SortFunc(pipelines, func(a, b pipeline) int {
		return cmp.Or(strings.Compare(a.Shader, b.Shader), slices.Compare(a.Constants, b.Constants))
	})
	return pipelines, errors.Join(err, backend.Close())
}

func noteUnbuilt(pipelines []pipeline) {
	files, _ := fs.Glob(spirv.Files, "*.spv")
	files = slices.DeleteFunc(files, func(file string) bool {
		return slices.ContainsFunc(pipelines, func(p pipeline) bool { return p.Shader+".spv" == file })
	})
	if len(files) > 0 {
		log.Printf("Left out, since no case builds them for this GPU: %s.", strings.Join(files, ", "))
	}
}

// compile names each pipeline before the driver prints its figures. The device is never closed, since one with no card crashes then.
func compile() error {
	var pipelines []pipeline
	if err := json.NewDecoder(os.Stdin).Decode(&pipelines); err != nil {
		return err
	}
	device, err := vk.Open(0, vk.Options{})
	if err != nil {
		return err
	}
	for _, p := range pipelines {
		fmt.Fprintln(os.Stderr, "\n"+marker+p.String())
		code, err := spirv.Files.ReadFile(p.Shader + ".spv")
		if err == nil {
			_, err = device.NewPipeline(code, p.Constants...)
		}
		if err != nil {
			return fmt.Errorf("%v: %w", p, err)
		}
	}
	return nil
}
