package dataset

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/dataset/internal/checks"
	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/dataset/internal/gaps"
	"github.com/vkann/vkann/nets/internal/scaler"
	"github.com/vkann/vkann/nets/internal/scaling"
)

// survey is what Load learns from all the rows before it can finish any of them: the categories, the means and the
// labels' spellings. A stream takes a pass for it, and the ranks then exchange theirs.
type survey struct {
	Rows      int
	FirstPath string // of the first input that gave rows
	Truth     truth
	Labels    checks.Labels
	Values    map[int]map[string]int // of each categorical feature
	Totals    scaling.Totals
	Pixels    pixelTraits

	// conclude sets these.
	features *columns.Features
	means    *gaps.Means
	aliases  map[string]string // the class of each label that only spells another differently
	byArea   bool              // the groups that masks give are too few to be held out
}

// truth says whether rows have labels, and how many targets.
type truth struct {
	Labels  bool
	Targets int
}

func newSurvey() *survey { return &survey{Labels: checks.Labels{}, Values: map[int]map[string]int{}} }

// read passes each of a reader's batches to use, and counts their rows.
func (s *survey) read(ctx context.Context, r *Reader, use func(*batch.Batch) error) error {
	return untilEOF(func(b *batch.Batch) error {
		if err := r.next(ctx, b); err != nil {
			return err
		}
		if err := s.addRows(b.Rows, truth{b.Labels != nil, len(b.Targets)}, b.Path); err != nil {
			return err
		}
		s.Pixels |= r.inputs.pixels
		return use(b)
	})
}

// addRows refuses rows that lack the labels or targets of the earlier ones, or the other way round.
func (s *survey) addRows(rows int, t truth, path string) error {
	switch {
	case rows == 0:
	case s.Rows == 0:
		s.Truth, s.FirstPath = t, path
	case t.Labels != s.Truth.Labels:
		return filename.Wrap(path, errors.New("only some of the inputs have labels"))
	case t.Targets != s.Truth.Targets:
		return filename.Wrap(path, errors.New("only some of the inputs have the targets"))
	}
	s.Rows += rows
	return nil
}

// count counts the labels of some rows and, in training, the values of their categories.
func (s *survey) count(f *columns.Features, data nets.Data) {
	for _, label := range data.Labels {
		s.Labels[label]++
	}
	if f.Training {
		f.CountValues(data.Matrix, s.Values)
	}
}

// check is called after the last row. It merges the spellings of the labels, and refuses the input if any finding stops the work.
func (s *survey) check(r *Reader) error {
	o, f, first := r.inputs.options, r.features, r.inputs.files[0].path
	labelsPath := cmp.Or(o.LabelFile, cmp.Or(o.Masks...), first)
	delete(s.Labels, "")
	s.features, s.aliases = f, labelset.Aliases(nil, slices.Collect(maps.Keys(s.Labels)))
	mergeCounts(s.Labels, s.aliases)
	if !r.log.Allows("alike-labels") {
		alike := labelset.Alike(f.Schema.Classes, s.Labels)
		r.log.Run(labelsPath, checks.AlikeLabels(alike))
		mergeCounts(s.Labels, alike)
		maps.Copy(alike, s.aliases) // those are numbers, and these are not
		s.aliases = alike
	}
	if r.masks != nil {
		mergeCounts(r.masks.Labelled, s.aliases)
		s.byArea = !r.masks.CanHoldOutGroups()
	}
	refused := map[int]bool{}
	if f.Training {
		refused = r.review.checkTexts(first, s.Values)
	}
	if f.Training && (o.Label != "" || !o.targetsAreColumns()) {
		r.log.Run(labelsPath, checks.TrainingLabels{Labels: s.Labels, Column: o.Label, Field: o.MaskField})
	}
	r.review.report(first, !r.review.hasSeenEnough(), refused)
	if f.Training && r.masks != nil && s.Rows > 0 && !r.log.Stopped() {
		if err := r.masks.CheckClasses(r.log); err != nil {
			return err
		}
	}
	if s.Rows == 0 && !r.log.Stopped() {
		return filename.Wrap(first, errors.New("no data is left: every row is skipped or transparent"))
	}
	return r.log.Refusal()
}

