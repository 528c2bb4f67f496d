package models

import (
	"fmt"
	"strings"

	"github.com/vkann/vkann/internal/base/plural"
	"github.com/vkann/vkann/nets"
)

// This file says how a model reads the events of FCS files.

// describeChannels gives each feature's marker with its channel.
func describeChannels(schema nets.Schema) (channels []string) {
	for _, channel := range schema.Columns {
		if marker := schema.Cytometry.Markers[channel]; marker != "" {
			channel = fmt.Sprintf("%s (%s)", marker, channel)
		}
		channels = append(channels, channel)
	}
	return channels
}

func describeCompensation(c *nets.Cytometry) string {
	switch {
	case c.Compensation == nets.OwnSpillover:
		return "each file by its own spillover matrix"
	case c.Compensation == nets.GivenSpillover:
		return "every file by the given matrix of " + plural.Count(len(c.Spillover.Channels), "channel", "channels")
	case c.Compensation == nets.Uncompensated:
		return "none, as asked"
	case c.Mass:
		return "none, for mass cytometry"
	}
	return "none, since no training file had spillover to undo"
}

// cytometryFacts is nil for a model of other data.
func cytometryFacts(schema nets.Schema) (facts []Fact) {
	c := schema.Cytometry
	if c == nil {
		return nil
	}
	if c.DataSet > 0 {
		facts = append(facts, Fact{"data set", []string{fmt.Sprint(c.DataSet)}})
	}
	return append(facts, Fact{"compensation", []string{describeCompensation(c)}})
}

// cytometryNotes tells what a model of FCS files has made of them, since most of that was chosen for its user.
func cytometryNotes(m nets.Predictor) (notes Notes) {
	schema := m.Schema()
	if schema.Cytometry == nil {
		return nil
	}
	transforms, scale := strings.Join(describeTransforms(schema), ", "), "no further scaling"
	if transforms == "" {
		transforms = "none"
	}
	if s := m.Scaling().Scale; s.Method != nets.None {
		scale = "then " + scaleName(s) + " scaling"
	}
	notes.say("%s: %s", plural.Count(len(schema.Columns), "channel", "channels"), strings.Join(describeChannels(schema), ", "))
	notes.say("compensation: %s", describeCompensation(schema.Cytometry))
	notes.say("transform: %s; %s", transforms, scale)
	return notes
}
