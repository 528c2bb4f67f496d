package main

import (
	"fmt"
	"math/rand/v2"
	"regexp"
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
		"train mlp" + table:                             {"--features pixel", "--patience 10"},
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