// mergeCounts gives the count of each alias to the value that it stands for.
func mergeCounts(counts map[string]int, aliases map[string]string) {
	for alias, value := range aliases {
		if count, has := counts[alias]; has {
			counts[value] += count
			delete(counts, alias)
		}
	}
}

// conclude follows check. It fixes the categories of r's features, and the means.
func (s *survey) conclude(r *Reader) (err error) {
	f, aliases := r.features, map[int]map[string]string{}
	if !f.Training {
		return nil
	}
	for _, j := range slices.Sorted(maps.Keys(s.Values)) {
		if !r.log.Allows("alike-categories") {
			aliases[j] = labelset.Alike(nil, s.Values[j])
			r.log.Run(r.inputs.files[0].path, checks.AlikeCategories{Column: f.Ref(j), Aliases: aliases[j]})
			mergeCounts(s.Values[j], aliases[j])
		}
	}
	if err := f.FixCategories(s.Values, aliases); err != nil {
		return err
	}
	s.means, err = r.gaps.TrainingMeans(f, s.Totals, s.Rows)
	return err
}

// finish applies the conclusions to rows, in place. The coders are those of the reader that gave the rows.
func (s *survey) finish(data *nets.Data, coders map[int]*columns.Coder) {
	if s.features.Training {
		s.features.Recode(data.Matrix, coders)
		s.means.Fill(&data.Matrix)
	}
	if s.byArea {
		data.Groups = nil
	}
	for i := 0; len(s.aliases) > 0 && i < len(data.Labels); i++ {
		data.Labels[i] = cmp.Or(s.aliases[data.Labels[i]], data.Labels[i])
	}
}

// result gives Load's rows their schema, their scale and their report.
func (s *survey) result(r *Reader, data nets.Data) (nets.Data, Report, error) {
	o, f := r.inputs.options, r.features
	data.Schema, data.Split, data.Transforms = f.ExpandedSchema(), o.Split, o.Transforms
	data.Schema.NoData, data.Schema.NoDataText, data.Schema.Missing = o.NoData, o.NoDataText, ""
	data.Schema.Unlabelled = o.Unlabelled
	if o.Missing != Refuse {
		data.Schema.Missing = string(o.Missing)
	}
	if data.Schema.Targets == nil { // they are no table's columns
		data.Schema.Targets = slices.Clone(o.Targets)
	}
	if hasTrainingPixels(f) && s.Pixels.fitBytes() {
		data.Scale = nets.Scale{Method: nets.Range, High: 255}
	}
	if f.Training && f.Schema.Cytometry != nil {
		addCytometryDefaults(&data)
	}
	report := r.Report()
	report.Rows = s.Rows
	return data, report, nil
}

// pixelTraits is a set of facts about the training pixels, which decide their scale.
type pixelTraits uint8

const (
	fromPicture   pixelTraits = 1 << iota // some come from a picture file or a raster
	pastEightBits                         // such a file has more than 8 bits a band
	// These are of the values in arrays.
	outsideBytes
	aboveOne
	fractional
)

func hasTrainingPixels(f *columns.Features) bool {
	return f.Training && (f.Schema.Pattern == nets.Pixel || f.Schema.Pattern == nets.Image)
}

// observe looks at the values of pixels, unless a picture file has already decided the scale.
func (p *pixelTraits) observe(f *columns.Features, values []float32) {
	if !hasTrainingPixels(f) || *p&fromPicture != 0 {
		return
	}
	for _, v := range values {
		if !scaler.Finite(v) {
			continue
		}
		if v < 0 || v > 255 {
			*p |= outsideBytes
		}
		if v > 1 {
			*p |= aboveOne
		}
		if float64(v) != math.Trunc(float64(v)) {
			*p |= fractional
		}
	}
}

// fitBytes reports whether the scale is 0 to 255. An array's is, unless its values lie outside that or are fractions from 0 to 1.
func (p pixelTraits) fitBytes() bool {
	if p&fromPicture != 0 {
		return p&pastEightBits == 0
	}
	return p&outsideBytes == 0 && p&(fractional|aboveOne) != fractional
}
