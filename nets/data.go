package nets

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/vkann/vkann/internal/base/numbering"
	"github.com/vkann/vkann/internal/base/precision"
	"github.com/vkann/vkann/nets/transform"
)

// Data is what a net learns from. Only the matrix is required.
type Data struct {
	Matrix
	// Labels has each row's class, or is nil. An empty label marks an unlabelled row.
	// Spellings of one whole number, such as 0, 0.0 and +0, are one class; 007 and 7 are two.
	Labels []string
	// Targets is for a regression, in place of Labels. It has a column of numbers for each target: Targets[t][row].
	// NaN marks a missing one, and a row with any counts as unlabelled. The MLP, k-NN, Parzen and maps take them.
	Targets [][]float64
	// IDs has the columns that identify the rows, if they were read. Only k-NN keeps them.
	IDs []IDColumn
	// Groups, if set, names each row's group. A group is held out whole or not at all: for a test, for an MLP's validation, or in a fold.
	Groups []string
	// Split says how rows are held out. Without it they are dealt at random, and pixels by area, but a table
	// whose rows follow one another as a time series' do is refused.
	Split Split
	// RowNumbers, if set, has each row's place in its input, from 0, with skipped rows counted. Nil means 0, 1, 2 and so on.
	// k-NN keeps them.
	RowNumbers []int
	Schema     Schema
	// Scale is the scaling that suits these values, such as 0 to 255 for
	// pixels. A net uses it unless its own configuration names one.
	Scale Scale
	// Transforms says what a new model is to apply to each column before it scales it. The rows and targets here stay in
	// their own units. A rule can name a stream's target only if the Schema does.
	Transforms []transform.Rule
	// Stream, if set, has the rows with their labels or targets. The matrix then needs only its Cols, but
	// it can be classified only if it comes from [Stream.Matrix].
	Stream *Stream
}

// Split is a way to hold rows out of training.
type Split string

// The ways.
const (
	RandomSplit  Split = "random"  // at random, and with each class's share
	OrderedSplit Split = "ordered" // later rows judge what was learned from earlier ones
)

// Backing is as for a [Matrix], and is the data's Stream if that is set.
func (data Data) Backing() any {
	if data.Stream != nil {
		return data.Stream
	}
	return data.backing
}

// Slice returns rows [start, end) with their labels, targets, IDs, groups and numbers, without copying them.
func (data Data) Slice(start, end int) Data {
	data.backing = data.Backing()
	part := data.part(data.Matrix.Slice(start, end), func(cells []string) []string { return cells[start:end] }, func(targets []float64) []float64 { return targets[start:end] })
	if data.RowNumbers != nil {
		part.RowNumbers = data.RowNumbers[start:end]
	} else if start > 0 && part.notInMemory() == nil {
		part.RowNumbers = numbering.Range(nil, start, end)
	}
	return part
}

// Subset copies the listed rows with their labels, targets, IDs, groups and numbers.
func (data Data) Subset(rows []int) Data {
	data.backing = data.Backing()
	part := data.part(data.Select(rows), func(cells []string) []string { return pick(cells, rows) }, func(targets []float64) []float64 { return pick(targets, rows) })
	if data.RowNumbers != nil {
		part.RowNumbers = pick(data.RowNumbers, rows)
	} else if !numbering.IsPlain(rows) {
		part.RowNumbers = slices.Clone(rows)
	}
	return part
}

// part gives x, which has some of the data's rows, the same rows of every other column.
func (data Data) part(x Matrix, cells func([]string) []string, targets func([]float64) []float64) Data {
	part := Data{Matrix: x, Split: data.Split, Schema: data.Schema, Scale: data.Scale, Transforms: data.Transforms}
	if data.Labels != nil {
		part.Labels = cells(data.Labels)
	}
	if data.Groups != nil {
		part.Groups = cells(data.Groups)
	}
	for _, column := range data.Targets {
		part.Targets = append(part.Targets, targets(column))
	}
	for _, id := range data.IDs {
		part.IDs = append(part.IDs, IDColumn{id.Name, cells(id.Cells)})
	}
	return part
}

