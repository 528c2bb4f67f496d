package main

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

// Only the last row's nearest neighbours have another label.
const rowsWithAnOutlier = "depth,site\n0,a\n1,a\n2,a\n3,a\n20,b\n21,b\n22,b\n23,b\n24,b\n30,a\n"

func TestTrainingCountsWhatItGotWrongOrLeftOut(t *testing.T) {
	enter(t, "cpu")
	write("train.csv", rowsWithAnOutlier)
	says(t, 0, "train parzen --label site -o m.bin train.csv", "right for 90.0% of 10 rows")
	says(t, 0, "train knn --label site --sample 5 -o m.bin train.csv", "sample of 10, chosen in 1 round; 1 of all 10 labelled patterns are classified wrongly")
	says(t, 0, "train fuzzyart --label site --vigilance 0.8 --max-categories 1 -o m.bin train.csv", "did not learn 6 patterns")
}

func TestRestartsReportTheLossesOfTheirNets(t *testing.T) {
	enter(t, "cpu")
	write("train.csv", rowsWithAnOutlier)
	const train = "train mlp --label site --hidden 3 --epochs 9 --scheme gemm -o m.bin train.csv"
	losses := make([]float64, 5)
	for net := range losses {
		_, said := vkann(t, 0, fmt.Sprint(train, " --first-net ", 10+net))
		for i, p := range classifiedProbabilities(t, "train.csv") {
			losses[net] -= math.Log(p["aaaabbbbba"[i]-'a']) / 10
		}
		mustMatch(t, said, fmt.Sprintf("loss %.4g after 9 epochs\n", losses[net]))
	}
	sorted := slices.Sorted(slices.Values(losses))
	says(t, 0, train+" --first-net 10 --restarts 5", fmt.Sprintf("net %d is the best of 5; losses: least %.4g, quartiles %.4g, %.4g and %.4g, greatest %.4g\n",
		10+slices.Index(losses, sorted[0]), sorted[0], sorted[1], sorted[2], sorted[3], sorted[4]))
}

func TestEarlyStoppingReportsTheLowestPointOfTheCurve(t *testing.T) {
	enter(t, "cpu")
	write("train.csv", rowsWithAnOutlier)
	_, said := vkann(t, 0, "train mlp --label site --hidden 3 --rate 0.5 --validation 0.4 --patience 3 -o m.bin train.csv")
	curve := lossCurve(t)
	best, last := curve[len(curve)-4], curve[len(curve)-1]
	if slices.ContainsFunc(curve, func(p curvePoint) bool { return p.Validation < best.Validation }) {
		t.Errorf("training did not stop 3 epochs after the lowest point: %v", curve)
	}
	mustMatch(t, said, fmt.Sprintf("validation loss %.4g, at epoch %d of %d\n", best.Validation, len(curve)-3, len(curve)))
	matches(t, "inspect m.bin", fmt.Sprintf("to epoch %d, with a loss of %.4g\n", len(curve), last.Loss))
}
