package main

import (
	_ "embed"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/vkann/vkann/internal/vulkan"
)

// compiler is one of Mesa's drivers, made to compile for a chip that is not there.
type compiler struct {
	chip, manifest string
	// shape has a software device build the pipelines that the chip would.
	shape vulkan.Options
	// environment may put files in a scratch folder.
	environment func(scratch string) ([]string, error)
	// read finds the figures in what the driver printed for one pipeline.
	read func(printed string) map[string]int
	// columns are the figures to print. A pipeline spills if any of spilled is not 0.
	columns, spilled []string
}

var compilers = map[string]compiler{
	"amd": {
		chip: "AMD Navi 21", manifest: "radeon_icd", shape: vulkan.Options{Multiprocessors: 132},
		environment: func(string) ([]string, error) {
			return []string{"RADV_FORCE_FAMILY=navi21", "RADV_DEBUG=shaderstats,nocache"}, nil
		},
		read:    readAMD,
		columns: []string{"VGPRs", "SGPRs", "LDS size", "Subgroups per SIMD", "Instructions", "Spilled VGPRs", "Spilled SGPRs", "Scratch size"},
		spilled: []string{"Spilled VGPRs", "Scratch size"},
	},
	"intel": {
		chip: "Intel Tiger Lake", manifest: "intel_icd", shape: vulkan.Options{Multiprocessors: 132, IntelShape: true},
		environment: pretendIntelCard,
		read:        readIntel,
		columns:     []string{"SIMD width", "Instructions", "Cycles", "Spills", "Fills"},
		spilled:     []string{"Spills", "Fills"},
	},
}

func readAMD(printed string) map[string]int {
	figures := map[string]int{}
	for line := range strings.Lines(printed) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		if number, err := strconv.Atoi(value); err == nil {
			figures[key] = number
		}
	}
	return figures
}

var intelSummary = regexp.MustCompile(`SIMD(\d+) shader: (\d+) instructions\. \d+ loops\. (\d+) cycles\. (\d+):(\d+) spills:fills`)

// readIntel takes the widest version that the compiler kept, which it prints last.
func readIntel(printed string) map[string]int {
	figures := map[string]int{}
	for _, match := range intelSummary.FindAllStringSubmatch(printed, -1) {
		for i, name := range []string{"SIMD width", "Instructions", "Cycles", "Spills", "Fills"} {
			figures[name], _ = strconv.Atoi(match[i+1]) // which is all digits
		}
	}
	return figures
}

//go:embed intel/card.c
var intelCard string

func pretendIntelCard(scratch string) ([]string, error) {
	library := filepath.Join(scratch, "card.so")
	gcc := exec.Command("gcc", "-shared", "-fPIC", "-I/usr/include/libdrm", "-o", library, "-x", "c", "-")
	gcc.Stdin = strings.NewReader(intelCard)
	if printed, err := gcc.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building the pretended card: %w\n%s", err, printed)
	}
	return []string{"LD_PRELOAD=" + library, "INTEL_NO_HW=1", "INTEL_DEBUG=cs", "MESA_SHADER_CACHE_DISABLE=true"}, nil
}
