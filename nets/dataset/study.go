package dataset

import (
	"context"
	"slices"
	"sort"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/plural"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/checks"
	"github.com/vkann/vkann/nets/dataset/internal/fcsfile"
	"github.com/vkann/vkann/nets/dataset/internal/source"
	"github.com/vkann/vkann/nets/message"
)

// This file reads the keywords of all the FCS files before the events of any, and decides how many events to take of each.

// The most events and values that are loaded from FCS files, unless Options.Sample says otherwise.
const sampleEvents, sampleEventValues = 1_000_000, 32_000_000

// mostStoppedFiles bounds those that a refusal names. If the first file is the odd one, all the others differ from it.
const mostStoppedFiles = 10

// surveyStudy takes whether the first file fits the panel, and reports whether all do and can be read.
func (in *input) surveyStudy(ctx context.Context, fits bool) (bool, error) {
	var uncompensated []string
	events, stopped := []int{in.events.Events}, 0
	compensated := in.events.Compensation != nil
	if !compensated {
		uncompensated = []string{in.path}
	}
	for _, later := range in.later {
		if err := ctx.Err(); err != nil {
			return false, err
		}
		found := in.log.Empty()
		t := in.surveyFile(later.path, found)
		if found.Stopped() {
			fits, stopped = false, stopped+1
		}
		if !found.Stopped() || stopped <= mostStoppedFiles {
			in.log.Merge(found.Findings)
		}
		if t == nil {
			continue
		}
		events, compensated = append(events, t.Events), compensated || t.Compensation != nil
		if t.Compensation == nil {
			uncompensated = append(uncompensated, later.path)
		}
	}
	if stopped > mostStoppedFiles {
		in.log.Note("more-files", "", "%d more of the %d files are stopped too", stopped-mostStoppedFiles, 1+len(in.later))
	}
	if !fits || in.log.Stopped() {
		return false, nil
	}
	in.noteCompensation(compensated, uncompensated)
	if len(events) == 1+len(in.later) {
		in.planSample(events)
	}
	return true, nil
}

// surveyFile is nil for a file that is damaged, for a pipe, and for another format.
func (in *input) surveyFile(path string, log *checks.Log) *fcsfile.Table {
	if !source.CanReread(path) {
		return nil
	}
	var t *fcsfile.Table
	s, err := source.Open(path, nil)
	if err == nil {
		defer s.Close()
	}
	if err == nil && s.Format == source.FCS {
		t, err = in.describeFCS(path, s, log)
	}
	if err != nil {
		log.Note("unreadable-file", "", "%v", filename.Wrap(path, err))
	} else if t != nil {
		in.checkPanel(path, t, log)
	}
	return t
}

// noteCompensation says which files have no matrix where others, or those of training, have one.
func (in *input) noteCompensation(compensated bool, without []string) {
	described := in.features.Schema.Cytometry
	switch {
	case described == nil || in.study.compensation != nets.OwnSpillover:
	case in.features.Model == nil && !compensated:
		described.Compensation = nets.NoneFound
	case without != nil && (compensated || described.Compensation == nets.OwnSpillover):
		more := ""
		if len(without) > 1 {
			more = ", like " + plural.Count(len(without)-1, "more file", "more files") + ","
		}
		in.log.Note("no-spillover", without[0], "it%s has no spillover to undo, though others had, so it is taken as compensated already; if it is not, give %s",
			more, message.Set("Options.Compensate", "FILE"))
	}
}

// planSample takes each file's number of events. Every file gives the same number, or all that it has, so that no large sample outweighs the others.
func (in *input) planSample(events []int) {
	o, most := in.options, in.options.Sample
	unlabelled := o.Label == "" && o.Targets == nil && !o.ModelLabel
	if most == 0 && unlabelled && !o.Kept && (o.Model == nil || o.Learns) {
		most = min(sampleEvents, sampleEventValues/in.features.Count)
	}
	taken := func(ofEach int) (total int64) {
		for _, count := range events {
			total += int64(min(count, ofEach))
		}
		return total
	}
	s, largest, before := in.study, slices.Max(events), 0
	s.rows = taken(largest)
	if !in.loading || !o.targetsAreColumns() || most <= 0 || s.rows <= int64(most) {
		return
	}
	s.mostOfEach = max(1, sort.Search(largest, func(ofEach int) bool { return taken(ofEach+1) > int64(most) }))
	for _, count := range events {
		s.eventsBefore, before = append(s.eventsBefore, before), before+count
	}
	s.rows = taken(s.mostOfEach)
	text := message.New("took %d of %d events at random, up to %d of each file; %s takes every one", s.rows, taken(largest), s.mostOfEach, sampleAll)
	in.log.Add("", message.Finding{Check: "event-sample", Message: text, Options: []message.Option{sampleAll}})
}
