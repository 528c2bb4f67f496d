package door

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/base/plural"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/message"
)

// inputName is what messages and pictures call the rows, after the host's parameter.
const inputName = "X"

// rows are a matrix, which is taken as it is, a table, which is read as a file would be, or FCS files. A request may have none.
type rows struct {
	// Matrix has float32 or float64 values. Transposed says that the latter lie column after column. Names is nil if the columns have none.
	Matrix     *array
	Transposed bool
	Names      []string

	// A Table, or the files and folders of Paths, are read with the Options, which are fields of [dataset.Options].
	Table   []column
	Paths   []*array
	Options []message.Option

	// Labels has each row's index in Classes. Targets has a row of numbers for each target. TruthNames names either, or is nil.
	Labels, Targets *array
	Classes         []string
	TextLabels      bool     `json:"text_labels"`
	TruthNames      []string `json:"truth_names"`
}

// column has numbers, or codes for its texts.
type column struct {
	Name   string
	Values *array
	Texts  []string
}

func (r *rows) given() bool { return r.Matrix != nil || r.Table != nil || r.Paths != nil }

// data reads the request's rows, for the model that has a schema or else for training. With truth, a table may have that model's labels or targets.
func (c *call) data(trained *nets.Schema, truth bool) (data nets.Data, err error) {
	if r := &c.Rows; r.Matrix != nil {
		data.Matrix, data.Schema.Columns = matrixOf(r.Matrix, r.Transposed, trained), r.Names
		if trained == nil {
			err = checkNotTiny(values[float64](r.Matrix))
		}
	} else if r.Paths != nil {
		err = invalid.Errorf("this takes an array or a frame, and no files")
	} else {
		data, err = c.readTable(trained, truth && r.Labels == nil && r.Targets == nil)
	}
	if err != nil {
		return data, err
	}
	return data, c.Rows.addTruth(&data)
}

func matrixOf(a *array, transposed bool, trained *nets.Schema) nets.Matrix {
	if narrow := values[float32](a); narrow != nil {
		return nets.Matrix{Rows: a.Shape[0], Cols: a.Shape[1], Values: narrow}
	}
	var wide mat.Matrix = mat.NewDense(a.Shape[0], a.Shape[1], values[float64](a))
	if transposed {
		wide = wide.T()
	}
	if trained != nil {
		return trained.FromGonum(wide)
	}
	return nets.FromGonum(wide)
}

// checkNotTiny refuses rows that float32 would round to zeros, or nearly so.
func checkNotTiny(wide []float64) error {
	const leastNormal = 0x1p-126
	if slices.ContainsFunc(wide, func(v float64) bool { return !(math.Abs(v) < leastNormal) }) || !slices.ContainsFunc(wide, func(v float64) bool { return v != 0 }) {
		return nil
	}
	return invalid.Errorf("every value is within ±%.1g, which is too small for float32: give them in a smaller unit", leastNormal)
}

func (c *call) readTable(trained *nets.Schema, truth bool) (nets.Data, error) {
	frame := dataset.Frame{Name: inputName}
	for _, own := range c.Rows.Table {
		a := own.Values
		frame.Columns = append(frame.Columns, dataset.FrameColumn{
			Name: own.Name, Float32s: values[float32](a), Float64s: values[float64](a), Int64s: values[int64](a), Codes: values[int32](a), Texts: own.Texts,
		})
	}
	data, report, err := dataset.LoadFrame(c.ctx, frame, dataset.Options{Model: trained, ModelLabel: truth, Compact: true}.With(c.Rows.Options...))
	c.tellReading(report)
	return data, err
}

func (c *call) tellReading(report dataset.Report) {
	for _, finding := range report.Findings {
		c.notes = append(c.notes, note{spell(finding.Message), true})
	}
	if report.SkippedRows > 0 {
		c.notes = append(c.notes, note{"skipped " + plural.Count(report.SkippedRows, "row", "rows") + " with missing values", true})
	}
}

// addTruth gives the rows that were kept their labels or targets.
func (r *rows) addTruth(data *nets.Data) error {
	if r.Labels != nil {
		if known := labelset.Classes(r.Classes); len(known) != len(r.Classes) {
			lost := r.Classes[slices.IndexFunc(r.Classes, func(class string) bool { return !slices.Contains(known, class) })]
			return invalid.Errorf("a model cannot hold the label %.40q, which is empty or is another label in a different spelling", lost)
		}
		data.Labels = make([]string, data.Rows)
		for i, code := range kept(values[int32](r.Labels), data) {
			data.Labels[i] = r.Classes[code]
		}
		data.Schema.TextLabels = r.TextLabels
		if r.TruthNames != nil {
			data.Schema.Label = r.TruthNames[0]
		}
	}
	if r.Targets != nil {
		for target := range slices.Chunk(values[float64](r.Targets), r.Targets.Shape[1]) {
			data.Targets = append(data.Targets, slices.Clone(kept(target, data)))
		}
		data.Schema.Targets = r.TruthNames
	}
	return nil
}

// kept takes a value for each of the host's rows, and returns those of the data's.
func kept[T any](all []T, data *nets.Data) []T {
	if data.RowNumbers == nil {
		return all
	}
	some := make([]T, len(data.RowNumbers))
	for i, row := range data.RowNumbers {
		some[i] = all[row]
	}
	return some
}