// Append returns the data followed by the rows of more, as [Matrix.Append] does. Where only one of the two has labels, groups,
// an ID column or a target, the other's rows get "" or NaN. The zero Data takes the split, the schema, the scale and the transforms of more.
// The rows of more keep their numbers if those come after the data's last. Otherwise they are another input, and are counted on from it.
func (data Data) Append(more Data) Data {
	if data.Cols == 0 {
		data.Split, data.Schema, data.Scale, data.Transforms = more.Split, more.Schema, more.Scale, more.Transforms
	}
	data.backing, more.backing = data.Backing(), more.Backing()
	all := Data{Matrix: data.Matrix.Append(more.Matrix), Split: data.Split, Schema: data.Schema, Scale: data.Scale, Transforms: data.Transforms}
	all.Labels = appendColumn(data.Labels, more.Labels, data.Rows, all.Rows, "")
	all.Groups = appendColumn(data.Groups, more.Groups, data.Rows, all.Rows, "")
	if (data.RowNumbers != nil || more.RowNumbers != nil) && all.backing == nil {
		all.RowNumbers = appendRowNumbers(data, more)
	}
	for t := range max(len(data.Targets), len(more.Targets)) {
		all.Targets = append(all.Targets, appendColumn(entry(data.Targets, t), entry(more.Targets, t), data.Rows, all.Rows, math.NaN()))
	}
	for i := range max(len(data.IDs), len(more.IDs)) {
		own, added := entry(data.IDs, i), entry(more.IDs, i)
		all.IDs = append(all.IDs, IDColumn{cmp.Or(own.Name, added.Name), appendColumn(own.Cells, added.Cells, data.Rows, all.Rows, "")})
	}
	return all
}

func appendRowNumbers(data, more Data) []int {
	numbers := data.RowNumbers
	if numbers == nil {
		numbers = numbering.Range(nil, 0, data.Rows)
	}
	var counter numbering.Counter
	if len(numbers) > 0 {
		counter.Next = numbers[len(numbers)-1] + 1
	}
	return append(numbers, counter.Take(more.RowNumbers, more.Rows)...)
}

// entry returns list[i], or the zero value if the list is too short.
func entry[T any](list []T, i int) (value T) {
	if i < len(list) {
		return list[i]
	}
	return value
}

func pick[T any](all []T, rows []int) []T {
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = all[row]
	}
	return picked
}

// Pattern says what part of an input makes one row.
type Pattern string

// The kinds of pattern.
const (
	TableRow Pattern = ""      // a row of a table or an array
	Pixel    Pattern = "pixel" // a pixel's bands
	// Window is the 7×7 pixels around each pixel, with the picture's edges repeated: the means of red, green and
	// blue, their sample standard deviations, and the sum of the middle pixel's three.
	Window Pattern = "window"
	Image  Pattern = "image" // a whole picture: rows of pixels, each with its bands
)

// Schema says where patterns came from. A model keeps it, so that later input is read in the same way.
type Schema struct {
	Pattern Pattern `json:"pattern,omitempty"`
	// Columns names the features, or is nil. That of a category is COLUMN=VALUE.
	Columns []string `json:"columns,omitempty"`
	// Categorical has the categorical columns, in the order of their features. [Schema.Sources] lists them among the others.
	Categorical []Source `json:"categorical,omitempty"`
	// IDs names the table's columns that identify rows, which go with the results.
	IDs []string `json:"ids,omitempty"`
	// Label names the table's label column, if it had one with a name.
	Label string `json:"label,omitempty"`
	// Targets names what a regression predicts, and is nil for any other model. Training names those that have no name.
	Targets []string `json:"targets,omitempty"`
	// Layout has a letter for each column of the table: f for a feature, c for a categorical column, i for an identifier,
	// l for the label, t for a target and - for one left out. It places the columns of a table without names.
	Layout string `json:"layout,omitempty"`
	// Width and Height are the size of an Image pattern. With Resize, pictures of another size are resampled to it.
	Width  int  `json:"width,omitempty"`
	Height int  `json:"height,omitempty"`
	Resize bool `json:"resize,omitempty"`
	// Bands lists a raster's bands that the features come from, counting from 1, and BandCount says how many it had. Their
	// values are in the file's own units. A Window has each one's mean, each one's deviation, and their sum.
	// Without Bands, a pixel has a picture's red, green and blue.
	Bands     []int `json:"bands,omitempty"`
	BandCount int   `json:"band_count,omitempty"`
	// BandDetails has an entry for each of the Bands. It is nil in a model from a file without them.
	BandDetails []Band `json:"band_details,omitempty"`
	// Stacked says that the bands came as several files, so that later ones may too.
	Stacked bool `json:"stacked,omitempty"`
	// Cytometry is nil unless the rows are the events of FCS files.
	Cytometry *Cytometry `json:"cytometry,omitempty"`
	// Unlabelled lists the values of a label raster that are no class.
	Unlabelled []float64 `json:"unlabelled,omitempty"`
	// Legend has the codes and colours that a map gives the classes, or is nil. Package models sets it.
	Legend []LegendEntry `json:"legend,omitempty"`
	// SixteenBit says that red, green and blue run to 65,535, as in a picture of 16 bits, and not to 255.
	SixteenBit bool `json:"deep,omitempty"`
	// Means has each feature's mean in training, to stand in for missing values. Training sets it.
	Means []float32 `json:"-"`
	// Least and Greatest bound each feature in training, so that new data far from it can be pointed out.
	// Training sets them. A model from a file without them has nil.
	Least    []float64 `json:"-"`
	Greatest []float64 `json:"-"`
	// Transforms has one for each feature, and TargetTransforms one for each target. Each is nil if none has any. Training sets them.
	// Means, Least and Greatest are of the values before them.
	Transforms       []transform.Transform `json:"transforms,omitempty"`
	TargetTransforms []transform.Transform `json:"target_transforms,omitempty"`
	// Precise has the features that are read with their remainders, each with the remainder of its mean. Training sets it.
	Precise map[int]float64 `json:"precise,omitempty"`
	// CountsConstants has the model read a feature that never varied in training as it reads any other. A change in it then adds to a distance.
	CountsConstants bool `json:"counts_constants,omitempty"`
	// TextLabels says that the labels are text even if they look like numbers, for a program that gives them back in their own type.
	TextLabels bool `json:"text_labels,omitempty"`
	// NoData lists the values that stand for a missing one.
	NoData []float64 `json:"-"`
	// NoDataText lists the texts that stand for a missing value or label, such as NA.
	NoDataText []string `json:"nodata_text,omitempty"`
	// Missing is what training did about missing values, and so what later input gets: skip, mean or keep. It is empty if they were refused.
	Missing string `json:"missing,omitempty"`
	// Units has, by column name, the unit or currency sign that all numbers of a feature or a target were written with.
	Units map[string]string `json:"units,omitempty"`
	// Classes are the model's own, so that a label is read as one of them whatever its case. A model sets it in the schema that it returns.
	Classes []string `json:"-"`
	// FindsAnomalies is set in the same way by a model whose job is to judge rows that lie far from its training data.
	FindsAnomalies bool `json:"-"`
	// Areas says how much of the training pictures each class of pixels covered. Training sets it, unless it is set.
	Areas map[string]Area `json:"areas,omitempty"`
	// Positive is the one of two classes that a Threshold is about. Training sets it to the rarer, unless it is set.
	Positive string `json:"positive,omitempty"`
	// Threshold, unless it is 0, is the probability from which the answer is Positive. Package models sets it.
	Threshold float64 `json:"threshold,omitempty"`
	// Test is the record of how the model did on rows that were held out of its training, as JSON. Package validate
	// sets it, and package models reads it. It is dropped when the model learns more.
	Test string `json:"-"`
}

