package main

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/base/plural"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/message"
)

// inputFlags say how to read the inputs. Every command that reads data has them.
type inputFlags struct {
	options                                          dataset.Options
	missing, delimiter, decimal, header, size, bands string
	noData, exclude, within                          []string
}

func (f *inputFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.options.Columns, "columns", nil, "take only the columns of a `LIST` such as A,B,C as features; repeatable (default: all; of FCS files, the channels with a marker)")
	flags.StringArrayVar(&f.options.Ignore, "ignore", nil, "leave a `COLUMN` out, by name or number from 1; repeatable")
	flags.StringArrayVar(&f.options.IDs, "id", nil, "a `COLUMN` that is no feature, and is copied to the results; repeatable, and kept in the model")
	flags.StringArrayVar(&f.options.Categorical, "categorical", nil, "a `COLUMN` whose numbers are codes of categories; repeatable, and kept in the model")
	flags.StringVar(&f.missing, "missing", "", "for a missing or infinite value: error, skip (the row), mean, or for a map keep (the gap); kept in the model (default: the model's, or error)")
	flags.StringArrayVar(&f.noData, "nodata", nil, "a `VALUE` that stands for a missing one, such as -9999 or NA; repeatable, and kept in the model")
	flags.StringArrayVar(&f.options.Allow, "allow", nil, "take the data as it is past the check of this `NAME`, which each mend and stop prints; repeatable")
	flags.StringVar(&f.options.Encoding, "encoding", "", "a text table's encoding, by its WHATWG `NAME`, such as windows-1252 (default: UTF-8, or as its byte order mark says)")
	flags.StringVar(&f.delimiter, "delimiter", "", "a table's separator: tab, space or a character (default: worked out)")
	flags.StringVar(&f.decimal, "decimal", "", "a table's decimal mark: . or , (default: worked out)")
	flags.StringVar(&f.header, "header", "auto", "whether a table has a header: auto, yes or no")
	flags.IntVar(&f.options.SkipRows, "skip-rows", 0, "pass over a table's first `N` lines")
	flags.StringVar(&f.bands, "bands", "", "take a raster's or picture's bands in the file's own units: all, or a `LIST` of numbers, ranges and names such as 1,3-5,B08")
	flags.BoolVar(&f.options.Stack, "stack", false, "the inputs are the bands of one scene, in order, on the finest of their grids; kept in the model")
	flags.StringArrayVar(&f.exclude, "exclude", nil, "pixels have no data under polygons, or where a raster has one of these values or else is not 0, as `FILE[=V,V]`; repeatable")
	flags.StringArrayVar(&f.within, "within", nil, "only the pixels that --exclude `FILE[=V,V]` would take out have data")
	flags.StringVar(&f.options.Sheet, "sheet", "", "the `NAME` of the sheet of an .xlsx (default: the one with the named columns, or the only table)")
	flags.StringVar(&f.options.Compensate, "compensate", "", "undo the spillover of FCS files: by each one's own matrix, no, or by the matrix in a `FILE`; kept in the model (default: the model's, or own)")
	flags.IntVar(&f.options.DataSet, "data-set", 0, "read data set `N` of an FCS file that has several; kept in the model (default: the first)")
	flags.StringVar(&f.size, "size", "", "resample whole pictures to `WxH`")
}

func (f *inputFlags) addLabels(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.options.Label, "label", "", "the `COLUMN` of labels, by name or number from 1")
	cmd.Flags().StringArrayVar(&f.options.Targets, "target", nil, "a `COLUMN` of numbers to predict, or a name for those in --labels or --mask; repeatable")
	cmd.Flags().StringVar(&f.options.LabelFile, "labels", "", "a `FILE` with a label for each row or pixel: .npy, IDX or text")
	cmd.Flags().StringArrayVar(&f.options.Masks, "mask", nil, "label pixels by a `FILE`: a painted picture, a label raster or polygons; one for all pictures, or one for each")
	cmd.Flags().StringVar(&f.options.MaskField, "mask-field", "", "the masks are polygons, and the field of this `NAME` holds their classes")
	cmd.Flags().Float64SliceVar(&f.options.Unlabelled, "unlabelled", nil, "a `VALUE` of a label raster that is no class, such as 0; repeatable, and kept in the model")
	cmd.Flags().Lookup("unlabelled").DefValue = ""
}

var characterNames = map[string]string{
	"tab": "\t", `\t`: "\t", "space": " ", "comma": ",", "semicolon": ";", "point": ".", "dot": ".",
}

func character(flag, value string) (byte, error) {
	if named, ok := characterNames[value]; ok {
		value = named
	}
	if len(value) > 1 {
		return 0, fmt.Errorf("%s %q: want one character", flag, value)
	}
	return (value + "\x00")[0], nil
}

func (a *app) readingOptions(f *inputFlags) (dataset.Options, error) {
	o := f.options
	o.Stdin, o.Missing = a.stdin, dataset.Missing(f.missing)
	if slices.Contains(o.Targets, o.Label) { // as when a refusal's flags are added to the command
		o.Label = ""
	}
	if f.header != "auto" {
		o.Header = dataset.Header(f.header)
	}
	for _, text := range f.noData {
		if text = strings.TrimSpace(text); text == "" || listOfNumbers.MatchString(text) {
			return o, usage.Errorf("--nodata %.40q: want one value, such as -9999, -99.9 or NA; repeat the flag for another", text)
		}
		o = o.With(message.Set("Options.NoData", text))
	}
	sceneErr := f.parseScene(&o)
	var delimiterErr, decimalErr, sizeErr error
	o.Delimiter, delimiterErr = character("--delimiter", f.delimiter)
	o.Decimal, decimalErr = character("--decimal", f.decimal)
	if f.size != "" {
		o.Width, o.Height, sizeErr = usage.ParseSize("--size", f.size)
	}
	return o, usage.Mark(errors.Join(delimiterErr, decimalErr, sizeErr, sceneErr, o.Check()))
}

