package fcs

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Kind says what a channel measures. Before FCS 3.2 only its name tells.
type Kind int

// The kinds.
const (
	Fluorescence Kind = iota
	Mass
	Time
	Scatter
	// Pulse is the length or the shape of an event's signal.
	Pulse
	// Derived is what a program added, such as an index, a cluster or a place in an embedding.
	Derived
)

var (
	timeName    = regexp.MustCompile(`(?i)^(time($|[^a-z]|stamp|[lm]s[wb])|hdr-t$|t[lm]sw$)`)
	scatterName = regexp.MustCompile(`(?i)(^|[^a-z])([vbry]?[fsb]sc|[fs]als|(forward|side|fwd)[ _-]?scatter|light ?loss)([^a-z]|$)|^(fs|ss)($|[^a-z]|lin|log|int|peak|tof)|^(fsc|ssc)[ahw]$`)
	pulseName   = regexp.MustCompile(`(?i)^((event|cell)[ ._-]?length|center|offset|residual|amplitude)$|(^|[ ._-])(width|tof)$|[._-]w$`)
	derivedName = regexp.MustCompile(`(?i)^((event|cell|file|sample|original|batch)[ ._-]?(#|id|no|num|number|index|count)|event|file|file_scattered|index|` +
		`bead_?dist|bc_separation_dist|mahalanobis_dist|(opt[ ._-]?|t[ ._-]?|fit|bh[ ._-]?)?sne([^a-z].*|x|y)?|umap.*|flowsom.*|phenograph.*|(meta)?cluster.*)$`)
	massName = regexp.MustCompile(`\d\)?D[id]$`) // such as Nd142Di and (Nd142)Dd
	// An isotope starts the marker of a mass channel, as in 142Nd_CD19, and is all of it in a channel without an antibody.
	isotope = regexp.MustCompile(`^(\d{2,3}([A-Z][a-z]?|BCKG)|(BCKG|[A-Z][a-z]?)\d{2,3})($|[ _-]+)`)
	digits  = regexp.MustCompile(`\d+`)
)

// declaredKinds has the values of $PnTYPE in FCS 3.2 that settle a kind. A fluorescence channel may still be a pulse's width.
var declaredKinds = map[string]Kind{
	"time": Time, "forwardscatter": Scatter, "sidescatter": Scatter, "electronicvolume": Scatter, "mass": Mass,
	"index": Derived, "classification": Derived,
}

func kindOf(name, label, declared string) Kind {
	kind, settled := declaredKinds[Key(declared)]
	switch {
	case settled:
		return kind
	case massName.MatchString(name):
		return Mass
	case timeName.MatchString(name), strings.EqualFold(label, "time"), strings.HasPrefix(label, "Time ("):
		return Time
	case scatterName.MatchString(name), scatterName.MatchString(label):
		return Scatter
	case pulseName.MatchString(name):
		return Pulse
	case derivedName.MatchString(name):
		return Derived
	}
	return Fluorescence
}

// isMarker is false of a label that says no more than the channel's name, as instruments fill one in.
func isMarker(label, name string) bool {
	key := Key(label)
	return key != "" && key != "na" && key != Key(name) && Antigen(name, label) != ""
}

// namesMassOf tells an isotope, such as Nd142 in the channel Nd142Di, from a marker that is spelled like one, such as Ki67.
func namesMassOf(label, name string) bool {
	mass := digits.FindString(isotope.FindString(label))
	return mass != "" && slices.Contains(digits.FindAllString(name, -1), mass)
}

// Antigen is a channel's marker without the isotope that may start it.
func Antigen(name, marker string) string {
	if massName.MatchString(name) && namesMassOf(marker, name) {
		return isotope.ReplaceAllString(marker, "")
	}
	return marker
}

// Key spells a name or a marker in one way for any letter case and punctuation, so that HLA-DR, HLA_DR and hladr are one.
func Key(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// IsMass reports whether the events are a mass cytometer's.
func (d *DataSet) IsMass() bool {
	instrument := strings.ToLower(d.Keywords.Get("$CYT"))
	return strings.Contains(instrument, "cytof") || strings.Contains(instrument, "helios") ||
		slices.ContainsFunc(d.Channels, func(c Channel) bool { return c.Kind == Mass })
}

// compensatedPrefixes are what FlowJo puts before the name of a channel that it exports compensated.
var compensatedPrefixes = []string{"Comp-", "FJComp-"}

// compensatedKeys has the key of each channel that the data set holds a compensated copy of.
func (d *DataSet) compensatedKeys() map[string]bool {
	keys := map[string]bool{}
	for _, c := range d.Channels {
		for _, prefix := range compensatedPrefixes {
			if raw, isCopy := strings.CutPrefix(c.Name, prefix); isCopy {
				keys[Key(raw)] = true
			}
		}
	}
	return keys
}

// Stains lists the fluorescence and mass channels that have a marker, or all of them if none has. Of a channel that is
// there both raw and compensated, it takes the latter.
func (d *DataSet) Stains() []int {
	var all, marked []int
	copied := d.compensatedKeys()
	for i, c := range d.Channels {
		if c.Kind != Fluorescence && c.Kind != Mass || copied[Key(c.Name)] {
			continue
		}
		all = append(all, i)
		if c.Marker != "" {
			marked = append(marked, i)
		}
	}
	if marked == nil {
		return all
	}
	return marked
}
