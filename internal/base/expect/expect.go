// Package expect holds the assertions that tests share.
package expect

import (
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"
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

// Is fails the test unless the error matches the one wanted.
func Is(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
	}
}

// Must returns value, and panics on an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Devices names the devices to test: with -tags vulkan, Vulkan too, and it must be there.
var Devices = []string{"ref", "cpu"}
