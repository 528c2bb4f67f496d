package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

func warningsOf(t *testing.T, line string) []string {
	t.Helper()
	_, said := vkann(t, 0, line)
	return regexp.MustCompile(`(?m)^warning: .*`).FindAllString(said, -1)
}

func TestAFlagWithoutEffectGetsOneWarningAndChangesNothing(t *testing.T) {
	enterWithModels(t)
	const table, picture = " --label site -o out.bin t.csv", " -o out.bin p.png"
	for line, flags := range map[string][]string{
		"train mlp" + table:                             {"--features pixel"},
		"train mlp --epochs 20" + table:                 {"--patience 10"},
		"train mlp --hidden none" + table:               {"--activation relu"},
		"train mlp --optimizer rprop" + table:           {"--order random"},
		"train knn --k 1" + table:                       {"--epochs 3", "--order random", "--seed 2"},
		"train parzen" + picture:                        {"--delimiter ;", "--skip-rows 1", "--header no", "--decimal ,"},
		"train fuzzyart" + table:                        {"--seed 1"},
		"train som" + table:                             {"--order random"},
		"train som --resume map.bin" + table:            {"--seed 1"},
		"classify --model map.bin t.csv":                {"--force"},
		"classify --model ball.bin p.png":               {"--mask mask.png", "--delimiter ;"},
		"plot --model map.bin --view hits -o chart.svg": {"--missing skip", "--label site"},
		"export --model net.bin -o net.onnx":            {"--unscaled"},
		"track --model ball.bin p.png":                  {"--force"},
	} {
		printed, said := vkann(t, 0, line)
		files := snapshot()
		if strings.Contains(said, "warning") {
			t.Errorf("%s: %s", line, said)
		}
		for _, flag := range flags {
			got, said := vkann(t, 0, line+" "+flag)
			if want := "warning: " + strings.Fields(flag)[0] + " has no effect "; !strings.Contains(said, want) || strings.Count(said, "warning:") != 1 {
				t.Errorf("%s %s: %s", line, flag, said)
			}
			if after := snapshot(); got != printed || len(after) != len(files) || after["out.bin"] != files["out.bin"] {
				t.Errorf("%s: %s changed the result", line, flag)
			}
		}
	}
	says(t, 0, "train som --rate 0.5"+table, "warning: --rate has no effect on batch training")
}

func TestFlagsThatHaveAnEffectGetNoWarning(t *testing.T) {
	enterWithModels(t)
	write("long.csv", "depth,site\n"+strings.Repeat("0,-1\n1,-1\n8,=2+2\n9,=2+2\n", 5))
	for _, flags := range []string{
		"mlp --validation 0.2 --patience 50 --activation tanh --batch 4 --order file --seed 2", "mlp --optimizer sgd --momentum 0.5",
		"mlp --resume net.bin --hidden 100 --seed 2 --epochs 200", "knn --sample 5 --seed 2", "artmap --order random --seed 2",
		"som --mode online --rate 0.3:0.1 --order file --seed 2", "som --resume map.bin --grid 3x2 --scale standard",
		"som --order file --checkpoint c.bin --checkpoint-every 1s --delimiter , --force",
	} {
		expect.Equal(t, warningsOf(t, "train "+flags+" --label site -o out.bin long.csv"), nil)
	}
}

func TestANetThatOnlyGuessesIsPointedOut(t *testing.T) {
	enter(t, "cpu")
	random := rand.New(rand.NewPCG(1, 2))
	writeRows := func(name string, row func(x float64) (feature float64, label bool)) {
		text := "x,y\n"
		for range 2000 {
			feature, label := row(random.NormFloat64())
			text += fmt.Sprintf("%g,%v\n", feature, label)
		}
		write(name, text)
	}
	writeRows("easy.csv", func(x float64) (float64, bool) { return x, x*x > 0.45 })
	writeRows("weak.csv", func(x float64) (float64, bool) { return x, x+2*random.NormFloat64() > 0 })
	writeRows("rare.csv", func(x float64) (float64, bool) { return x, x+2*random.NormFloat64() > 4 })
	writeRows("tiny.csv", func(x float64) (float64, bool) { return x / 1e6, x > 0 })
	writeRows("noise.csv", func(x float64) (float64, bool) { return x, random.NormFloat64() > 0 })
	for flags, cure := range map[string]string{
		"easy.csv": "", "weak.csv": "", "weak.csv --loss mse --validation 0.3": "", "rare.csv --class-weight balanced": "",
		"rare.csv": "--class-weight balanced", "tiny.csv --scale none": "--scale standard", "noise.csv --validation 0.4": "nothing about the labels",
		"easy.csv --l2 100": "lower --l2", "noise.csv --rate 1e-9": "higher --rate",
		"easy.csv --optimizer sgd --rate 1000 --loss mse": "lower --rate", "noise.csv --epochs 1": "more --epochs",
	} {
		got := warningsOf(t, "train mlp --label y --hidden 16 --epochs 50 -o m.bin "+flags)
		if cure == "" && got != nil || cure != "" && (len(got) != 1 || !regexp.MustCompile("no better than guessing.*"+cure).MatchString(got[0])) {
			t.Errorf("%s: %q", flags, got)
		}
	}
}

// A script must not be told that all is well when the columns, files or settings that it asked for are missing.
func TestAFlagThatCannotBeMetIsWrongUsage(t *testing.T) {
	enterWithModels(t)
	for line, want := range map[string]string{
		"train mlp --momentum 0.5 --label site -o out.bin t.csv":        "momentum",
		"train mlp --checkpoint-every 1s --label site -o out.bin t.csv": "needs --checkpoint",
		"train mlp --size 2x2 --label site -o out.bin t.csv":            "--features image",
		"train mlp --resume net.bin --features window -o out.bin t.csv": "leave out --features",
		"classify --model map.bin --vigilance 0.5 t.csv":                "is for fuzzyart",
		"classify --model map.bin --redraw r.png t.csv":                 "needs a picture",
		"classify --model net.bin --scores -o out.npy t.csv":            "only CSV",
		"plot --model map.bin --view hits --column depth -o chart.svg":  "--view components",
	} {
		says(t, exitUsage, line, want)
	}
}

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
