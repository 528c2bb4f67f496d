// Package dataset reads patterns from tables, arrays and pictures, as the vkann
// command does: CSV and TSV as spreadsheets save them, Parquet, .xlsx, FCS, .npy and IDX, PNG, JPEG, GIF,
// BMP, TIFF and WebP, any of them gzipped; and GeoTIFF and other rasters through the system's
// GDAL, which is loaded when a file needs it, and is then kept off the network. [Load] reads everything, for training.
// [Open] streams, in memory that does not grow with the rows.
//
// Input is read as it was meant or refused. An error names the file, the place and
// the cause, and the option that resolves it. What can be read but is probably not meant, such as a row of totals, is mended or stopped.
// Each such [message.Finding] is in the [Report], or else in a [message.Refusal], which lists all that stop the work and the options that settle them.
package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/internal/base/missing"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/checks"
	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/dataset/internal/delimited"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/message"
	"github.com/vkann/vkann/nets/transform"
)

// Options say what to read. With the zero value, every column of a table is a
// feature, every pixel of a picture is a pattern, and the rest is worked out.
type Options struct {
	// Model, if set, is the schema of the model that the data is for. Columns are
	// matched to it by name where both have names, and others are passed over.
	Model *nets.Schema
	// ModelLabel reads the column that was the model's label, or those of its targets, if the input has it.
	ModelLabel bool
	// Learns says that the Model is to learn from the rows, so that their targets too must lie in the domains of its transforms.
	Learns bool
	// AllColumns has [Open] give each batch the input's own [Batch.Columns], features or not. It needs a Model. A table's label and
	// targets are then among those, and not in Labels and Targets, so that a gap in them neither stops the reading nor drops the row.
	AllColumns bool
	// GroupBy names one of those columns, an identifier or one that is left out, as Label does. It is read as [Batch.GroupBy].
	GroupBy string

	// Label is the label's column: a name, or a number from 1. It gives way to Targets that name the same one.
	Label string
	// Targets lists the columns of numbers that a regression predicts, as Label does. With LabelFile or Masks, those
	// hold numbers in place of labels, and Targets only names them: a file's columns, a raster's bands, or the polygons' field.
	Targets []string
	// LabelFile holds the labels, one for each row or pixel: .npy, IDX or a line of text each.
	LabelFile string
	// Masks label pixels by the colours of painted pictures, as #rrggbb: one for each input, or one
	// for all. Where a mask is transparent, the label is empty. A raster of one band labels them by its values.
	Masks []string
	// MaskField says that the masks are polygons, and names the field that holds their classes.
	MaskField string
	// Unlabelled lists the values of a label raster, or of the polygons' field, that are no class, besides the Model's.
	Unlabelled []float64
	// LabelledOnly leaves out a scene's pixels that the mask does not label, and whole windows of them.
	// A scene is a raster that is read by its own bands or only by GDAL, any picture under polygons, and one with a place under a label raster.
	LabelledOnly bool
	// Columns, if set, lists the features, as Label does or with commas between them. The other columns are left out.
	Columns []string
	// Ignore lists columns to leave out, as Label does.
	Ignore []string
	// IDs lists columns that identify rows. They are no features, and come with the rows as text, as do the Model's.
	IDs []string
	// Group is a column that [Load] reads as the data's Groups. It is no feature. Under polygons each polygon is a group, and under a label raster each patch.
	Group string
	// Split becomes the data's.
	Split nets.Split
	// Categorical lists columns whose numbers are codes. [Load] takes a column without numbers as categorical by itself.
	Categorical []string
	// Missing is the Model's by default, and otherwise Refuse.
	Missing Missing
	// NoData lists values of features that stand for a missing one, besides the Model's and any of size 9e36 or more.
	// A pixel with such a value in any band is left out, as a transparent one is.
	NoData []float64
	// NoDataText lists texts that stand for a missing value or label, such as NA, besides the Model's.
	NoDataText []string
	// Transforms is for [Load] to give to the data. The values stay as they are, but one outside its transform's domain is
	// refused with its place in the file. So is one that a Model's own transforms cannot take.
	Transforms []transform.Rule
	// Allow names the checks to turn off, so that the data is taken as it is. docs/checks.md lists them.
	Allow []string

	// Pattern is nets.Image to take each whole picture as one pattern, labelled by
	// its folder, or nets.Window for window features. A Model decides this itself.
	Pattern nets.Pattern
	// Device computes window features.
	Device *nets.Device
	// Width and Height, if set, are the size that whole pictures are resampled to.
	Width, Height int

	// Bands chooses a raster's or a picture's bands, counting from 1, in the file's own units. AllBands
	// chooses all but alpha, as is the default for a raster that is no grey or colour picture.
	Bands    []int
	AllBands bool
	// BandNames takes the place of Bands. Each is a name, a number or a range such as 2-4, or several with commas between them.
	BandNames []string
	// Stack takes the inputs as the bands of one scene, in order, on the finest of their grids. A Model that was trained so needs no telling.
	Stack bool
	// Exclude lists regions, such as clouds, whose pixels have no data in any scene. With a Within, nor have those outside that.
	Exclude []Region
	Within  Region
	// AnyOrder lets a large raster come in the order of its tiles, so that memory does not grow with its width.
	// Otherwise batches hold whole rows, from the top. [Load] sets it.
	AnyOrder bool
	// Sample is the most pixels that [Load] keeps, at random, with all those of a rare class. The default
	// is 524,288 of a scene, or fewer if they have over 8 features, and all of a picture. A negative one keeps all.
	// It also bounds the events of FCS files, with as many of each. Their default is a million, or fewer if they have over 32 features,
	// but all if they have labels or targets, are Kept, or are read for a Model that does not learn.
	Sample int

	// Compensate says how the spillover of FCS files is undone: "own", by each one's matrix; "no"; or by the matrix in the file of
	// that name, which is a table or an FCS file. The default is as the Model's files were, and otherwise "own".
	Compensate string
	// DataSet chooses among those of an FCS file, from 1. The default is the Model's, or the first.
	DataSet int
	// KeepEvents has [Open] give each batch of an FCS file its [Batch.Events].
	KeepEvents bool

	// Memory, if set, is about the most bytes of rows to hold. [Load] then keeps every pixel or event, unless Sample is positive.
	// If the rows pass half of it, Load returns a [nets.Stream], which reads the files again for each pass and fails if one has changed.
	Memory int64
	// Compact has [Load] leave categorical columns as [nets.CodedRows], and refuse only rows that would not fit in memory once.
	// Without it they must fit twice. With Kept, there must also be room for the expanded copy that k-NN and Parzen keep.
	Compact, Kept bool
	// Ranks has [Load], which they all call alike, return a stream of this rank's share. Several files are dealt
	// out, and one is cut by rows. The schema and the report are of all the rows. [Open] only deals out files.
	Ranks nets.Ranks

	// Encoding is a text table's, by its WHATWG name. The default is UTF-8, and a byte order mark wins over both.
	Encoding string
	// Delimiter separates a table's fields; a space stands for any run of spaces and tabs.
	Delimiter byte
	// Decimal is a table's decimal mark, '.' or ','.
	Decimal byte
	Header  Header
	// SkipRows is the number of lines to pass over at the start of a table.
	SkipRows int
	// Sheet names the sheet of an .xlsx file. The default is the one that has the named columns, or the only one with a table.
	Sheet string

	// Except lists tables that a folder does not stand for, such as an earlier result that was written into it.
	Except []string

	// Live has [Reader.Next] give a text table's rows within moments of their coming down a pipe, in place of waiting
	// for a full batch. How the table is written is then judged from the rows that have come. It needs a Model.
	Live bool
	// Stdin is read for the path "-". The default is os.Stdin.
	Stdin io.Reader
}