var listOfNumbers = regexp.MustCompile(`^-?[\d.]+([, ]+-?[\d.]+)+$`)

// parseScene reads the flags that choose a scene's bands and pixels.
func (f *inputFlags) parseScene(o *dataset.Options) (err error) {
	o.AllBands = strings.EqualFold(f.bands, "all")
	if !o.AllBands && f.bands != "" {
		o.BandNames = []string{f.bands}
	}
	for _, text := range f.exclude {
		region, err := dataset.ParseRegion(text)
		if err != nil {
			return fmt.Errorf("--exclude %w", err)
		}
		o.Exclude = append(o.Exclude, region)
	}
	if len(f.within) > 1 {
		return errors.New("give --within once: join its areas in one file")
	}
	for _, text := range f.within {
		o.Within, err = dataset.ParseRegion(text)
		if err != nil {
			return fmt.Errorf("--within %w", err)
		}
	}
	return nil
}

func needInputs(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return errors.New("name at least one input, or - for standard input")
	}
	return nil
}

// listInputs replaces folders with their files, and keeps any output from replacing what is to be read. If the
// inputs are the bands of one scene, there is one file, and the stack lists them all. It comes before a device is opened.
func (a *app) listInputs(inputs []string, o dataset.Options) (files, stack []string, _ error) {
	reader, err := dataset.Open(inputs, o)
	if err != nil {
		return nil, nil, err
	}
	defer reader.Close()
	reader.LoadGDAL()
	a.outputs.Protect(reader.Sources()...)
	return reader.Files(), reader.Stack(), nil
}

func (a *app) reportReading(report dataset.Report) {
	for _, finding := range report.Findings {
		if finding.Outcome == message.Mend {
			a.console.Mended("%v", finding.Message)
		} else {
			a.console.Warn("%v", finding.Message)
		}
	}
	if report.SkippedRows > 0 {
		a.console.Warn("skipped %s with missing values", plural.Count(report.SkippedRows, "row", "rows"))
	}
	if report.FilledValues > 0 {
		a.console.Warn("filled %s with the training mean", plural.Count(report.FilledValues, "missing value", "missing values"))
	}
}

// reportLabelled says how many pixels the masks gave each class.
func (a *app) reportLabelled(counts map[string]int) {
	const mostListed = 40
	var items []string
	for _, class := range labelset.Sort(slices.Collect(maps.Keys(counts))) {
		items = append(items, fmt.Sprintf("%s: %d", class, counts[class]))
	}
	if len(items) > mostListed {
		items = append(items[:mostListed], fmt.Sprintf("and %d more classes", len(items)-mostListed))
	}
	if items != nil {
		a.console.Say("labelled pixels: %s", strings.Join(items, ", "))
	}
}

// reportCategories says in one line what training took as categories.
func (a *app) reportCategories(schema nets.Schema) {
	const mostListed = 12
	var listed []string
	names := schema.ColumnNames()
	for i, source := range schema.Sources() {
		if source.Categories != nil {
			listed = append(listed, fmt.Sprintf("%.40s (%s)", names[i], plural.Count(source.Len(), "value", "values")))
		}
	}
	if len(listed) > mostListed {
		listed = append(listed[:mostListed], fmt.Sprintf("and %d more columns", len(listed)-mostListed))
	}
	if listed != nil {
		a.console.Say("took as categories: %s", strings.Join(listed, ", "))
	}
}

// tableFlags say how to read a table's text.
var tableFlags = []string{"delimiter", "decimal", "header", "skip-rows", "encoding"}

// warnOfTableFlags goes by the inputs' names. Of a pipe it cannot tell.
func (a *app) warnOfTableFlags(flags *pflag.FlagSet, files []string) {
	if (flags.Changed("compensate") || flags.Changed("data-set")) && a.countPipes(files) == 0 && !slices.ContainsFunc(files, dataset.IsFCS) {
		a.console.WarnUnused(flags, "on these inputs; it is for FCS files", "compensate", "data-set")
	}
	if !slices.ContainsFunc(tableFlags, flags.Changed) && !flags.Changed("sheet") {
		return
	}
	allAre := func(extensions ...string) bool {
		return !slices.ContainsFunc(files, func(path string) bool {
			return !slices.Contains(extensions, outputs.Extension(path)) && dataset.ImagePixels(path) == 0
		})
	}
	switch {
	case allAre(".npy"):
		a.console.WarnUnused(flags, "on pictures and arrays; it is for tables", tableFlags...)
	case allAre(".fcs"):
		a.console.WarnUnused(flags, "on FCS, which says how it is written", "delimiter", "decimal", "header", "skip-rows")
	case allAre(".npy", ".parquet"):
		a.console.WarnUnused(flags, "on Parquet, which says how it is written", "delimiter", "header", "skip-rows", "encoding")
	case allAre(".npy", ".parquet", ".xlsx"):
		a.console.WarnUnused(flags, "on .xlsx; it is for text", "delimiter", "encoding")
	}
	if allAre(".npy", ".parquet", ".csv", ".tsv", ".txt", ".fcs") {
		a.console.WarnUnused(flags, "on these inputs; it is for .xlsx", "sheet")
	}
}

// warnOfForce follows a command that could have written a file.
func (a *app) warnOfForce(flags *pflag.FlagSet) {
	if len(a.outputs.Paths()) == 0 {
		a.console.WarnUnused(flags, "when no file is written; leave it out", "force")
	}
}
