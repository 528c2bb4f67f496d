package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

func TestAutotuneSavesWhatItSays(t *testing.T) {
	enter(t, "cpu")
	says(t, exitUsage, "bench --autotune", "add --device vulkan")
	if !slices.Contains(expect.Devices, "vulkan") {
		return
	}
	const line = "bench --device vulkan --autotune --json fuzzyart-classify"
	t.Setenv("VKANN_CACHE", "off")
	says(t, exitUsage, line, "set VKANN_CACHE")
	t.Setenv("VKANN_CACHE", "t.csv")
	says(t, 1, line, "saving the tuning: mkdir t.csv")
	t.Setenv("VKANN_CACHE", "cache")
	stdout, stderr := vkann(t, 0, line)
	saved, choices := read(expect.Must(filepath.Glob("cache/tuning-*.json"))[0]), strings.Split(stderr, "tuned ")[1:]
	for _, choice := range choices {
		setting, rest, _ := strings.Cut(choice, ": ")
		if chosen, _, _ := strings.Cut(rest, ", "); !strings.Contains(saved, `"`+setting+`": "`+chosen+`"`) {
			t.Errorf("%s is not in %s", choice, saved)
		}
	}
	if len(choices) < 4 || strings.Contains(stderr, "warning") || !strings.HasPrefix(stdout, "[") {
		t.Error(stderr, stdout)
	}
}
