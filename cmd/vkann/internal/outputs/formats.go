package outputs

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vkann/vkann/cmd/vkann/internal/usage"
)

// Format is what an output holds.
type Format struct {
	what      string // for messages
	extension string
	seeks     bool // so it cannot go to a pipe
	// rewrittenBytes is the length of a header that is written again at the end.
	rewrittenBytes int64
	// couldEqual is false for a file that no output of this format can equal, which can then be refused before the work.
	// It never lets a file be replaced. It is nil if only the output itself can tell.
	couldEqual func(path string) bool
	// content, if set, gives the part of a file that counts when two are compared.
	content func(file []byte) ([]byte, error)
	// derived marks a file that another program makes from the output, and can make again.
	derived bool
}

const modelName = "a vkann model"

// The formats that need no settings.
var (
	// Model is a model of any kind, or a checkpoint. Those have rules of their own, and no other file equals one.
	Model     = Format{what: modelName, extension: ".bin", couldEqual: never}
	CSV       = Format{what: "CSV", extension: ".csv"}
	Parquet   = Format{what: "Parquet", extension: ".parquet", couldEqual: startsWith("PAR1")}
	FCS       = Format{what: "FCS", extension: ".fcs", couldEqual: startsWith("FCS3.1")}
	ONNX      = Format{what: "ONNX", extension: ".onnx"}
	PNG       = Format{what: "PNG", extension: ".png", couldEqual: startsWith("\x89PNG")}
	SVG       = Format{what: "SVG", extension: ".svg", couldEqual: startsWith("<?xml")}
	HTML      = Format{what: "an HTML page", extension: ".html", couldEqual: startsWith("<!DOCTYPE html>")}
	RawVideo  = Format{what: "raw RGB", extension: ".rgb"}
	RawFloats = Format{what: "raw float32", extension: ".f32"}
	// Array is a .npy file whose shape is known from the start. That of a GrowingArray is known only at the end.
	Array        = Format{what: "an array", extension: ".npy", couldEqual: startsWith("\x93NUMPY")}
	GrowingArray = Format{what: Array.what, extension: ".npy", couldEqual: Array.couldEqual, seeks: true, rewrittenBytes: ArrayHeaderBytes}
)

// ArrayHeaderBytes is the length of a [GrowingArray]'s header.
const ArrayHeaderBytes = 128

func (f Format) isModel() bool { return f.what == modelName }

func never(string) bool { return false }

func startsWith(signature string) func(path string) bool {
	return func(path string) bool {
		file, err := os.Open(path)
		if err != nil {
			return false
		}
		defer file.Close()
		start := make([]byte, len(signature))
		_, err = io.ReadFull(file, start)
		return err == nil && bytes.Equal(start, []byte(signature))
	}
}

// formatExtensions each promise other programs a format. Any other name may hold anything.
var formatExtensions = strings.Fields(`
	.xlsx .xls .xlsm .xlsb .ods .numbers .doc .docx .odt .pdf .html .htm .xml .json .jsonl .ndjson .yaml .yml .toml
	.gz .tgz .bz2 .xz .zst .lz4 .zip .7z .rar .tar
	.parquet .pq .feather .arrow .orc .avro .sqlite .sqlite3 .npy .npz .mat .h5 .hdf .hdf5 .nc .rds .rda .rdata .sav .dta .arff .fits .fcs .lmd
	.onnx .pt .pth .pkl .pickle .joblib .safetensors .gguf .pb .tflite .keras .mlmodel .pmml
	.png .jpg .jpeg .jfif .gif .bmp .tif .tiff .webp .heic .avif .jp2 .ppm .pgm .svg .eps .mp4 .avi .mov .mkv .webm .wav
	.geojson .gpkg .shp .dbf .kml .kmz .vrt`)

// Extension is a path's, in lower case.
func Extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

func (f Format) checkName(path string) error {
	extension := Extension(path)
	if extension == ".htm" && f.extension == ".html" {
		return nil
	}
	if extension != f.extension && slices.Contains(formatExtensions, extension) {
		return usage.Errorf("%s: this output is %s, and is never written as %s, even with --force: end its name in %s", path, f.what, extension, f.extension)
	}
	return nil
}

// checkTableName is the part of checkName that --force lifts, since a refusal to replace a table offers --force.
func (f Format) checkTableName(path string) error {
	if extension := Extension(path); extension != f.extension && (extension == ".csv" || extension == ".tsv") {
		return usage.Errorf("%s: this output is %s, not %s: end its name in %s, or give --force", path, f.what, extension, f.extension)
	}
	return nil
}
