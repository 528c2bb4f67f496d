// Package model holds what every kind of model shares: its description of the
// input, its classes, the order of training and its file.
package model

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/scaler"
	"github.com/vkann/vkann/nets/internal/scaling"
)

// Common is the part of a model that does not depend on its kind.
type Common struct {
	Kind     string
	Features int
	Schema   nets.Schema
	Scaling  nets.Scaling
	Classes  []string // sorted
	// Unfinished is set in a checkpoint.
	Unfinished *Unfinished

	justFitted bool // the schema covers the data of the run that is starting
}

// CloneScaling returns a copy that shares nothing.
func (c *Common) CloneScaling() *nets.Scaling {
	s := c.Scaling
	s.Offset, s.Span, s.Precise, s.Constants = slices.Clone(s.Offset), slices.Clone(s.Span), slices.Clone(s.Precise), maps.Clone(s.Constants)
	s.Transforms = slices.Clone(s.Transforms)
	return &s
}

// PublicSchema is the schema as a model's Schema method returns it.
func (c *Common) PublicSchema() nets.Schema {
	s := c.Schema
	s.Classes, s.FindsAnomalies = c.Classes, c.Kind == "parzen" && len(c.Classes) == 0 && !c.Regression()
	return CloneSchema(s)
}

// CloneSchema returns a copy that shares nothing.
func CloneSchema(s nets.Schema) nets.Schema {
	s.Columns, s.Means, s.Areas = slices.Clone(s.Columns), slices.Clone(s.Means), maps.Clone(s.Areas)
	s.Least, s.Greatest, s.Precise, s.NoData = slices.Clone(s.Least), slices.Clone(s.Greatest), maps.Clone(s.Precise), slices.Clone(s.NoData)
	s.Bands, s.Targets = slices.Clone(s.Bands), slices.Clone(s.Targets)
	s.BandDetails, s.Unlabelled, s.Legend = slices.Clone(s.BandDetails), slices.Clone(s.Unlabelled), slices.Clone(s.Legend)
	for i, entry := range s.Legend {
		if entry.Code != nil {
			s.Legend[i].Code = new(*entry.Code)
		}
	}
	s.Transforms, s.TargetTransforms = slices.Clone(s.Transforms), slices.Clone(s.TargetTransforms)
	s.IDs, s.Categorical = slices.Clone(s.IDs), slices.Clone(s.Categorical)
	s.NoDataText, s.Units, s.Classes = slices.Clone(s.NoDataText), maps.Clone(s.Units), slices.Clone(s.Classes)
	if s.Cytometry != nil {
		s.Cytometry = cloneCytometry(*s.Cytometry)
	}
	for i, c := range s.Categorical {
		s.Categorical[i].Categories = slices.Clone(c.Categories)
	}
	return s
}

func cloneCytometry(c nets.Cytometry) *nets.Cytometry {
	c.Markers = maps.Clone(c.Markers)
	if s := c.Spillover; s != nil {
		c.Spillover = &nets.Spillover{Channels: slices.Clone(s.Channels), Values: slices.Clone(s.Values)}
	}
	return &c
}

func checkCytometry(c *nets.Cytometry) error {
	switch {
	case c == nil:
		return nil
	case c.DataSet < 0 || (c.Spillover != nil) != (c.Compensation == nets.GivenSpillover):
		return invalid.Errorf("want a data set from 0, and a spillover matrix only if one was given")
	}
	return OneOf("compensation", c.Compensation, nets.OwnSpillover, nets.NoneFound, nets.GivenSpillover, nets.Uncompensated)
}

