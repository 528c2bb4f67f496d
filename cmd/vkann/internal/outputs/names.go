package outputs

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/vkann/vkann/cmd/vkann/internal/usage"
)

// formatExtensions each promise other programs a format. Any other name may hold anything.
var formatExtensions = strings.Fields(`
	.xlsx .xls .xlsm .xlsb .ods .numbers .doc .docx .odt .pdf .html .htm .xml .json .jsonl .ndjson .yaml .yml .toml
	.gz .tgz .bz2 .xz .zst .lz4 .zip .7z .rar .tar
	.parquet .pq .feather .arrow .orc .avro .sqlite .sqlite3 .npy .npz .mat .h5 .hdf .hdf5 .nc .rds .rda .rdata .sav .dta .arff .fits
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
