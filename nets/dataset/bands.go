package dataset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vkann/vkann/internal/base/picture"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/bands"
	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/dataset/internal/raster"
	"github.com/vkann/vkann/nets/message"
)

// This file decides which of a raster's bands give the features, and in what units.

// choosesBands reports whether the options ask for a raster's own bands.
func (o Options) choosesBands() bool { return o.AllBands || o.listedBands() != nil }

// listedBands has those that the options name, in the form of BandNames.
func (o Options) listedBands() []string {
	items := slices.Clone(o.BandNames)
	for _, number := range o.Bands {
		items = append(items, strconv.Itoa(number))
	}
	return items
}

// checkBands refuses a list that no raster could meet.
func (o Options) checkBands() error {
	items := strings.Split(strings.Join(o.listedBands(), ","), ",")
	unfit := func(item string) bool {
		first, last, isRange := bands.ParseRange(item)
		return strings.TrimSpace(item) == "" || isRange && min(first, last) < 1
	}
	switch {
	case o.Bands == nil && o.BandNames == nil:
	case o.AllBands || o.Bands != nil && o.BandNames != nil || slices.ContainsFunc(items, unfit) || slices.Min(append([]int{1}, o.Bands...)) < 1,
		len(slices.Compact(slices.Sorted(slices.Values(items)))) < len(items):
		return message.New("%s: want all, or different numbers from 1, ranges and names, such as 1,3-5,B08", message.Set("Options.Bands", strings.Join(items, ",")))
	}
	return nil
}

// bandsWanted is the number of bands that the model or the first input had. It is 0 if any number will do, or if the count of features is to tell.
func (in *input) bandsWanted() int {
	switch f := in.features; {
	case f.Schema.Bands != nil:
		return len(f.Schema.Bands)
	case f.Schema.Pattern == nets.Image:
		return 0
	case f.Schema.Pattern == nets.Window: // two features for each band, and their sum
		return f.Count / 2
	default:
		return f.Count
	}
}

// namesWanted describes the model's bands, or a table's columns or a picture's colours as if they were bands. It is nil if nothing is known of them.
func (in *input) namesWanted() (wanted bands.List) {
	s := in.features.Schema
	if s.Bands != nil || s.Pattern == nets.Window {
		return s.BandDetails
	}
	colors := in.wantsColors()
	for _, name := range s.Columns {
		wanted = append(wanted, nets.Band{Name: name, NamedByFile: colors}) // a colour's name is not the band's own either
	}
	return wanted
}

// wantsColors reports whether the features are red, green and blue.
func (in *input) wantsColors() bool {
	_, named := picture.BandOrder(in.features.Schema.Columns)
	return named && in.features.Count == 3
}

// claimAlpha is for a raster that sets the features, or that lacks a band. Any other model takes an alpha band as it is marked.
func (in *input) claimAlpha(source *raster.Raster) error {
	if in.log.Allows("alpha-band") || in.features.Count != 0 && max(in.bandsWanted(), in.features.Schema.BandCount) <= len(source.DataBands()) {
		return nil
	}
	claimed, err := source.ClaimAlpha()
	for i := 0; in.features.Count == 0 && in.options.listedBands() == nil && i < len(claimed); i++ {
		in.log.Note("alpha-band", in.path, "band %d is marked as alpha, but holds measurements, such as near infrared, so it is a feature", claimed[i]+1)
	}
	return err
}