// IsConstant reports whether a feature had one value in training, but for rounding. Unless CountsConstants is set, its value
// in later rows then has no influence on a class, a target or a cluster: see [Scaling].
func (s Schema) IsConstant(feature int) bool {
	return feature < len(s.Least) && precision.OnlyRounding(s.Least[feature], s.Greatest[feature])
}

// Area counts a class's pixels, and the unbroken runs along rows that they lie in.
type Area struct {
	Pixels int `json:"pixels"`
	Runs   int `json:"runs"`
}

// Spot is where an object is in a picture. A pixel's centre has whole coordinates.
type Spot struct {
	// Found is false, and X and Y are 0, if the confidence is under a half.
	Found bool
	X, Y  float32
	// Confidence is the highest mean probability over a small box.
	Confidence float32
}

// Schedule says how the rows are presented in training.
type Schedule struct {
	Epochs  int    `json:"-"`
	Shuffle bool   `json:"shuffle"` // a new random order each epoch, in place of the data's
	Seed    uint64 `json:"seed"`
	// Progress, if set, is called now and then on the training goroutine.
	Progress func(Progress) `json:"-"`
	// Checkpoint, if set, is given the run so far at each pause once CheckpointEvery has passed, and its error ends
	// the run. That model classifies as any other. Resuming it, with its own Config and the same data, finishes
	// the run with the result that it would have had.
	Checkpoint      func(Model) error `json:"-"`
	CheckpointEvery time.Duration     `json:"-"`
	// ListWinners has the report of k-means or a map list each row's winner, which spares classifying the rows afterwards.
	ListWinners bool `json:"-"`
}

// Progress says how far training has come, in rows presented over all epochs.
type Progress struct {
	Done, Total int
	// Loss is the latest epoch's, for a net that has one.
	Loss float64
}

// Activation is the function that a neuron applies to its sum.
type Activation string

// The activations.
const (
	ReLU    Activation = "relu"    // max(x, 0)
	Sigmoid Activation = "sigmoid" // 1/(1 + exp(−x))
	Tanh    Activation = "tanh"
)

// Areas measures each class of labelled pixels. It is nil for other data.
func (data Data) Areas() map[string]Area {
	if data.Labels == nil || data.Schema.Pattern != Pixel && data.Schema.Pattern != Window {
		return nil
	}
	areas := map[string]Area{}
	for start, end := 0, 1; end <= len(data.Labels); end++ {
		if label := data.Labels[start]; end == len(data.Labels) || data.Labels[end] != label {
			areas[label], start = Area{Pixels: areas[label].Pixels + end - start, Runs: areas[label].Runs + 1}, end
		}
	}
	delete(areas, "")
	return areas
}
