package dataset_test

import (
	"math"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/internal/nettest"
)

func wellsFrame() dataset.Frame {
	return dataset.Frame{Name: "wells", Columns: []dataset.FrameColumn{
		{Name: "depth", Float32s: []float32{1.5, float32(math.NaN()), 4}},
		{Name: "northing", Float64s: []float64{5400012.25, 5400013.125, 5400011}},
		{Name: "read at", Int64s: []int64{1700000000000000001, 1700000000000000005, 1700000000000000002}},
		{Name: "soil", Codes: []int32{1, 0, -1}, Texts: []string{"sand", "clay"}},
		{Name: "flow", Codes: []int32{0, 1, 0}, Texts: []string{"2.5", "7"}},
		{Name: "state", Int64s: []int64{0, 1, 1}},
	}}
}

func TestAFrameGivesWhatItsFileDoes(t *testing.T) {
	const file = "depth,northing,read at,soil,flow,state\n1.5,5400012.25,1700000000000000001,clay,2.5,0\n,5400013.125,1700000000000000005,sand,7,1\n4,5400011,1700000000000000002,,2.5,1\n"
	for _, options := range []dataset.Options{
		{Label: "state", Missing: dataset.Mean},
		{Targets: []string{"northing"}, IDs: []string{"read at"}, Categorical: []string{"state"}, Missing: dataset.Skip},
		{Missing: dataset.Mean, NoData: []float64{4}, Ignore: []string{"soil"}},
	} {
		want, wantReport := load(t, file, options)
		got, report, err := dataset.LoadFrame(t.Context(), wellsFrame(), options)
		expect.Equal(t, []any{expect.Must(got, err), report}, []any{want, wantReport})
	}
}

func TestABadFrameIsRefused(t *testing.T) {
	for want, change := range map[string]func(columns []dataset.FrameColumn){
		`wells: row 2, column "depth": the cell is empty`: func([]dataset.FrameColumn) {},
		`column "state": want one list of values`:         func(c []dataset.FrameColumn) { c[5].Int64s = c[5].Int64s[1:] },
		`row 1, column "soil": the code 1 is past`:        func(c []dataset.FrameColumn) { c[3].Texts = c[3].Texts[:1] },
		`row 3, column "northing": "+Inf" is infinite`:    func(c []dataset.FrameColumn) { c[0].Float32s[1], c[1].Float64s[2] = 0, math.Inf(1) },
	} {
		frame := wellsFrame()
		change(frame.Columns)
		expect.Refused(t, nettest.Failed(dataset.LoadFrame(t.Context(), frame, dataset.Options{})), want)
	}
}