// chooseBands gives the band of each feature, counting from 0: by name where all of the model's are found, and otherwise by position.
func (in *input) chooseBands(source *raster.Raster) ([]int, error) {
	o, f, own := in.options, in.features, bands.Of(source)
	positions, among := source.DataBands(), seeded.Sequence(len(own))
	listed := o.listedBands() != nil
	if listed {
		var err error
		positions, err = own.Pick(o.listedBands())
		if err != nil {
			return nil, err
		}
		among = positions
	}
	if f.Count == 0 {
		return positions, nil
	}
	wanted := in.namesWanted()
	found := own.Match(wanted, among)
	if wanted != nil && !slices.Contains(found, -1) && (!listed || len(among) == len(found)) && !in.log.Allows("band-names") {
		return found, nil
	}
	positions, err := in.matchPositions(source, positions)
	switch {
	case err != nil && wanted.HasNames() && own.HasNames():
		return nil, message.New("%w. Its bands are %s, and %s has %s", err, own.Names(), f.Origin, wanted.Names())
	case err != nil:
		return nil, err
	case wanted != nil && !listed && !in.log.Allows("band-names") && own.Contradict(wanted, positions, found):
		text := message.New("its bands %s would be taken for %s, which %s has; %s says which of its own match them",
			own.At(positions).Names(), wanted.Names(), f.Origin, message.Name("Options.Bands"))
		in.note(message.Finding{Check: "band-names", Message: text, Options: []message.Option{message.Set("Options.Allow", "band-names")}})
		return nil, columns.ErrStopped
	}
	if f.Schema.Pattern == nets.TableRow && f.Schema.Columns != nil && !in.wantsColors() {
		in.log.Note("bands-as-columns", in.path, "its bands are taken in order for the columns %s of %s", columns.List(f.Schema.Columns), f.Origin)
	}
	return positions, nil
}

// matchPositions takes the bands that the options choose, or else those with the model's own numbers.
func (in *input) matchPositions(source *raster.Raster, chosen []int) ([]int, error) {
	f, count, orStack := in.features, len(source.DataBands()), message.New("")
	if count == 1 && !in.options.Stack {
		orStack = message.New(", and %s joins files of one band each", message.Name("Options.Stack"))
	}
	if f.Schema.Bands == nil || in.options.choosesBands() {
		if wanted := in.bandsWanted(); wanted != 0 && wanted != len(chosen) {
			return nil, message.New("it has %d bands, and %s has %d; %s chooses among them%v", len(chosen), f.Origin, wanted, message.Name("Options.Bands"), orStack)
		}
		return chosen, nil
	}
	errCount := message.New("it has %d bands, and %s has %d features from a raster of %d; %s says which of its own match them%v",
		count, f.Origin, f.Count, f.Schema.BandCount, message.Name("Options.Bands"), orStack)
	if count != f.Schema.BandCount && len(source.Bands) != f.Schema.BandCount {
		return nil, errCount
	}
	var positions []int
	for _, number := range f.Schema.Bands {
		transparency, err := source.IsTransparency(number - 1)
		if err != nil {
			return nil, err
		} else if transparency {
			return nil, errCount
		}
		positions = append(positions, number-1)
	}
	return positions, nil
}

// convertUnits gives what brings each band to the scale and offset of the model, or nil.
func (in *input) convertUnits(source *raster.Raster, chosen []int) (conversions []raster.Conversion, _ error) {
	f, own, noted := in.features, bands.Of(source).At(chosen), false
	if in.log.Allows("band-units") {
		return nil, nil
	}
	for i, wanted := range f.Schema.BandDetails {
		conversion, inDoubt := bands.Convert(own[i], wanted)
		conversions = append(conversions, conversion)
		difference := fmt.Sprintf("band %d has %s, and in %s it has %s", chosen[i]+1, unitsOf(own[i]), f.Origin, unitsOf(wanted))
		switch {
		case inDoubt && !in.log.Allows("undeclared-units"):
			text := message.New("%s, so it is not known whether their counts start from the same zero; gdal_translate -a_scale and -a_offset declare them", difference)
			in.note(message.Finding{Check: "undeclared-units", Message: text, Options: []message.Option{message.Set("Options.Allow", "undeclared-units")}})
			return nil, columns.ErrStopped
		case conversion != bands.Unchanged && !noted:
			in.log.Note("band-units", in.path, "%s, so its values are converted, as are those of any other such band", difference)
			noted = true
		}
	}
	if !noted {
		return nil, nil
	}
	return conversions, nil
}

func unitsOf(band nets.Band) string {
	if band.Scale == 1 && band.Offset == 0 {
		return "no scale or offset"
	}
	return fmt.Sprintf("the scale %.7g and the offset %.7g", band.Scale, band.Offset)
}
