package dataset_test

import (
	"fmt"
	"image/color"
	"slices"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
)

func TestDataFarOutsideTheTrainingBounds(t *testing.T) {
	schema := nets.Schema{
		Columns: []string{"depth", "year", "rare"}, Means: []float32{15, 2024, 0}, Least: []float64{10, 2024, 0}, Greatest: []float64{20, 2024, 0}, Classes: []string{"u"},
	}
	table, head := dataset.Options{Model: &schema, Label: "c"}, "depth,year,rare,c\n"
	rows := func(depth float64, count int) string { return strings.Repeat(fmt.Sprint(depth, ",2031,4,u\n"), count) }
	for text, want := range map[string]string{
		rows(24, 99):                           "",
		rows(15, 99) + rows(60, 1):             "",
		rows(15, 99) + rows(7000, 1):           `line 101, column "depth" is 7000, and the training data had 10 to 20; the answers for such rows are extrapolated`,
		rows(150, 19):                          "extrapolated",
		rows(150, 20):                          "outside-training",
		rows(1.5, 20):                          "outside-training",
		rows(33, 20):                           "outside-training",
		rows(15, 40) + rows(150, 60):           "outside-training",
		rows(150, 40) + rows(15, 60):           "extrapolated",
		rows(15, 1e5) + rows(150, 3e5):         "outside-training",
		rows(15, 99) + rows(-999, 1):           "fill-codes",
		strings.Repeat("150,2024,0,new\n", 30): "",
	} {
		notes(t, head+text, table, want)
	}
	inFolder(t, files{"a": head + rows(15, 500), "b": head + rows(150, 30)})
	_, _, err := dataset.Load(t.Context(), []string{"a", "b", "a"}, table)
	expect.Refused(t, err, "b: line 2")
	count, err := answered(t, "b", table)
	expect.Equal(t, count, 0)
	expect.Refused(t, err, "as if in other units")
	notes(t, head+rows(150, 20), dataset.Options{Model: &schema, Allow: []string{"outside-training"}}, "")
	schema.FindsAnomalies = true
	notes(t, head+rows(9999, 20), table, "")

	grams := dataset.Options{Model: &nets.Schema{Columns: []string{"mass"}, Means: []float32{900}, Least: []float64{0}, Greatest: []float64{5000}}}
	notes(t, "mass\n"+lines(30, func(i int) string { return fmt.Sprint(1 + noise(i)/25) }), grams, "outside-training")
	notes(t, "mass\n"+lines(30, func(i int) string { return fmt.Sprint(1 + i%5) }), grams, "")
	notes(t, "mass\n"+strings.Repeat("1.5\n", 30)+"700\n", grams, "")

	bands := func(mean float32, greatest float64) dataset.Options {
		return dataset.Options{Model: &nets.Schema{Pattern: nets.Pixel, Means: []float32{mean, mean, mean}, Least: make([]float64, 3), Greatest: []float64{greatest, greatest, greatest}}}
	}
	fractions := npy("1, 1, 3", 0.5, 1, 0)
	notes(t, strip(red), bands(0.5, 1), "band 1 is 200, and the training data had 0 to 1")
	notes(t, strip(slices.Repeat([]color.Color{red}, 20)...), bands(0.5, 1), "outside-training")
	notes(t, fractions, bands(100, 255), "no value is beyond 1, and the training data had 0 to 255")
	notes(t, fractions, bands(0.5, 1), "")
	notes(t, strip(black), bands(100, 255), "")
}

func TestCategoriesInAnotherCodingAreStopped(t *testing.T) {
	notes(t, "soil,t\n"+strings.Repeat("C,5\nS,5\n", 10), dataset.Options{Model: soilModel}, `it had ["clay" "sand"]`)
	notes(t, "soil,t\n"+strings.Repeat("silt,5\n", 20), dataset.Options{Model: soilModel}, "counts as none")
	data, _ := load(t, "soil,t\nNA,5\n", dataset.Options{Model: soilModel, Missing: dataset.Mean})
	expect.Equal(t, data.Values, []float32{0.25, 0.75, 5})
}

func TestAnArrayThatLooksBandsFirst(t *testing.T) {
	array := func(a, b, c int) string { return npy(fmt.Sprint(a, ",", b, ",", c), make([]float32, a*b*c)...) }
	notes(t, array(3, 20, 30), dataset.Options{}, "moveaxis(x, 0, -1)")
	notes(t, array(50, 8, 8), dataset.Options{}, "Options.Pattern=image")
	notes(t, npy("1, 3, 5, 5", make([]float32, 75)...), dataset.Options{}, "moveaxis(x, 1, -1)")
	notes(t, array(50, 8, 8), dataset.Options{Pattern: nets.Image}, "")
	notes(t, array(20, 30, 3), dataset.Options{}, "")
	notes(t, array(30, 30, 40), dataset.Options{}, "")
	refused(t, array(3, 20, 30), dataset.Options{Model: pixelModel}, "bands must come last")
}
