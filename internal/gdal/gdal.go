// Package gdal reads rasters and polygons, and writes GeoTIFF, through the system's GDAL (3.2 or later).
// The library is loaded by the first call that needs it. Our calls never reach the network, and change nothing for a
// program that uses the same GDAL itself, unless [OwnProcess] says that there is none.
package gdal

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"runtime"
	"strings"
	"sync"

	"github.com/vkann/vkann/internal/dl"
)

// ErrMissing means that GDAL could not be loaded.
var ErrMissing = errors.New("GDAL was not found")

// leftOut is an [ErrMissing] that installing GDAL does not cure.
type leftOut struct{}

func (leftOut) Error() string { return "GDAL was " + dl.ErrLeftOut.Error() }
func (leftOut) Unwrap() error { return ErrMissing }

// Load makes GDAL ready, or says what to install. $VKANN_GDAL names the library's file.
var Load = sync.OnceValue(func() error {
	if !dl.Available {
		return leftOut{}
	}
	names, installHint := libraryNames()
	hint := installHint + ", or name its library in $VKANN_GDAL"
	if named := os.Getenv("VKANN_GDAL"); named != "" {
		names, hint = []string{named}, fmt.Sprintf("$VKANN_GDAL names %s, which does not load; correct it, or unset it and %s", named, installHint)
	}
	var refusal error // the loader's, for the first library that is there
	for _, name := range names {
		library, err := dl.Open(name)
		if err != nil {
			if len(names) == 1 || !isAbsent(name, err) {
				refusal = cmp.Or(refusal, err)
			}
			continue
		}
		if err := bind(library); err != nil {
			return fmt.Errorf("%w in version 3.2 or later: %s %w; %s", ErrMissing, name, err, hint)
		}
		return reading.do(configure)
	}
	if refusal != nil {
		return fmt.Errorf("%w in working order: the loader says %q; %s", ErrMissing, refusal.Error(), hint)
	}
	return fmt.Errorf("%w: %s", ErrMissing, hint)
})

// Version is the release of the GDAL that loads, such as 3.6.2.
func Version() (string, error) {
	if err := Load(); err != nil {
		return "", err
	}
	return c.GDALVersionInfo("RELEASE_NAME"), nil
}

func bind(library dl.Library) error {
	table := reflect.ValueOf(&c).Elem()
	for i := range table.NumField() {
		name := table.Type().Field(i).Name
		address, err := library.Symbol(name)
		if err != nil {
			return fmt.Errorf("lacks %s", name)
		}
		dl.Bind(table.Field(i).Addr().Interface(), address)
	}
	return nil
}

func configure() error {
	c.GDALAllRegister()
	rasterDrivers = allowedRasterDrivers()
	if ownsProcess.Load() {
		return configureProcess()
	}
	return nil
}

// thread runs calls one after another on one OS thread. GDAL keeps its errors and its PROJ database by thread, and
// malloc keeps freed blocks by thread, so calls that wandered would multiply the memory.
type thread struct {
	start sync.Once
	calls chan func()
}

// Writing has its own thread, so that it overlaps reading.
var reading, writing thread

func (t *thread) do(call func() error) error {
	t.start.Do(func() {
		t.calls = make(chan func())
		go func() {
			runtime.LockOSThread()
			guardThread()
			for call := range t.calls {
				call()
			}
		}()
	})
	done := make(chan error)
	t.calls <- func() {
		c.CPLErrorReset()
		done <- call()
	}
	return <-done
}

// lastError follows a call that failed.
func lastError() error {
	return errors.New(cmp.Or(strings.Join(strings.Fields(strings.ToValidUTF8(c.CPLGetLastErrorMsg(), "?")), " "), "GDAL gives no reason"))
}

// damage matches what the fax and JPEG decoders only warn of, though the pixels are wrong.
var damage = regexp.MustCompile(`(?i)premature|corrupt|line length mismatch|bad code word`)

// check follows calls that move pixels. Some drivers report a failure and still return success.
func check(status int32) error {
	if kind := c.CPLGetLastErrorType(); status >= failure || kind >= failure || kind == warning && damage.MatchString(c.CPLGetLastErrorMsg()) {
		return lastError()
	}
	return nil
}

// newList makes a list of C strings, for CSLDestroy to free.
func newList(items ...string) (list handle) {
	for _, item := range items {
		list = c.CSLAddString(list, item)
	}
	return list
}

func listItems(list handle) (items []string) {
	for i := range c.CSLCount(list) {
		items = append(items, c.CSLGetField(list, i))
	}
	return items
}
