package nets

import (
	"fmt"
	"slices"
)

// Band is what a raster said of one of its bands, so that a later raster's can be matched to it and converted.
type Band struct {
	// Name is its description, or empty. NamedByFile means that it had none, and has the part of its file's name that tells it from the rest of a stack.
	Name        string `json:"name,omitempty"`
	NamedByFile bool   `json:"named_by_file,omitempty"`
	// A sample stands for Scale × sample + Offset. They are 1 and 0 unless the file declared them.
	Scale  float64 `json:"scale"`
	Offset float64 `json:"offset"`
	// Whole means that its samples were integers.
	Whole bool `json:"whole,omitempty"`
}

// BandNames calls each of the Bands by its own name or, if it has none or shares it, "band 4" and so on.
func (s Schema) BandNames() []string {
	names, uses := make([]string, len(s.Bands)), map[string]int{}
	for _, band := range s.BandDetails {
		uses[band.Name]++
	}
	for i, number := range s.Bands {
		names[i] = entry(s.BandDetails, i).Name
		if names[i] == "" || uses[names[i]] > 1 {
			names[i] = fmt.Sprint("band ", number)
		}
	}
	return names
}

// HasBandNames reports whether any band has a name of its own.
func (s Schema) HasBandNames() bool {
	return slices.ContainsFunc(s.BandDetails, func(b Band) bool { return b.Name != "" })
}

// LegendEntry says how a map shows one class.
type LegendEntry struct {
	// Label is the class, or the number of a cluster, a category or a unit.
	Label string `json:"label"`
	// Code is its value in a GeoTIFF, and Color is #rrggbb. Either may be left out, as nil or empty.
	Code  *int   `json:"code,omitempty"`
	Color string `json:"color,omitempty"`
}
