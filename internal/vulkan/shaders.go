package vulkan

import "github.com/vkann/vkann/internal/kernel"

// Each shader, with its specialisation constants and its push constants. A field has the name that it
// has in glsl/, which says what it means. shaders_test.go compares the two.

// Reductions.
const (
	reduceSum     shader[reduceConstants, reducePush]  = "reduce_sum"
	reduceExtreme shader[extremeConstants, reducePush] = "reduce_extreme"
)

type (
	reduceConstants  struct{ localSizeX, perLane int }
	extremeConstants struct {
		reduceConstants
		greatest, firstLevel bool
	}
	reducePush struct{ count, firstOutput, firstIndex int }
)

// Matrix products.
const (
	gemmRegisters streamShader[registerTileConstants, gemmPush] = "gemm_registers"
	gemmShared    streamShader[sharedTileConstants, gemmPush]   = "gemm_shared"
	gemmSum       streamShader[gemmConstants, gemmPush]         = "gemm_sum"
)

type (
	gemmConstants struct {
		activation kernel.Activation
		epilogue   epilogue
	}
	registerTileConstants struct {
		gemmConstants
		rows, cols int
	}
	sharedTileConstants struct {
		gemmConstants
		rowQuads, colQuads, steps, across int
	}
	gemmPush struct {
		m, n, k, storedRows, depth, splits, batches int
		a, b, extra, c                              kernel.View
	}
)

// Fuzzy ART.
const (
	artClassify streamShader[artClassifyConstants, artClassifyPush] = "art_classify"
	artSearch   shader[artSearchConstants, artRoundPush]            = "art_search"
	artLearn    shader[artLearnConstants, artRoundPush]             = "art_learn"
	artDecide   shader[artDecideConstants, artRoundPush]            = "art_decide"
)

type (
	artClassifyConstants struct{ features, rows int }
	artSearchConstants   struct{ localSizeX, features, localSizeY int }
	artLearnConstants    struct{ localSizeX, features, maxSteps int }
	artDecideConstants   struct{ localSizeX, features int }

	artClassifyPush struct {
		patternCount, firstCategory, categoryCount, inputNorm, maxSpan int
		lastWindow                                                     bool
	}
	artRoundPush struct {
		patternCount, blockSize, slices int
		inputNorm, maxSpan, alpha, beta int
		capacity, maxCategories         int
		supervised                      bool
	}
)

// Self-organizing maps.
const (
	somSearch     shader[somSearchConstants, somSearchPush]     = "som_search"
	somSearchWide shader[somSearchWideConstants, somSearchPush] = "som_search_wide"
	somDirection  shader[somConstants, somDirectionPush]        = "som_direction"
	somNearest    shader[somConstants, somStepPush]             = "som_nearest"
	somUpdate     shader[latticeConstants, somStepPush]         = "som_update"
	somMean       shader[somConstants, somMeanPush]             = "som_mean"
	somSmooth     shader[somSmoothConstants, somSmoothPush]     = "som_smooth"
)

type (
	somConstants       struct{ features, metric, quadsPerIteration, localSizeX int }
	somSearchConstants struct {
		somConstants
		rows int
	}
	somSearchWideConstants struct {
		somConstants
		rows, tile int
	}
	latticeConstants struct {
		somConstants
		hexagonal, toroidal bool
	}
	somSmoothConstants struct {
		latticeConstants
		alongRows bool
	}

	somSearchPush struct {
		patternCount, firstUnit, unitCount, skip int
		lastRun                                  bool
	}
	somDirectionPush struct {
		count int
		mark  float64
	}
	somStepPush struct {
		pattern, partialCount, width, height, halfReach, rowReach int
		halfDecay, rowDecay, rate                                 float64
	}
	somMeanPush   struct{ jobCount int }
	somSmoothPush struct {
		firstItem, endItem, width, height, reach int
		decay, minLog                            float64
	}
)

