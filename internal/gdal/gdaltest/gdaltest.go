// Package gdaltest makes and reads the tests' rasters with GDAL's own programs.
package gdaltest

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

// Grid places a raster in UTM zone 33 north, with pixels of 10 m from (500000, 5000000).
const Grid = "map info = {UTM, 1, 1, 500000, 5000000, 10, 10, 33, North, WGS-84}\n"

// Run runs one of GDAL's programs, and returns what it prints. The test must begin with expect.Needs(t, "gdal_translate").
func Run(t *testing.T, line string) string {
	t.Helper()
	var complaints strings.Builder
	words := strings.Fields(line)
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Stderr = &complaints
	printed, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v: %s", line, err, &complaints)
	}
	return string(printed)
}

// Values gives a raster's samples, pixel after pixel.
func Values(width, height, bands int, at func(x, y, band int) float32) []float32 {
	values := make([]float32, width*height*bands)
	for i := range values {
		values[i] = at(i/bands%width, i/bands/width, i%bands)
	}
	return values
}

// Write saves values on the [Grid] in the current folder, through gdal_translate with some flags. They stay float32 without -ot.
func Write(t *testing.T, name string, width, height int, values []float32, flags string) {
	t.Helper()
	header := fmt.Sprintf("ENVI\nsamples = %d\nlines = %d\nbands = %d\ndata type = 4\ninterleave = bip\nbyte order = 0\n", width, height, len(values)/(width*height))
	expect.Must(0, os.WriteFile("raw.hdr", []byte(header+Grid), 0o600))
	expect.Must(0, os.WriteFile("raw.dat", expect.Must(binary.Append(nil, binary.LittleEndian, values)), 0o600))
	Run(t, "gdal_translate -q "+flags+" raw.dat "+name)
}

// Read gives a raster's samples, pixel after pixel.
func Read(t *testing.T, name string) []float32 {
	t.Helper()
	Run(t, "gdal_translate -q -of ENVI -ot Float32 -co INTERLEAVE=BIP "+name+" back.dat")
	file := expect.Must(os.ReadFile("back.dat"))
	values := make([]float32, len(file)/4)
	expect.Must(binary.Decode(file, binary.LittleEndian, values))
	return values
}

// Box is a GeoJSON feature on the [Grid] that covers the pixels from (left, top) up to (right, bottom).
func Box(properties string, left, top, right, bottom float64) string {
	w, n, e, s := 500000+10*left, 5000000-10*top, 500000+10*right, 5000000-10*bottom
	return fmt.Sprintf(`{"type":"Feature","properties":{%s},"geometry":{"type":"Polygon","coordinates":[[[%f,%f],[%f,%[3]f],[%[4]f,%[5]f],[%[2]f,%[5]f],[%[2]f,%[3]f]]]}}`,
		properties, w, n, e, s)
}

// WriteBoxes saves features through ogr2ogr with some flags.
func WriteBoxes(t *testing.T, name, flags string, boxes ...string) {
	t.Helper()
	text := `{"type":"FeatureCollection","crs":{"type":"name","properties":{"name":"EPSG:32633"}},"features":[` + strings.Join(boxes, ",") + "]}"
	expect.Must(0, os.WriteFile("boxes.json", []byte(text), 0o600))
	Run(t, "ogr2ogr "+flags+" "+name+" boxes.json")
}

// Zip packs files.
func Zip(t *testing.T, name string, files ...string) {
	t.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, file := range files {
		expect.Must(expect.Must(archive.Create(file)).Write(expect.Must(os.ReadFile(file))))
	}
	expect.Must(0, archive.Close())
	expect.Must(0, os.WriteFile(name, packed.Bytes(), 0o600))
}

// Name gives a raster's bands their descriptions, in its sidecar.
func Name(t *testing.T, file string, names ...string) {
	t.Helper()
	text := "<PAMDataset>"
	for i, name := range names {
		text += fmt.Sprintf(`<PAMRasterBand band="%d"><Description>%s</Description></PAMRasterBand>`, i+1, name)
	}
	expect.Must(0, os.WriteFile(file+".aux.xml", []byte(text+"</PAMDataset>"), 0o600))
}

// Point is a GeoJSON feature on the [Grid], at a column and a row.
func Point(properties string, x, y float64) string {
	return fmt.Sprintf(`{"type":"Feature","properties":{%s},"geometry":{"type":"Point","coordinates":[%f,%f]}}`, properties, 500000+10*x, 5000000-10*y)
}
