package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/vkann/vkann/internal/fcs"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/dataset/internal/checks"
	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/dataset/internal/delimited"
	"github.com/vkann/vkann/nets/dataset/internal/fcsfile"
	"github.com/vkann/vkann/nets/dataset/internal/source"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/message"
	"github.com/vkann/vkann/nets/transform"
)

// This file opens an FCS file as a table: it chooses the data set, compensates it, and holds it to the panel.

// Events is a run of an FCS file's events, as the file holds them. Package cytometry writes them again.
type Events batch.Events

// IsFCS goes by a file's first bytes. It is false of a pipe, which cannot be looked into.
func IsFCS(path string) bool {
	s := source.Peek(path)
	if s == nil {
		return false
	}
	defer s.Close()
	return s.Format == source.FCS
}

// study is what all the FCS files of a reader, and all its passes over them, share.
type study struct {
	// compensation is empty until the reading starts. Spillover is the one that was given, if any.
	compensation nets.Compensation
	spillover    *nets.Spillover
	surveyed     bool
	// rows counts those that the files give, if all are FCS files that have been surveyed.
	rows int64
	// mostOfEach is the most events that are read of a file, or 0 for all. With it, eventsBefore counts those of the earlier files.
	mostOfEach   int
	eventsBefore []int
}

func (o Options) compensatesByFile() bool {
	return !slices.Contains([]nets.Compensation{"", nets.Uncompensated, nets.OwnSpillover}, nets.Compensation(strings.ToLower(o.Compensate)))
}

// start takes the way to compensate from the options, or else from the model.
func (s *study) start(ctx context.Context, o *Options) (err error) {
	switch {
	case s.compensation != "":
	case o.compensatesByFile():
		s.spillover, err = readSpillover(ctx, o.Compensate, o)
		s.compensation = nets.GivenSpillover
	case o.Compensate != "":
		s.compensation = nets.Compensation(strings.ToLower(o.Compensate))
	case o.Model != nil && o.Model.Cytometry != nil && o.Model.Cytometry.Compensation != nets.NoneFound:
		s.compensation, s.spillover = o.Model.Cytometry.Compensation, o.Model.Cytometry.Spillover
	default:
		s.compensation = nets.OwnSpillover
	}
	return err
}

// openFCS looks at every input when it opens the first, so that one bad file among hundreds stops the work at its start.
func (in *input) openFCS(ctx context.Context) error {
	f, s := in.features, in.study
	t, err := in.describeFCS(in.path, in.source, in.log)
	if err != nil {
		return err
	}
	in.events, t.KeepsRecords = t, in.options.KeepEvents
	if f.Count == 0 {
		all, named := t.Columns()
		if _, err := in.request.Plan(f, all, named, in.options.cellRules()); err != nil {
			return err
		}
		in.describePanel()
	}
	fits := in.checkPanel(in.path, t, in.log)
	if in.index == 0 && !s.surveyed {
		s.surveyed = true
		fits, err = in.surveyStudy(ctx, fits)
	}
	if err != nil || !fits {
		return cmp.Or(err, columns.ErrStopped)
	}
	if s.mostOfEach > 0 {
		t.Limit(s.mostOfEach)
	}
	return in.openTable()
}

// describeFCS reads a file's keywords, and prepares its compensation. A matrix that cannot be used is a finding.
func (in *input) describeFCS(path string, s *source.Source, log *checks.Log) (*fcsfile.Table, error) {
	d, err := in.options.openDataSet(s)
	if err != nil {
		return nil, err
	}
	if d.Of > 1 && in.options.dataSet() == 0 {
		log.Note("data-sets", path, "it has %d data sets, and only the first was read; %s reads another", d.Of, message.Set("Options.DataSet", "N"))
	}
	if d.OffsetNote != "" {
		log.Note("fcs-offsets", path, "%s", d.OffsetNote)
	}
	if d.Events == 0 {
		log.Note("no-events", path, "it has no events")
	}
	t := fcsfile.New(d)
	t.Compensation, err = in.study.compensationOf(d)
	switch off := message.Set("Options.Compensate", string(nets.Uncompensated)); {
	case errors.Is(err, fcs.ErrCompensated):
		log.Note("compensated", path, "%v", err)
	case err != nil:
		text := message.New("%v; %s takes the values as they are, and %s compensates by a table", err, off, message.Set(off.Name, "FILE"))
		log.Add(path, message.Finding{Check: "spillover", Message: text, Options: []message.Option{off}})
	}
	return t, nil
}

