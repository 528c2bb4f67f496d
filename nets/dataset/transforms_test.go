package dataset_test

import (
	"fmt"
	"image/color"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/internal/base/ranks/rankstest"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/knn"
	"github.com/vkann/vkann/nets/message"
)

func transforming(o dataset.Options, rules ...string) dataset.Options {
	for _, rule := range rules {
		o = o.With(message.Set("Options.Transforms", rule))
	}
	return o
}

func schemaAfterTraining(t *testing.T, contents string, o dataset.Options) *nets.Schema {
	data, _ := load(t, contents, o)
	return new(nettest.Trained(knn.Train(t.Context(), nettest.Open(t, "cpu"), data, knn.Config{K: 1})).Schema())
}

func TestAValueOutsideADomainIsRefusedWithItsPlace(t *testing.T) {
	const head = "soil,a,b,y\nclay,5,7,2\nsand,6,3,4\nclay,8,2,3\n"
	logs := transforming(dataset.Options{Targets: []string{"y"}}, "log", "y=log")
	for row, want := range map[string][2]string{
		"sand,4,0,1":     {`line 5, column "b" is 0, and the transform log needs values above 0; Options.Transforms=log1p takes 0`, "Options.Transforms=b=log1p"},
		"sand,-2,0,1":    {`line 5, column "a" is -2 (likewise in ["b"])`, "Options.Transforms=a=asinh:1 Options.Transforms=b=log1p"},
		"sand,4,4,0":     {`line 5, the target "y" is 0`, "Options.Transforms=y=log1p"},
		"sand,-9999,4,1": {`column "a" is -9999, and the transform`, "Options.NoData=-9999 Options.Missing=mean"},
	} {
		refused(t, head+row, logs, want[0])
		secondTry(t, head+row, logs, want[1])
	}
	data, _ := load(t, head, logs)
	expect.Equal(t, []any{data.Row(0), data.Transforms}, []any{[]float32{1, 0, 5, 7}, logs.Transforms})
	refused(t, head, transforming(logs, "c=log"), `no feature or target is column "c"`)

	lenient := logs
	lenient.Missing, lenient.NoData = dataset.Skip, []float64{-1}
	notes(t, head+"sand,-1,4,1\nsand,0,,1\nsand,4,4,-1\n", lenient, "")

	wide := lines(3, func(i int) string { return strings.Repeat(fmt.Sprint(i*i, ","), 20) + "1" })
	secondTry(t, wide, transforming(dataset.Options{Header: dataset.NoHeader}, "log"), "Options.Transforms=log1p")
	refused(t, strip(color.White, color.NRGBA{R: 9, B: 9, A: 255}), transforming(dataset.Options{}, "log"), `pixel x=1, y=0, column "green" is 0`)
	secondTry(t, npy("1, 2, 2", 1, 2, 3, -4), transforming(dataset.Options{}, "log1p"), "Options.Transforms=2=asinh:1")

	trained := dataset.Options{Model: schemaAfterTraining(t, head, logs), ModelLabel: true}
	notes(t, head+"sand,4,0,1\n", trained, `line 5, column "b" is 0, and the transform log needs values above 0; correct it`)
	notes(t, head+"sand,4,4,0\n", trained, "")
	trained.Learns = true
	notes(t, head+"sand,4,4,0\n", trained, `line 5, the target "y" is 0`)
}

func TestADomainIsCheckedInEveryFileAndOnEveryRank(t *testing.T) {
	good := "a,b\n" + lines(40, func(i int) string { return fmt.Sprint(1+noise(i), ",", 1+noise(i+7)) })
	inFolder(t, files{"a.csv": good, "b.csv": good + "3,0\n", "y.txt": strings.Repeat("2\n", 39) + "-3\n"})
	_, err := rankstest.Run(2, func(g ranks.Group) (nets.Data, error) {
		data, _, err := dataset.Load(t.Context(), []string{"a.csv", "b.csv"}, transforming(dataset.Options{Ranks: g}, "log"))
		if g.Rank() == 0 { // which has only good rows
			expect.Refused(t, err, `b.csv: line 42, column "b" is 0`)
		}
		return data, err
	})
	expect.Refused(t, err, "transform-domain")
	_, _, err = dataset.Load(t.Context(), []string{"a.csv"}, transforming(dataset.Options{LabelFile: "y.txt", Targets: []string{"y"}}, "y=log"))
	expect.Refused(t, err, `y.txt: label 40, the target "y" is -3`)
}

func TestLogNormalRowsAreNotTakenForOtherUnits(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for _, c := range []struct {
		rule, format string
		sigma        float64
	}{{"none", "%g", 4}, {"log", "%g", 5}, {"log1p", "%.2f", 4}} {
		table := func(rows int, sigma, gain float64) string {
			return "a\n" + lines(rows, func(int) string { return fmt.Sprintf(c.format, gain*math.Exp(1+sigma*random.NormFloat64())) })
		}
		trainedOn := func(contents string) dataset.Options {
			return dataset.Options{Model: schemaAfterTraining(t, contents, transforming(dataset.Options{}, c.rule))}
		}
		for range 10 {
			trained := trainedOn(table(1000, c.sigma, 1))
			for range 10 {
				load(t, table(20, c.sigma, 1), trained)
			}
		}
		refused(t, table(50, 1.5, 1), trainedOn(table(1000, 1.5, 1000)), "as if in other units")
	}
}