// Missing says what to do about a missing or infinite value.
type Missing string

// A row with an empty label or a missing target is skipped under all but Refuse.
const (
	Refuse Missing = "error" // fail, naming the place
	Skip   Missing = "skip"  // leave the row out
	Mean   Missing = "mean"  // use the feature's mean in the training data
	Keep   Missing = "keep"  // leave NaN, in a matrix with Gaps, and skip only a row that has no values
)

// Header says whether a table's first row names its columns.
type Header string

// The choices.
const (
	DetectHeader Header = ""
	WithHeader   Header = "yes"
	NoHeader     Header = "no"
)

// Report tells what reading left out or made up.
type Report struct {
	// Rows counts those that [Load] kept, or that its stream has on all ranks.
	Rows         int
	SkippedRows  int
	FilledValues int
	// Labelled counts the pixels with data that masks gave each class, or each target.
	Labelled map[string]int
	// LeftOut counts the shapes of the masks that labelled no pixel. It is nil without polygons or points.
	LeftOut *LeftOut
	// Findings are what the checks on the data found, in order, and Notes has the text of each.
	Findings []message.Finding
	Notes    []string
}

// LeftOut counts shapes by why they labelled no pixel. A feature of several parts is one shape.
type LeftOut struct {
	Outside int `json:"outside"` // of every input
	NoData  int `json:"no_data"` // in all of their pixels
	// NoPixel counts those that hold no pixel's centre, or that later shapes cover.
	NoPixel int `json:"no_pixel"`
	// Of counts all the shapes that have a class, used or not.
	Of int `json:"of"`
}