// check holds a new model and a loaded one to the same rules.
func (c *Common) check() error {
	s := c.Schema
	switch {
	case c.Features < 1 || c.Features > limits.Columns:
		return invalid.Errorf("%d features: want 1 to %d", c.Features, limits.Columns)
	case s.Pattern != nets.TableRow && s.Pattern != nets.Pixel && s.Pattern != nets.Window && s.Pattern != nets.Image:
		return invalid.Errorf("unknown pattern %.40q", s.Pattern)
	case s.Bands != nil && !fitsBands(s, c.Features):
		return invalid.Errorf("%d features do not come from those %d of %d bands", c.Features, len(s.Bands), s.BandCount)
	case s.BandDetails != nil && len(s.BandDetails) != len(s.Bands), slices.ContainsFunc(s.BandDetails, func(b nets.Band) bool { return b.Scale == 0 }):
		return invalid.Errorf("want details for each of %d bands, with a scale that is not 0", len(s.Bands))
	case s.Pattern == nets.Window && s.Bands == nil && c.Features != kernel.WindowFeatures:
		return invalid.Errorf("%d features are not a window's", c.Features)
	case s.Pattern == nets.Image && (s.Width < 1 || s.Height < 1 || c.Features%s.Width != 0 || c.Features/s.Width%s.Height != 0):
		return invalid.Errorf("%d features are not a picture of %dx%d", c.Features, s.Width, s.Height)
	case !slices.Equal(c.Classes, labelset.Sort(c.Classes)):
		return invalid.Errorf("the classes are not sorted and distinct")
	}
	if err := cmp.Or(checkColumns(s, c.Features), c.checkTargetNames(), checkThreshold(s, c.Classes), CheckLegend(s.Legend), checkCytometry(s.Cytometry)); err != nil {
		return err
	}
	for i, span := range c.Scaling.Span {
		if !(span > 1e-100 && span < 1e100 && math.Abs(c.Scaling.Offset[i]) < 1e100 && scaler.Finite(s.Means[i])) {
			return invalid.Errorf("the scaling of feature %d is not finite", i+1)
		}
	}
	for j, least := range s.Least {
		if !(least <= s.Greatest[j]) {
			return invalid.Errorf("the bounds of feature %d are not in order", j+1)
		}
	}
	for j, remainder := range s.Precise {
		if j < 0 || j >= c.Features || !scaler.Finite(float32(remainder)) || c.Scaling.Method == nets.Unit {
			return invalid.Errorf("feature %d cannot be precise", j+1)
		}
	}
	return cmp.Or(scaling.Check(c.Scaling.Scale), c.checkTransforms())
}

func fitsBands(s nets.Schema, features int) bool {
	bands := len(s.Bands)
	want := map[nets.Pattern]int{nets.Pixel: bands, nets.Window: kernel.Patch{Bands: bands}.Features(), nets.Image: limits.Product(s.Width, s.Height, bands)}
	return bands > 0 && slices.Min(s.Bands) >= 1 && slices.Max(s.Bands) <= s.BandCount && features == want[s.Pattern]
}

var errUntrained = invalid.Errorf("the model was neither trained nor loaded")

// maxEpochs keeps a schedule's length in range.
const maxEpochs = 1 << 24

// CheckSettings checks what every net's configuration has.
func CheckSettings(scale nets.Scale, epochs, leastEpochs int) error {
	if epochs < leastEpochs || epochs > maxEpochs {
		return invalid.Errorf("epochs %d: want 1 to %d", epochs, maxEpochs)
	}
	return CheckScale(scale)
}

// CheckScale also allows the zero value, which asks for the default.
func CheckScale(scale nets.Scale) error {
	if scale == (nets.Scale{}) {
		return nil
	}
	return scaling.Check(scale)
}

// OneOf reports a setting that is not among its choices.
func OneOf[T ~string](what string, value T, allowed ...T) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return invalid.Errorf("%s %.40q: want one of %s", what, value, allowed)
}

// Activations is in the order of kernel.Activation.
var Activations = []nets.Activation{"", nets.ReLU, nets.Sigmoid, nets.Tanh}

// checkColumns checks that the table's columns, as a schema describes them, give the model's number of features.
func checkColumns(s nets.Schema, features int) error {
	texts, next, numeric := slices.Concat(s.Columns, s.IDs, s.Targets, []string{s.Label}), 0, features
	for _, c := range s.Categorical {
		if c.First < next || c.First > features-c.Len() || s.Pattern != nets.TableRow || c.Categories == nil || len(labelset.Sort(c.Categories)) != c.Len() {
			return invalid.Errorf("categorical column %.40q: want distinct values, and features of its own after those of the one before", c.Name)
		}
		texts, next, numeric = append(append(texts, c.Name), c.Categories...), c.First+c.Len(), numeric-c.Len()
	}
	count := func(role string) int { return strings.Count(s.Layout, role) }
	switch {
	case s.Columns != nil && len(s.Columns) != features:
		return invalid.Errorf("%d column names for %d features", len(s.Columns), features)
	case !utf8.ValidString(strings.Join(texts, " ")):
		return invalid.Errorf("a column's name or value is not UTF-8")
	case s.Layout != "" && (count("f") != numeric || count("c") != len(s.Categorical) || count("i") != len(s.IDs) || count("l") > 1 ||
		count("t") != 0 && count("t") != len(s.Targets) || strings.Trim(s.Layout, "fcilt-") != ""):
		return invalid.Errorf("layout %.40q does not describe %d features", s.Layout, features)
	}
	return nil
}
