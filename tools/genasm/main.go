// Command genasm writes the AVX2 routines of internal/cpu/simd. It is a module of its
// own, so that avo stays out of vkann's dependencies. Run it with `make assembly`.
package main

import "github.com/mmcloughlin/avo/build"

func main() {
	build.ConstraintExpr("!purego")
	activations()
	optimizers()
	panel()
	distances()
	scans()
	laneRoutines()
	windows()
	boxes()
	scaling()
	scores()
	build.Generate()
}