// Check reports the first option that cannot be right for any input.
func (o Options) Check() error {
	if _, err := delimited.FindEncoding(o.Encoding); err != nil {
		return err
	}
	for _, name := range o.Allow {
		if check, found := checks.Named(name); !found || check.Firm {
			return message.New("%s: want the name that a mend or a stop prints after it, one of %s", message.Set("Options.Allow", name), strings.Join(Allowable(), ", "))
		}
	}
	switch label, targets := message.Name("Options.Label"), message.Name("Options.Targets"); {
	case o.Missing != "" && o.Missing != Refuse && o.Missing != Skip && o.Missing != Mean && o.Missing != Keep:
		return fmt.Errorf("missing %q: want error, skip, mean or keep", o.Missing)
	case o.Split != "" && o.Split != nets.RandomSplit && o.Split != nets.OrderedSplit:
		return fmt.Errorf("split %q: want random or ordered", o.Split)
	case o.Header != DetectHeader && o.Header != WithHeader && o.Header != NoHeader:
		return fmt.Errorf("header %q: want auto, yes or no", o.Header)
	case o.Pattern != nets.TableRow && o.Pattern != nets.Pixel && o.Pattern != nets.Window && o.Pattern != nets.Image:
		return fmt.Errorf("features %q: want pixel, window or image", o.Pattern)
	case o.Decimal != 0 && o.Decimal != '.' && o.Decimal != ',':
		return fmt.Errorf("decimal mark %q: want . or ,", o.Decimal)
	case o.Delimiter != 0 && strings.IndexByte(delimiters, o.Delimiter) < 0:
		return fmt.Errorf("delimiter %q cannot separate fields", o.Delimiter)
	case o.Model != nil && slices.ContainsFunc(o.Model.Categorical, func(c nets.Source) bool { return c.First < 0 || c.First > len(o.Model.Means)-c.Len() }):
		return errors.New("the schema's categorical columns are not among its features")
	case o.Memory < 0:
		return fmt.Errorf("memory %d: want a number of bytes", o.Memory)
	case (o.Memory > 0 || o.Ranks != nil) && o.Group != "":
		return errors.New("a column of groups cannot go with a bound on memory or with ranks")
	case o.AllColumns && o.Model == nil, o.GroupBy != "" && !o.AllColumns:
		return errors.New("all columns are read only beside a model's, and only one of those can group the rows")
	case o.DataSet < 0:
		return fmt.Errorf("data set %d: want a number from 1", o.DataSet)
	case o.SkipRows < 0:
		return fmt.Errorf("cannot skip %d rows", o.SkipRows)
	case o.Label != "" && o.Targets != nil && !slices.Contains(o.Targets, o.Label):
		return message.New("%s is for classes and %s for numbers: give one or the other", label, targets)
	case slices.Contains(o.Targets, ""):
		return errors.New("a target needs a name")
	case o.Model != nil && o.Label != "" && o.Model.Targets != nil:
		return message.New("the model predicts numbers, %s: name their columns with %s, not %s", columns.List(o.Model.Targets), targets, label)
	case o.Model != nil && o.Targets != nil && o.Model.Targets == nil:
		return message.New("%s is for a regression, and the model was trained without it", targets)
	case o.Model != nil && o.Targets != nil && len(o.Targets) != len(o.Model.Targets):
		return message.New("give %s once for each of the model's, in their order: %s", targets, columns.List(o.Model.Targets))
	case o.Label != "" && o.LabelFile != "":
		return fmt.Errorf("the labels cannot come from both column %q and %s", o.Label, o.LabelFile)
	case len(o.Masks) > 0 && (o.Label != "" || o.LabelFile != ""):
		return errors.New("the labels cannot come from both a mask and a column or a file")
	case (o.Width != 0 || o.Height != 0) && (o.Width < 1 || o.Height < 1 || o.Width > limits.Columns/o.Height):
		return fmt.Errorf("size %dx%d: want 1 to %d pixels", o.Width, o.Height, limits.Columns)
	case o.MaskField != "" && len(o.Masks) == 0:
		return message.New("mask field %q: name the polygons' file with %s", o.MaskField, message.Name("Options.Masks"))
	case slices.ContainsFunc(o.Unlabelled, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }):
		return message.New("%s: want a finite number", message.Name("Options.Unlabelled"))
	case o.Unlabelled != nil && (len(o.Masks) == 0 || len(o.targetNames()) > 0):
		return message.New("%s is for the classes of %s; for labels in a table or for targets, give %s", message.Name("Options.Unlabelled"), message.Name("Options.Masks"), message.Name("Options.NoData"))
	case o.hasRegions() && (o.Pattern == nets.Image || o.Model != nil && o.Model.Pattern == nets.Image):
		return message.New("%s and %s leave pixels out, and a whole picture needs all of its own", message.Name("Options.Exclude"), message.Name("Options.Within"))
	case o.Model != nil && len(o.Model.Means) == 0:
		return errors.New("the schema is not a trained model's")
	}
	return o.checkBands()
}

