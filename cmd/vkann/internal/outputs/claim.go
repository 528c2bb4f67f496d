package outputs

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/internal/base/atomicfile"
	"github.com/vkann/vkann/internal/base/filename"
)

// claim is what the checks before the work found out about an output.
type claim struct {
	format Format
	// mustMatch means that the file that is there may be replaced only by the same data.
	mustMatch bool
}

// Protect marks files as inputs, under any of their names. The path "-" is standard input.
func (s *Set) Protect(paths ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.inputs == nil {
		s.inputs = map[int64][]fs.FileInfo{}
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		if path == filename.Stdin {
			info, err = os.Stdin.Stat()
		}
		if err == nil && info.Mode().IsRegular() {
			s.inputs[info.Size()] = append(s.inputs[info.Size()], info)
		}
	}
}

// Check reports whether path can be written in a format, and harms nothing. Call [Set.Protect] first.
func (s *Set) Check(path string, format Format) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err := s.check(path, format)
	return err
}

// Claim is [Set.Check] for an output that will be written.
func (s *Set) Claim(path string, format Format) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	checked, err := s.check(path, format)
	if err != nil {
		return err
	}
	target := atomicfile.Target(path)
	if _, taken := s.claims[target]; taken && !atomicfile.IsStream(path) {
		return fmt.Errorf("%s is named for two outputs", path)
	}
	if s.claims == nil {
		s.claims = map[string]claim{}
	}
	s.claims[target] = checked
	return nil
}

func (s *Set) claimOf(path string) claim {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.claims[atomicfile.Target(path)]
}

func (s *Set) check(path string, format Format) (c claim, err error) {
	c.format = format
	old, statErr := os.Stat(path)
	if statErr == nil && s.isInput(old) {
		return c, fmt.Errorf("%s is an input, and an output never replaces one, even with --force: choose another name", path)
	}
	if atomicfile.IsStream(path) { // opening it twice could disturb it
		if format.seeks {
			return c, fmt.Errorf("%s: %s needs a file, not a pipe or a device", path, format.what)
		}
		return c, nil
	}
	if err := format.checkName(path); err != nil {
		return c, err
	}
	if statErr == nil && old.Mode().IsRegular() && !s.Force {
		if c.mustMatch, err = checkOld(path, old, format); err != nil {
			return c, err
		}
	}
	if !s.Force {
		if err := format.checkTableName(path); err != nil {
			return c, err
		}
	}
	return c, s.checkWritable(path, statErr == nil && old.Mode().IsRegular() || os.IsNotExist(statErr))
}

func (s *Set) isInput(info fs.FileInfo) bool {
	for _, input := range s.inputs[info.Size()] {
		if os.SameFile(info, input) {
			return true
		}
	}
	return false
}

// checkOld refuses a file that cannot be an earlier result, or that its owner has protected.
func checkOld(path string, info fs.FileInfo, format Format) (mustMatch bool, _ error) {
	old, err := os.OpenFile(path, os.O_RDWR, 0)
	if err == nil {
		defer old.Close()
	}
	switch {
	case os.IsPermission(err), info.Mode().Perm()&0o222 == 0:
		return false, fmt.Errorf("%s is read-only: choose another name, or give --force to replace it", path)
	case err != nil:
		return false, fmt.Errorf("cannot write %w", filename.Wrap(path, err))
	case info.Size() == 0: // as mktemp leaves it
		return false, nil
	}
	origin := format.recognize(io.NewSectionReader(old, 0, info.Size()))
	if origin == foreign {
		return false, errForeign(path)
	}
	return origin == uncertain, nil
}

func errForeign(path string) error {
	return fmt.Errorf("%s exists and is not an earlier result of this command: choose another name, or give --force to replace it", path)
}

// checkWritable starts the file and drops it. Once is enough for the ordinary names in a folder.
func (s *Set) checkWritable(path string, ordinary bool) error {
	folder := filepath.Dir(atomicfile.Target(path))
	if ordinary && s.writable[folder] {
		return nil
	}
	probe, err := atomicfile.Create(path)
	if err != nil {
		return err
	}
	probe.Discard()
	if s.writable == nil {
		s.writable = map[string]bool{}
	}
	s.writable[folder] = true
	return nil
}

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
