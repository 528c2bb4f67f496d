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
		rowQuads, colQuads, steps, across              int
		aAlongK, aWide, bAlongK, bWide, cWide, onesRow bool
	}
	gemmPush struct {
		m, n, k, storedRows, depth, splits, batches int
		a, b, extra, c                              kernel.View
	}
)

// Matrices that stay on the device.
const (
	matrixFinite  streamShader[none, matrixFinitePush]                 = "matrix_finite"
	matrixSummary streamShader[none, matrixSummaryPush]                = "matrix_summary"
	matrixLengths streamShader[matrixLengthsConstants, matrixRowsPush] = "matrix_lengths"
	matrixScale   streamShader[matrixScaleConstants, matrixRowsPush]   = "matrix_scale"
)

type (
	matrixLengthsConstants struct{ perIteration int }
	matrixScaleConstants   struct{ unit, onGrid, check bool }

	matrixFinitePush  struct{ count int }
	matrixSummaryPush struct{ segments, cols, listStart int }
	matrixRowsPush    struct {
		count, features, stride, firstRow, tailStart, lengthsStart, firstPattern int
		grid                                                                     int32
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
		lastPage                                                       bool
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
	somDirection streamShader[somDirectionConstants, somDirectionPush] = "som_direction"
	somOnline    streamShader[somOnlineConstants, somOnlinePush]       = "som_online"
	somMark      streamShader[none, markLayout]                        = "som_mark"
	somGather    streamShader[none, somGatherPush]                     = "som_gather"
	somMean      streamShader[none, somMeanPush]                       = "som_mean"
	somSmooth    streamShader[somSmoothConstants, somSmoothPush]       = "som_smooth"

	somOnlineSubgroups streamShader[somOnlineConstants, somOnlinePush] = "som_online_subgroups"

	somGapsSplit  streamShader[none, somGapsSplitPush]  = "som_gaps_split"
	somGapsDivide streamShader[none, somGapsDividePush] = "som_gaps_divide"
)

type (
	somDirectionConstants struct{ quadsPerIteration int }
	latticeConstants      struct{ hexagonal, toroidal bool }
	somOnlineConstants    struct {
		latticeConstants
		metric kernel.Metric
		team   int
		gaps   bool
		held   int
	}
	somSmoothConstants struct {
		latticeConstants
		alongRows bool
	}

	somDirectionPush struct{ count, features int }
	somOnlinePush    struct{ groupCount, quads, width, height, firstPass, endPass, stepCount int }
	markLayout       struct{ rowCount, units int }
	somGatherPush    struct {
		markLayout
		quads, slices int
	}
	somGapsSplitPush  struct{ quads int }
	somGapsDividePush struct {
		quads        int
		leastPresent float64
	}
	somMeanPush   struct{ units, quads, slices int }
	somSmoothPush struct {
		cells, quads, width, height, reach int
		decay, minLog                      float64
	}
)

// Multilayer perceptrons.
const (
	mlpGather     streamShader[none, mlpGatherPush]                    = "mlp_gather"
	mlpAdvance    streamShader[none, mlpAdvancePush]                   = "mlp_advance"
	mlpMean       streamShader[mlpMeanConstants, mlpMeanPush]          = "mlp_mean"
	mlpJudge      streamShader[none, mlpJudgePush]                     = "mlp_judge"
	mlpLoss       streamShader[outputConstants, mlpLossPush]           = "mlp_loss"
	mlpUpdate     streamShader[mlpUpdateConstants, mlpUpdatePush]      = "mlp_update"
	mlpKeep       streamShader[none, mlpKeepPush]                      = "mlp_keep"
	mlpVote       streamShader[outputConstants, mlpVotePush]           = "mlp_vote"
	mlpInvocation streamShader[invocationConstants, smallTrainingPush] = "mlp_invocation"
	mlpWorkgroup  streamShader[workgroupConstants, smallTrainingPush]  = "mlp_workgroup"
)

type (
	outputConstants    struct{ outputLayer int }
	mlpMeanConstants   struct{ team int }
	mlpUpdateConstants struct {
		optimizer kernel.Optimizer
		splits    int
	}
	smallNetConstants struct {
		s0, s1, s2, s3, s4 int
		activation         kernel.Activation
		outputLayer        int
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

	mlpGatherPush  struct{ quads, rows, chunkStart, chunkRows, period, orderStart, orderRows int }
	mlpAdvancePush struct{ rows, period, steps, rounds int }
	mlpMeanPush    struct {
		nets, slots, firstMean, roundStride int
		scale                               float64
	}
	mlpJudgePush struct {
		nets, patience int
		maxLoss        uint32
	}
	mlpLossPush struct {
		nets, rows, outputs, firstClass, stride, slots int
		scale                                          float64
	}
	mlpUpdatePush struct {
		parameters, nets, netStride, splitStride int
		rate, momentum                           float64
	}
	mlpKeepPush struct{ parameters, nets, netStride, firstNet int }
	mlpVotePush struct {
		nets, rows, outputs int
		share               float64
	}
	smallTrainingPush struct {
		nets, firstRow, rows         int
		learn                        bool
		firstPlace, epochRows, batch int
		rate, momentum, l2           float64
	}
)

// Nearest rows.
const (
	nearestCentre      streamShader[none, centrePush]                         = "nearest_centre"
	nearestRegisters   streamShader[nearestRegistersConstants, blockScanPush] = "nearest_registers"
	nearestTiles       streamShader[nearestTilesConstants, nearestTilesPush]  = "nearest_tiles"
	nearestHalves      streamShader[none, halvesPush]                         = "nearest_halves"
	nearestCooperative streamShader[cooperativeConstants, cooperativePush]    = "nearest_cooperative"
	nearestPick        streamShader[pickConstants, pickPush]                  = "nearest_pick"
	nearestLimit       streamShader[none, limitPush]                          = "nearest_limit"
	nearestRank        streamShader[none, rankPush]                           = "nearest_rank"
)

type (
	scanConstants struct {
		features                      int
		metric                        kernel.Metric
		held, tile, quadsPerIteration int
	}
	nearestRegistersConstants struct {
		scanConstants
		depth int
	}
	tileConstants         struct{ held int }
	nearestTilesConstants struct {
		tileConstants
		metric kernel.Metric
		depth  int
	}
	cooperativeConstants struct {
		depth, subgroupSize int
		matrixSize
	}
	pickConstants struct{ places int }

	centrePush    struct{ rowCount, stride int }
	listLayout    struct{ queryCount, listStart, blocks, indexMask, chunk int }
	blockScanPush struct {
		listLayout
		rowCount int
	}
	nearestTilesPush struct {
		blockScanPush
		quads    int
		normGain float64
	}
	halvesPush struct {
		count, quads, packs int
		leastSquare         float64
	}
	cooperativePush struct {
		blockScanPush
		packs                 int
		normGain, lengthShare float64
	}
	searchPush struct {
		listLayout
		chunks, chunkRows, totalRows, depth, k, features int
		metric                                           kernel.Metric
		errorBounds
	}
	pickPush struct {
		searchPush
		measure, rowsOnly bool
	}
	limitPush struct {
		searchPush
		digits int
	}
	rankShape struct{ rankGroups, capacity, quota, stepRows, measuredQuads int }
	rankPush  struct {
		searchPush
		rankShape
	}
)

// Parzen windows.
const (
	parzenRegisters streamShader[scanConstants, parzenScanPush]  = "parzen_registers"
	parzenFar       streamShader[scanConstants, parzenScanPush]  = "parzen_far"
	parzenTiles     streamShader[tileConstants, parzenTilesPush] = "parzen_tiles"
	parzenMerge     streamShader[none, parzenMergePush]          = "parzen_merge"
	parzenShare     streamShader[none, parzenSharePush]          = "parzen_share"

	parzenMeanRegisters streamShader[scanConstants, parzenMeanPush]      = "parzen_mean_registers"
	parzenMeanFar       streamShader[scanConstants, parzenMeanPush]      = "parzen_mean_far"
	parzenMeanTiles     streamShader[tileConstants, parzenMeanTilesPush] = "parzen_mean_tiles"
	parzenMeanMerge     streamShader[none, parzenMeanMergePush]          = "parzen_mean_merge"
)

type (
	parzenScanPush struct {
		queryCount, firstSegment int
		leaveOut                 bool
		rate                     float64
	}
	parzenTilesPush struct {
		parzenScanPush
		quads int
	}
	parzenMergePush struct {
		queryCount, firstSegment, segmentCount int
		rate                                   float64
	}
	parzenMeanPush struct {
		parzenScanPush
		segmentRows, rowCount int
	}
	parzenMeanTilesPush struct {
		parzenMeanPush
		quads int
	}
	parzenMeanMergePush struct {
		queryCount, segmentCount int
		first, last              bool
		rate                     float64
	}
	parzenSharePush struct {
		queryCount, classes int
		rate                float64
	}
)

// Pictures.
const (
	windowFeatures streamShader[none, windowPush]               = "window_features"
	windowBands    streamShader[none, windowBandsPush]          = "window_bands"
	windowNet      streamShader[windowNetConstants, windowPush] = "window_net"
	locatePeak     streamShader[none, locatePush]               = "locate_peak"
	locateCentre   streamShader[none, locatePush]               = "locate_centre"
)

type (
	windowNetConstants struct {
		smallNetConstants
		tracking bool
	}
	windowPush      struct{ width, height, firstRow, endRow, rowsPerItem, nets, trackedClass int }
	windowBandsPush struct{ width, bands, items int }
	locatePush      struct{ width, height, reach, perLane, peakCount int }
)

// The device's peak rate of arithmetic.
const ceiling streamShader[none, ceilingPush] = "ceiling"

type ceilingPush struct {
	iterations  int
	gain, shift float64
}

// none is for a shader that has no constants of its own.
type none struct{}