// Allowable lists the checks that Options.Allow can turn off.
func Allowable() (names []string) {
	for _, check := range checks.All {
		if !check.Firm {
			names = append(names, check.Name)
		}
	}
	return names
}

// With returns the options with more added, such as those of a [message.Refusal]. It passes over any that no finding suggests.
func (o Options) With(more ...message.Option) Options {
	lists := map[string]*[]string{"Columns": &o.Columns, "Ignore": &o.Ignore, "IDs": &o.IDs, "Categorical": &o.Categorical, "Targets": &o.Targets, "Allow": &o.Allow, "NoData": &o.NoDataText}
	texts := map[string]*string{"Missing": (*string)(&o.Missing), "Header": (*string)(&o.Header), "Encoding": &o.Encoding, "Sheet": &o.Sheet, "Split": (*string)(&o.Split), "Compensate": &o.Compensate}
	for _, option := range more {
		field := strings.TrimPrefix(option.Name, "Options.")
		if number, err := strconv.ParseFloat(option.Value, 64); field == "NoData" && err == nil {
			o.NoData = append(slices.Clip(o.NoData), number)
			if !math.IsNaN(number) && !math.IsInf(number, 0) { // those two are words as well
				continue
			}
		}
		switch {
		case lists[field] != nil:
			*lists[field] = append(slices.Clip(*lists[field]), option.Value)
		case texts[field] != nil:
			*texts[field] = option.Value
		case field == "DataSet":
			o.DataSet, _ = strconv.Atoi(option.Value) // which leaves the default for anything but a number
		case field == "Stack":
			o.Stack = true
		case field == "Unlabelled":
			if value, err := strconv.ParseFloat(option.Value, 64); err == nil {
				o.Unlabelled = append(slices.Clip(o.Unlabelled), value)
			}
		case field == "Decimal" && option.Value != "":
			o.Decimal = option.Value[0]
		case field == "Transforms":
			if rule, err := transform.ParseRule(option.Value); err == nil {
				o.Transforms = append(slices.Clip(o.Transforms), rule)
			}
		}
	}
	return o
}

// complete fills in what the options leave to a model, whose schema may be the zero one.
func (o Options) complete(trained nets.Schema) Options {
	o.Stdin, o.Missing = cmp.Or[io.Reader](o.Stdin, os.Stdin), cmp.Or(o.Missing, Missing(trained.Missing), Refuse)
	o.NoData, o.NoDataText = missing.Union(trained.NoData, o.NoData), missing.Union(trained.NoDataText, o.NoDataText)
	o.Unlabelled = missing.Union(trained.Unlabelled, o.Unlabelled)
	if slices.Contains(o.Targets, o.Label) {
		o.Label = ""
	}
	return o
}

// cellRules is the part of a selection that says which cells have no value.
func (o Options) cellRules() table.Selection {
	return table.Selection{AllowMissing: o.Missing != Refuse, NoData: o.NoData, NoDataText: o.NoDataText, NamedEncoding: o.Encoding != ""}
}

// targetNames are the model's, or else as they were asked for. There are none if the rows have classes.
func (o Options) targetNames() []string {
	if o.Model != nil {
		return o.Model.Targets
	}
	return o.Targets
}

// targetsAreColumns is false if labels and targets come from another file.
func (o Options) targetsAreColumns() bool { return o.LabelFile == "" && len(o.Masks) == 0 }

// streams reports whether Load may return a stream.
func (o Options) streams() bool { return o.Memory > 0 && o.Sample <= 0 || o.Ranks != nil }

// delimiters cannot be a part of a number, a quote or a line end.
const delimiters = "\t ,;|:!#$%&*/=@\\^_~\x1f"
