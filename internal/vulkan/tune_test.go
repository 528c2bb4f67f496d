//go:build vulkan

package vulkan

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/vk/vktest"
)

func TestTuningTakesTheFastestCandidateThatIsRight(t *testing.T) {
	b := openBackend(t, Options{})
	halfDone := registerTile(4, 1)
	halfDone.rows *= 2 // so that too few workgroups run
	for want, milliseconds := range map[string][]time.Duration{"default": {100, 98, 150, 10}, "8": {100, 80, 50, 10}} {
		var took time.Duration
		tiles := setting{trial: func(int) trial {
			return func(ctx context.Context, b *backend, elapsed *time.Duration) ([]float32, error) {
				*elapsed = took
				return productTrial(0, 50, 20, 30)(ctx, b, new(time.Duration))
			}
		}}
		for i, tile := range []gemmTile{registerTile(4, 1), registerTile(2, 1), registerTile(8, 1), halfDone} {
			tiles.candidates = append(tiles.candidates, candidate{[]string{"default", "2", "8", "half"}[i], func(s *shape) {
				s.gemm.tiles, took = []gemmTile{tile}, milliseconds[i]*time.Millisecond
			}})
		}
		got := expect.Must(b.tune(t.Context(), tiles))
		expect.Equal(t, []any{got.Chosen, got.Wrong, len(b.shape.gemm.tiles)}, []any{want, []string{"half"}, len(softwareGEMM.tiles)})
	}
}

func TestEveryCandidateOfAGPUGivesTheDefaultsResults(t *testing.T) {
	b := openBackend(t, Options{GPUShape: true})
	for i, s := range b.shape.settings() {
		run := inTurn(nearestTrial(70, 700, 8), inTurn(nearestTrial(70, 700, 32), parzenTrial(70, 1500, 16)))
		if i < len(b.shape.gemm.tiles) {
			run = productTrial(i, 132, 140, 36)
		}
		var want []float32
		for _, c := range s.candidates {
			got, _, err := b.try(t.Context(), run, c)
			expect.Must(0, err)
			if want == nil {
				want = got
			}
			expect.Within(t, trialTolerance, got, want...)
		}
	}
}

func TestAnInterruptedTuningKeepsWhatItHasChosen(t *testing.T) {
	options, chosen := Options{CacheFolder: t.TempDir() + "/new"}, map[string]string{}
	ctx, cancel := context.WithCancel(t.Context())
	err := openBackend(t, options).Tune(ctx, func(outcome Tuned) {
		chosen[outcome.Setting] = outcome.Chosen
		cancel()
	})
	expect.Equal(t, []any{errors.Is(err, context.Canceled), len(chosen)}, []any{true, 1})
	expect.Equal(t, openBackend(t, options).tuning.Choices, chosen)
}

func TestSavedTuningIsUsedOnlyIfWholeAndThisDevicesOwn(t *testing.T) {
	options := Options{CacheFolder: t.TempDir()}
	sizes := func(options Options) []int {
		s := openBackend(t, options).shape
		return []int{s.gemm.tiles[0].rows, s.segmentRows}
	}
	saved := openBackend(t, options).tuning
	saved.Choices = map[string]string{"gemm, large tile": "8x64x1 on 8 lanes", "parzen, rows in a segment": "1024"}
	expect.Must(0, saved.save())
	expect.Equal(t, sizes(options), []int{8, 1024})
	defaults, good := []int{16, 2048}, string(expect.Must(os.ReadFile(saved.path)))
	expect.Equal(t, sizes(Options{}), defaults)

	for fault, text := range map[string]string{
		"empty": "", "null": "null", "cut short": good[:len(good)-5], "not text": "\x00\xff",
		"foreign":         strings.Replace(good, "llvmpipe", "Radeon", 1),
		"out of range":    strings.Replace(good, `"1024"`, `"0"`, 1),
		"a number":        strings.Replace(good, `"1024"`, `1024`, 1),
		"unknown setting": strings.Replace(good, "parzen", "other", 1),
	} {
		expect.Must(0, os.WriteFile(saved.path, []byte(text), 0o600))
		expect.Equal(t, []any{fault, sizes(options)}, []any{fault, defaults})
	}

	expect.Must(0, saved.save())
	vktest.PoseAsDriver(t, "llvmpipe", "Mesa 99.1.0")
	expect.Equal(t, sizes(options), defaults)
}
