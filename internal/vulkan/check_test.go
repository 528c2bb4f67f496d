//go:build vulkan

package vulkan

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/kernel/conformance"
	"github.com/vkann/vkann/spirv"
	"github.com/vkann/vkann/vk/vktest"
)

func caseNamed(name string) conformance.Case {
	cases := conformance.Cases()
	return cases[slices.IndexFunc(cases, func(c conformance.Case) bool { return c.Name == name })]
}

func breakShader(t *testing.T, shader string) {
	vktest.DropLastWorkgroup(t, expect.Must(spirv.Files.ReadFile(shader+".spv")))
}

// checkedRun runs a job on a GPU's shaders, with the checks kept in a folder. It returns the job's own shaders, and the warnings.
func checkedRun(t *testing.T, folder string, job conformance.Case) (used map[string]bool, warnings []string, _ error) {
	used = map[string]bool{}
	b, err := Open(0, Options{
		GPUShape: true, CacheFolder: folder, Warn: func(err error) { warnings = append(warnings, err.Error()) },
		Trace: func(d Dispatch) {
			name := d.Shader
			if d.SelfCheck {
				name = "a check"
			}
			used[name] = true
		},
	})
	if err != nil {
		return used, warnings, err
	}
	return used, warnings, errors.Join(job.Run(t.Context(), b), b.Close())
}

// jobsByShader has a job that runs each shader. A job's own comparison stands for a user's results.
var jobsByShader = map[string]conformance.Case{
	"reduce_sum reduce_extreme":                               caseNamed("reduce/min and max"),
	"gemm_shared gemm_sum":                                    caseNamed("gemm/whole quads, both transposed, split"),
	"matrix_finite":                                           caseNamed("matrix/bad values"),
	"matrix_summary matrix_lengths matrix_scale":              caseNamed("matrix/scaling/segments and one"),
	"art_classify":                                            caseNamed("art/classify/nearest"),
	"art_decide":                                              caseNamed("art/classify/wide"),
	"art_search art_learn":                                    caseNamed("art/learn/match tracking"),
	"som_direction som_online_subgroups":                      caseNamed("som/online/hexagonal torus, cosine"),
	"nearest_rank":                                            caseNamed("som/search/ties"),
	"som_mark som_gather som_mean som_smooth":                 caseNamed("som/batch/hexagonal"),
	"som_gaps_split som_gaps_divide":                          caseNamed("som/batch/gaps"),
	"mlp_gather mlp_advance mlp_mean mlp_loss mlp_update":     caseNamed("mlp/train/one target"),
	"mlp_invocation mlp_keep mlp_judge":                       conformance.SmallTraining(kernel.MLPTraining{Layers: xor, Nets: 40, Batch: 1, Scheme: kernel.PerInvocation}),
	"mlp_workgroup":                                           caseNamed("mlp/workgroup/one target, row by row"),
	"mlp_vote":                                                caseNamed("mlp/predict/one target"),
	"nearest_registers nearest_pick nearest_rank":             caseNamed("nearest/ties"),
	"nearest_tiles":                                           caseNamed("nearest/wide"),
	"nearest_limit":                                           caseNamed("nearest/manhattan/any size"),
	"parzen_registers parzen_merge parzen_share parzen_far":   caseNamed("parzen/far queries"),
	"parzen_mean_registers parzen_mean_merge parzen_mean_far": caseNamed("parzen/targets/far queries"),
	"parzen_tiles":                                            caseNamed("parzen/wide"),
	"parzen_mean_tiles":                                       caseNamed("parzen/targets/wide"),
	"window_features":                                         caseNamed("window/features/tiles and strips"),
	"window_bands":                                            caseNamed("window/bands/tiles and strips"),
	"window_net":                                              caseNamed("window/net/7-3-1"),
	"locate_peak locate_centre":                               caseNamed("window/locate"),
}

var xor = kernel.Layers{Sizes: []int{2, 3, 1}, Activation: kernel.Sigmoid, Squared: true}

func TestAFaultInAnyShaderIsCaughtBeforeItsResultsAreUsed(t *testing.T) {
	fastPaths := []string{"nearest_tiles", "parzen_tiles", "parzen_mean_tiles", "som_online_subgroups"}
	// The first two have tests of their own. Any centre gives right answers, and the rest compute none for a GPU.
	covered := []string{"som_online", "nearest_cooperative", "nearest_halves", "nearest_centre", "ceiling", "gemm_registers"}
	for shaders, job := range jobsByShader {
		for shader := range strings.FieldsSeq(shaders) {
			covered = append(covered, shader)
			t.Run(shader, func(t *testing.T) {
				breakShader(t, shader)
				used, warnings, err := checkedRun(t, t.TempDir(), job)
				if slices.Contains(fastPaths, shader) {
					expect.Equal(t, []any{err, used[shader], len(warnings)}, []any{nil, false, 1})
					return
				}
				expect.Is(t, err, kernel.ErrWrongResults)
				expect.Equal(t, used[shader], false)
			})
		}
	}
	for _, file := range expect.Must(fs.Glob(spirv.Files, "*.spv")) {
		if !slices.Contains(covered, strings.TrimSuffix(file, ".spv")) {
			t.Errorf("%s is not tested", file)
		}
	}
}

