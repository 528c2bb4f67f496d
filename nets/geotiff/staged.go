package geotiff

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/vkann/vkann/internal/base/atomicfile"
	"github.com/vkann/vkann/internal/gdal"
)

// stagedFile is where GDAL writes a raster until it is known to be whole.
type stagedFile struct {
	path, target string
	file         *atomicfile.File // nil if the target is written in place
}

// stage leaves an empty file to be written in place: it has nothing to lose, and is usually the caller's own temporary file.
func stage(target string) (stagedFile, error) {
	if info, err := os.Stat(target); err == nil && info.Size() == 0 && !info.IsDir() {
		return stagedFile{path: target, target: target}, nil
	}
	file, err := atomicfile.Create(target)
	if err != nil {
		return stagedFile{}, err
	}
	return stagedFile{path: file.Temporary(), target: target, file: file}, nil
}

// wrap names the target in one of GDAL's errors, in place of the temporary file.
func (s stagedFile) wrap(err error) error {
	if err == nil || !strings.Contains(err.Error(), s.path) {
		return err
	}
	return errors.New(strings.ReplaceAll(err.Error(), s.path, s.target))
}

// commit also removes the old raster's side files, which a GIS would otherwise show with the new one.
func (s stagedFile) commit() error {
	stale := []string{gdal.OverviewsSuffix, gdal.MaskSuffix}
	if s.file != nil {
		if err := atomicfile.Commit(s.file); err != nil {
			return err
		}
		err := os.Rename(s.path+gdal.SidecarSuffix, s.target+gdal.SidecarSuffix)
		if errors.Is(err, fs.ErrNotExist) {
			stale = append(stale, gdal.SidecarSuffix)
		} else if err != nil {
			return err
		}
	}
	for _, suffix := range stale {
		if err := os.Remove(s.target + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// discard does nothing after commit.
func (s stagedFile) discard() {
	if s.file != nil {
		s.file.Discard()
		_ = os.Remove(s.path + gdal.SidecarSuffix)
	}
}
