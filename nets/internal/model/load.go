package model

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/vkann/vkann/nets"
)

// decoders has an entry for each kind whose package the program imports. It is fixed before main starts.
var decoders = map[string]func(*File) (nets.Predictor, error){}

// Register makes some kinds known to [Load], and returns what reads only those.
func Register[M nets.Predictor](decode func(*File) (M, error), kinds ...string) (load func(io.Reader) (M, error)) {
	for _, kind := range kinds {
		decoders[kind] = func(f *File) (nets.Predictor, error) {
			m, err := decode(f)
			if err != nil {
				return nil, err
			}
			return m, nil
		}
	}
	return func(r io.Reader) (none M, _ error) {
		f, err := Read(r)
		if err != nil {
			return none, err
		}
		if !slices.Contains(kinds, f.Kind) {
			return none, fmt.Errorf("the model's kind is %.40q, not %s", f.Kind, strings.Join(kinds, " or "))
		}
		return decode(f)
	}
}

// Load reads a model of any registered kind.
func Load(r io.Reader) (nets.Predictor, error) {
	f, err := Read(r)
	if err != nil {
		return nil, err
	}
	return f.decode()
}

func (f *File) decode() (nets.Predictor, error) {
	if decoders[f.Kind] == nil {
		return nil, fmt.Errorf("%w: its kind is %.40q", nets.ErrNewer, f.Kind)
	}
	return decoders[f.Kind](f)
}

// Amended returns a copy of a model of any kind, with a change to its schema that training has no part in.
func Amended(m nets.Predictor, change func(*nets.Schema)) (nets.Predictor, error) {
	var saved bytes.Buffer
	if err := m.Save(&saved); err != nil {
		return nil, err
	}
	f, err := Read(&saved)
	if err != nil {
		return nil, err
	}
	change(&f.Schema)
	if err := f.check(); err != nil {
		return nil, err
	}
	return f.decode()
}
