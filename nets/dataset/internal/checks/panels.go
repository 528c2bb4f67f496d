package checks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/fcs"
	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/message"
)

// Panel is the evidence of an FCS file's channels, beside the features of a model or of the first file.
type Panel struct {
	// Origin is what a message calls that. Channels are its features, and Markers has theirs.
	Origin   string
	Channels []string
	Markers  map[string]string
	File     []table.Column
	// Whole says that the features are all the stained channels, but for those that have the other uses in Used.
	Whole bool
	Used  []string
}

// names looks the file's channels up by their own names, and not by their markers.
func (p Panel) names() columns.Names {
	var names []string
	for _, c := range p.File {
		names = append(names, table.Escape(c.Name))
	}
	return columns.NewNames(names)
}

// describeChannel puts any marker after a channel's name.
func describeChannel(name, marker string) string {
	if marker == "" {
		return fmt.Sprintf("%.40q", name)
	}
	return fmt.Sprintf("%.40q (%.40s)", name, marker)
}

// firstFew joins the start of a list.
func firstFew(items []string) string {
	const most = 4
	if len(items) > most {
		return fmt.Sprintf("%s, and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

func findLackingChannels(p Panel) *Finding {
	var lacking []string
	names := p.names()
	for _, channel := range p.Channels {
		if names.Matches(channel) == nil {
			lacking = append(lacking, describeChannel(channel, p.Markers[channel]))
		}
	}
	if lacking == nil {
		return nil
	}
	return &Finding{Message: message.New("it has another panel than %s: it lacks %s; leave the file out, or train on the channels that all have with %s",
		p.Origin, firstFew(lacking), message.Name("Options.Columns"))}
}

func findOtherMarkers(p Panel) *Finding {
	var differences []string
	names, others := p.names(), map[int]bool{}
	for i, c := range p.File {
		others[i] = p.Whole && !c.Auxiliary && c.Aliases != nil
	}
	for _, channel := range p.Channels {
		found := names.Matches(channel)
		if found == nil {
			return nil // which findLackingChannels tells
		}
		own, wanted := p.File[found[0]].Marker(), p.Markers[channel]
		others[found[0]] = false
		if fcs.Key(fcs.Antigen(channel, own)) != fcs.Key(fcs.Antigen(channel, wanted)) {
			differences = append(differences, fmt.Sprintf("%.40q has %s in place of %s", channel, describeMarker(own), describeMarker(wanted)))
		}
	}
	for i, c := range p.File {
		isNamed := func(name string) bool { return c.IsCalled(name) || name == fmt.Sprint(i+1) }
		if others[i] && !slices.ContainsFunc(p.Used, isNamed) {
			differences = append(differences, "it also has "+describeChannel(c.Name, c.Marker()))
		}
	}
	if differences == nil {
		return nil
	}
	return &Finding{Message: message.New("it has another panel than %s: %s; leave the file out, or train on the channels that agree with %s",
		p.Origin, firstFew(differences), message.Name("Options.Columns"))}
}

func describeMarker(marker string) string {
	if marker == "" {
		return "no marker"
	}
	return fmt.Sprintf("%.40q", marker)
}
