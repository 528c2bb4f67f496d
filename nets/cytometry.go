package nets

import "slices"

// Cytometry describes the FCS files that a model was trained on. The schema's Columns are then channels, by their $PnN.
type Cytometry struct {
	// Markers has the $PnS of each feature that has one, by its channel.
	Markers map[string]string `json:"markers,omitempty"`
	// Mass says that the files are a mass cytometer's.
	Mass bool `json:"mass,omitempty"`
	// Compensation says how the files were compensated, and so how later ones are. Spillover is the matrix, if one was given.
	Compensation Compensation `json:"compensation"`
	Spillover    *Spillover   `json:"spillover,omitempty"`
	// DataSet is the one to read of a file that has several, from 1. It is 0 if none was chosen.
	DataSet int `json:"data_set,omitempty"`
}

// Compensation is a way to undo the spillover between fluorescence channels.
type Compensation string

// The ways.
const (
	OwnSpillover   Compensation = "own"   // each file by its own matrix
	NoneFound      Compensation = "none"  // the same, but no training file had one that changes anything
	GivenSpillover Compensation = "given" // every file by one matrix
	Uncompensated  Compensation = "no"
)

// Spillover is a square matrix, row after row. Row i has the share of the dye of Channels[i] that each of the channels sees.
type Spillover struct {
	Channels []string  `json:"channels"`
	Values   []float64 `json:"values"`
}

// titles gives what results call each of the Columns: its marker, if it is a channel with one, and otherwise its name.
// A marker that would be ambiguous is followed by its channel.
func (s Schema) titles() []string {
	titles, uses := slices.Clone(s.Columns), map[string]int{}
	if s.Cytometry == nil {
		return titles
	}
	for _, channel := range s.Columns {
		uses[channel]++
		uses[s.Cytometry.Markers[channel]]++
	}
	for j, channel := range s.Columns {
		if marker := s.Cytometry.Markers[channel]; marker != "" && uses[marker] > 1 {
			titles[j] = marker + " (" + channel + ")"
		} else if marker != "" {
			titles[j] = marker
		}
	}
	return titles
}
