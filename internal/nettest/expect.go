package nettest

import (
	"bytes"
	"io"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/vkann/vkann/nets"
)

// Equal fails the test unless the two are deeply equal.
func Equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// Within fails the test unless each value is at most tolerance from the one wanted.
func Within[T float32 | float64](t *testing.T, tolerance float64, got []T, want ...T) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d values, want %d", len(got), len(want))
	}
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance) {
			t.Fatalf("value %d is %v, want %v", i, got[i], want[i])
		}
	}
}

// Refused fails the test unless there is an error that says so.
func Refused(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

// Saved returns a model's file.
func Saved(m interface{ Save(io.Writer) error }) []byte {
	var file bytes.Buffer
	Must(0, m.Save(&file))
	return file.Bytes()
}

// Table is rows that are not to be scaled.
func Table(cols int, values ...float32) nets.Data {
	return nets.Data{Matrix: nets.Matrix{Rows: len(values) / cols, Cols: cols, Values: values}, Scale: nets.Scale{Method: nets.None}}
}

// Labelled gives each row one letter as its label. A space is none.
func Labelled(letters string, data nets.Data) nets.Data {
	for _, letter := range letters {
		data.Labels = append(data.Labels, strings.TrimSpace(string(letter)))
	}
	return data
}

// Trained drops a training's report, and panics on its error.
func Trained[M, R any](m M, _ R, err error) M { return Must(m, err) }

// Failed keeps only a training's error.
func Failed[M, R any](_ M, _ R, err error) error { return err }