func TestACheckIsMadeOnceForADriverVersion(t *testing.T) {
	folder, job := t.TempDir(), caseNamed("nearest/wide")
	checks := func() bool {
		used, _, err := checkedRun(t, folder, job)
		return expect.Must(used["a check"], err)
	}
	expect.Equal(t, []bool{checks(), checks()}, []bool{true, false})
	vktest.PoseAsDriver(t, "llvmpipe", "a later one")
	expect.Equal(t, []bool{checks(), checks()}, []bool{true, false})
}

func TestAFailureIsRemembered(t *testing.T) {
	folder, job := t.TempDir(), caseNamed("som/online/rectangular")
	t.Run("a fast path stays off", func(t *testing.T) {
		breakShader(t, "som_online_subgroups")
		_, warnings, err := checkedRun(t, folder, job)
		expect.Refused(t, errors.New(expect.Must(warnings, err)[0]), "subgroup arithmetic failed a check on llvmpipe")
	})
	used, warnings, err := checkedRun(t, folder, job)
	expect.Equal(t, []any{err, len(warnings), used["som_online"], used["som_online_subgroups"], used["a check"]}, []any{nil, 0, true, false, false})

	t.Run("the plain path fails too", func(t *testing.T) {
		breakShader(t, "som_online")
		_, _, err := checkedRun(t, folder, caseNamed("som/online/hexagonal"))
		expect.Is(t, err, kernel.ErrWrongResults)
	})
	file := expect.Must(filepath.Glob(filepath.Join(folder, "checks-*.txt")))[0]
	_, err = Open(0, Options{GPUShape: true, CacheFolder: folder})
	expect.Refused(t, err, "or delete "+file)
	expect.Must(0, os.Remove(file))
	_, _, err = checkedRun(t, folder, job)
	expect.Equal(t, err, nil)
}

func TestFaultyCooperativeMatricesGiveWayToTiles(t *testing.T) {
	if os.Getenv("VKANN_TEST_COOPERATIVE") == "" {
		return // make test-newer-vulkan runs this on a driver that has them
	}
	for _, shader := range []string{"nearest_cooperative", "nearest_halves"} {
		t.Run(shader, func(t *testing.T) {
			breakShader(t, shader)
			used, warnings, err := checkedRun(t, t.TempDir(), caseNamed("nearest/long and wide"))
			expect.Equal(t, []any{err, len(warnings), used["nearest_tiles"], used["nearest_cooperative"]}, []any{nil, 1, true, false})
		})
	}
}

// A check would take twice as long if it compiled shaders of its own, and would not be of the job's.
func TestACheckBuildsTheJobsOwnPipelines(t *testing.T) {
	for _, job := range []conformance.Case{
		caseNamed("gemm/B transposed, bias, ReLU"), caseNamed("gemm/whole quads, bias"), caseNamed("gemm/long and thin"), caseNamed("art/classify/pixels and ties"),
		caseNamed("nearest/long and wide"), caseNamed("nearest/ties"), caseNamed("som/online/gaps"), caseNamed("som/batch/hexagonal torus, cosine"),
		caseNamed("parzen/ties"), caseNamed("mlp/invocation/one target, row by row"), caseNamed("window/net/7-3-1"),
	} {
		built := func(unchecked bool) []string {
			pipelines := map[string]bool{}
			b := expect.Must(Open(0, Options{GPUShape: true, Unchecked: unchecked, CacheFolder: t.TempDir(), Built: func(shader string, constants []uint32) {
				pipelines[fmt.Sprint(shader, constants)] = true
			}}))
			expect.Must(0, errors.Join(job.Run(t.Context(), b), b.Close()))
			maps.DeleteFunc(pipelines, func(name string, _ bool) bool {
				return strings.HasPrefix(name, "reduce_sum") || strings.HasPrefix(name, "mlp_judge")
			})
			return slices.Sorted(maps.Keys(pipelines))
		}
		t.Run(job.Name, func(t *testing.T) { expect.Equal(t, built(false), built(true)) })
	}
}