func (s *study) compensationOf(d *fcs.DataSet) (_ *fcs.Compensation, err error) {
	matrix := (*fcs.Spillover)(s.spillover)
	if s.compensation == nets.OwnSpillover {
		matrix, err = d.Spillover()
	}
	if matrix == nil {
		return nil, err
	}
	return d.Compensation(*matrix)
}

// dataSet is the one that was chosen, here or in training, or 0.
func (o Options) dataSet() int {
	if o.DataSet == 0 && o.Model != nil && o.Model.Cytometry != nil {
		return o.Model.Cytometry.DataSet
	}
	return o.DataSet
}

// openDataSet takes a model's choice only where there is one to make, since a file that was written with its results has one data set.
func (o Options) openDataSet(s *source.Source) (*fcs.DataSet, error) {
	whole, err := s.Rest(0, math.MaxInt64)
	if err != nil {
		return nil, err
	}
	encoding, err := delimited.FindEncoding(o.Encoding)
	if err != nil {
		return nil, err
	}
	decode := func(text string) string {
		decoded, _ := encoding.NewDecoder().String(text) // a byte without a meaning becomes U+FFFD
		return decoded
	}
	number := max(1, o.dataSet())
	if number > 1 && o.DataSet == 0 && fcs.CountDataSets(whole) == 1 {
		number = 1
	}
	return fcs.Open(whole, number, decode)
}

// describePanel follows the first file's plan.
func (in *input) describePanel() {
	schema := &in.features.Schema
	schema.Cytometry = &nets.Cytometry{
		Markers: map[string]string{}, Mass: in.events.IsMass(), Compensation: in.study.compensation, Spillover: in.study.spillover, DataSet: in.options.DataSet,
	}
	for _, c := range in.events.Channels {
		if c.Marker == "" || !slices.Contains(schema.Columns, c.Name) {
			continue
		}
		if !utf8.ValidString(c.Marker) {
			in.note(columns.UndecodedFinding(fmt.Sprintf("the marker of channel %.40q", c.Name), c.Marker))
		}
		schema.Cytometry.Markers[c.Name] = table.Escape(c.Marker)
	}
}

// checkPanel reports whether a file has the features' channels, with their markers. Where the first file's markers chose the features, it may have no others.
func (in *input) checkPanel(path string, t *fcsfile.Table, log *checks.Log) (fits bool) {
	f := in.features
	if f.Schema.Cytometry == nil {
		return true
	}
	all, _ := t.Columns()
	panel := checks.Panel{Origin: f.Origin, Channels: f.Schema.Columns, Markers: f.Schema.Cytometry.Markers, File: all}
	if o := in.options; f.Model == nil && o.Columns == nil {
		panel.Whole, panel.Used = true, slices.Concat(o.Ignore, o.IDs, o.Targets, []string{o.Label, o.Group})
	}
	return !log.Run(path, panel)
}

// addEvents gives a batch its file's description, and its rows' places among the events of all files if they are a sample.
func (in *input) addEvents(b *batch.Batch, block table.Block, start int) {
	t := in.events
	b.Events = &batch.Events{DataSet: t.DataSet}
	if t.KeepsRecords {
		b.Events.Records = block.Records[start*t.EventBytes:][:b.Rows*t.EventBytes]
	}
	for row := 0; in.study.mostOfEach > 0 && row < b.Rows; row++ {
		b.EventNumbers = append(b.EventNumbers, in.study.eventsBefore[in.index]+block.Number(start+row)-1)
	}
}

// addCytometryDefaults has a new model take the asinh of each channel, in which populations are about equally wide, and scale no further.
// Scaling would make the noise of a marker that no cell has count as much as one that splits them.
func addCytometryDefaults(data *nets.Data) {
	const flowCofactor, massCofactor = 150, 5
	rule := transform.Rule{Transform: transform.Transform{Function: transform.Asinh, Cofactor: flowCofactor}}
	if data.Schema.Cytometry.Mass {
		rule.Transform.Cofactor = massCofactor
	}
	data.Transforms, data.Scale = slices.Concat([]transform.Rule{rule}, data.Transforms), nets.Scale{Method: nets.None}
}
