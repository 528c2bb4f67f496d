package main

import (
	"fmt"
	"math"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

type printedMeasures struct {
	Quantization float64 `json:"quantization_error"`
	Topographic  float64 `json:"topographic_error"`
	Confidence   float64 `json:"mean_confidence"`
	LogDensity   float64 `json:"mean_log_density"`
	Accuracy     float64
}

func TestAMapsErrors(t *testing.T) {
	onEachDevice(t, func(t *testing.T) {
		trainKnownMap(t)
		m := printedJSON[printedMeasures](t, "eval --json --model map.bin rows.csv")
		expect.Within(t, 1e-7, []float64{m.Quantization, m.Topographic, m.Accuracy}, 1.0/16, 0.6, 1)
		matches(t, "eval --model map.bin rows.csv", `^rows +5\nquantization error +0.0625\ntopographic error +0.6000\n`)
	})
}

func TestMeanScores(t *testing.T) {
	onEachDevice(t, func(t *testing.T) {
		write("train.csv", "depth,site\n0,a\n1,a\n2,a\n3,b\n4,b\n")
		write("q.csv", "depth,site\n0,a\n2,b\n4,b\n5,b\n")
		vkann(t, 0, "train knn --k 3 --label site -o m.bin train.csv")
		expect.Within(t, 1e-6, []float64{printedJSON[printedMeasures](t, "eval --json --model m.bin q.csv").Confidence}, (1+3*2.0/3)/4)
		matches(t, "eval --model m.bin q.csv", `^rows +4\nmean confidence +0.7500\naccuracy +0.7500\n(.*\n)*`+
			`class +rows +precision +recall.*\na +1 +0.5000 +1.0000.*\nb +3 +1.0000 +0.6667.*\n`)

		// The categories are [0, 1] and 8, out of 8. The matches are 7/8, 6/8, none and 1.
		write("q.csv", "depth\n0.5\n2\n4\n8\n")
		vkann(t, 0, "train fuzzyart --vigilance 0.75 --ignore site -o m.bin t.csv")
		printsFields(t, "eval --json --model m.bin q.csv", `{"rows":4,"unmatched":1,"mean_match":0.875}`)
		matches(t, "eval --model m.bin q.csv", `^rows +4\nunmatched +1\nmean match +0.8750\n`)

		write("one.csv", "depth\n0\n")
		vkann(t, 0, "train parzen --sigma 2 --scale none -o m.bin one.csv")
		want := -math.Log(2*math.Sqrt(2*math.Pi)) - (0.25+4+16+64)/8/4
		expect.Within(t, 1e-5, []float64{printedJSON[printedMeasures](t, "eval --json --model m.bin q.csv").LogDensity}, want)
		matches(t, "eval --model m.bin q.csv", fmt.Sprintf(`mean log density +%.6g`, want))
	})
}