// Multilayer perceptrons.
const (
	mlpGather     streamShader[none, mlpGatherPush]                    = "mlp_gather"
	mlpLoss       streamShader[outputConstants, mlpLossPush]           = "mlp_loss"
	mlpUpdate     streamShader[mlpUpdateConstants, mlpUpdatePush]      = "mlp_update"
	mlpKeep       streamShader[none, mlpKeepPush]                      = "mlp_keep"
	mlpVote       streamShader[outputConstants, mlpVotePush]           = "mlp_vote"
	mlpInvocation streamShader[invocationConstants, smallTrainingPush] = "mlp_invocation"
	mlpWorkgroup  streamShader[workgroupConstants, smallTrainingPush]  = "mlp_workgroup"
)

type (
	outputConstants    struct{ squared bool }
	mlpUpdateConstants struct{ optimizer kernel.Optimizer }
	smallNetConstants  struct {
		s0, s1, s2, s3, s4 int
		activation         kernel.Activation
		squared            bool
	}
	smallTrainingConstants struct {
		smallNetConstants
		optimizer   kernel.Optimizer
		hasMomentum bool
	}
	invocationConstants struct {
		smallTrainingConstants
		learn, rowByRow bool
	}
	workgroupConstants struct {
		smallTrainingConstants
		teams, atOnce int
	}

	mlpGatherPush struct{ quads, first, rows, chunkStart, chunkRows int }
	mlpLossPush   struct {
		nets, rows, outputs, firstClass, stride, slots int
		scale                                          float64
	}
	mlpUpdatePush struct {
		parameters, nets int
		rate, momentum   float64
	}
	mlpKeepPush struct{ parameters, nets, firstNet int }
	mlpVotePush struct {
		nets, rows, outputs int
		share               float64
	}
	smallTrainingPush struct {
		nets, firstRow, rows              int
		learn                             bool
		firstPlace, epochRows, batch      int
		rate, momentum, l2                float64
		firstCorrection, secondCorrection float64
	}
)

// k-NN and Parzen windows.
const (
	knnScan     streamShader[knnScanConstants, knnScanPush]   = "knn_scan"
	knnMerge    streamShader[knnMergeConstants, knnMergePush] = "knn_merge"
	parzenScan  streamShader[scanConstants, parzenScanPush]   = "parzen_scan"
	parzenMerge streamShader[none, parzenMergePush]           = "parzen_merge"
	parzenShare streamShader[none, parzenSharePush]           = "parzen_share"
)

type (
	scanConstants    struct{ quads, held, tile, quadsPerIteration int }
	knnScanConstants struct {
		scanConstants
		listLength int
	}
	knnMergeConstants struct{ listLength int }

	knnScanPush  struct{ queryCount, firstRow, endRow, segmentRows, chunkStart, found, k int }
	knnMergePush struct {
		queryCount, entries, found, k int
		fresh                         bool
	}
	parzenScanPush struct {
		queryCount, firstSegment int
		leaveOut                 bool
		rate                     float64
	}
	parzenMergePush struct {
		queryCount, firstSegment, segmentCount int
		rate                                   float64
	}
	parzenSharePush struct {
		queryCount, classes int
		rate                float64
	}
)

// Pictures.
const (
	windowFeatures streamShader[none, windowPush]               = "window_features"
	windowNet      streamShader[windowNetConstants, windowPush] = "window_net"
	locatePeak     streamShader[none, locatePush]               = "locate_peak"
	locateCentre   streamShader[none, locatePush]               = "locate_centre"
)

type (
	windowNetConstants struct {
		smallNetConstants
		tracking bool
	}
	windowPush struct{ width, height, firstRow, endRow, rowsPerItem, nets, trackedClass int }
	locatePush struct{ width, height, reach, perLane, peakCount int }
)

// The device's peak rate of arithmetic.
const ceiling streamShader[none, ceilingPush] = "ceiling"

type ceilingPush struct {
	iterations  int
	gain, shift float64
}

// none is for a shader that has no constants of its own.
type none struct{}
