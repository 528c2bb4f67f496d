package raster

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/gdal"
)

// Stack opens files as the bands of one raster, in order. That has the finest of their grids, or the first such.
func Stack(paths []string) (_ *Raster, _ gdal.Grid, err error) {
	r := &Raster{}
	defer func() {
		if err != nil {
			r.Close()
		}
	}()
	var finest gdal.Grid
	for i, path := range paths {
		file, err := gdal.Open(path)
		if err != nil {
			return nil, finest, filename.Wrap(path, err)
		}
		r.files = append(r.files, file)
		if grid := file.Grid(); i == 0 || isFiner(grid, finest) {
			finest, r.Size, r.block = grid, grid.Size, file.Block
		}
	}
	var fileNames []string
	for i, part := range distinctParts(paths) {
		file, err := r.files[i].OnGrid(finest)
		if err != nil {
			return nil, finest, filename.Wrap(paths[i], err)
		}
		r.files[i] = file
		own := FromDataset(file)
		if _, err := own.ClaimAlpha(); err != nil {
			return nil, finest, filename.Wrap(paths[i], err)
		}
		for _, band := range own.DataBands() {
			r.Bands, r.origins, fileNames = append(r.Bands, file.Bands[band]), append(r.origins, origin{file, band}), append(fileNames, part)
			if len(own.DataBands()) > 1 {
				fileNames[len(fileNames)-1] = fmt.Sprint(part, " ", band+1)
			}
		}
	}
	r.nameBands(fileNames)
	return r, finest, nil
}

// isFiner compares pixels on the ground, where it can, since a grid in degrees may be among those in metres.
func isFiner(grid, than gdal.Grid) bool {
	const margin = 0.99 // so that rounding does not decide
	if !grid.HasGrid() || !than.HasGrid() {
		return grid.HasGrid()
	}
	area := func(g gdal.Grid) float64 {
		_, onGround := g.PixelAreas([][2]float64{{float64(g.Size.X) / 2, float64(g.Size.Y) / 2}})
		return onGround[0]
	}
	if grid.System != than.System {
		if ratio := area(grid) / area(than); ratio > 0 {
			return ratio < margin
		}
	}
	return grid.PixelSide() < margin*than.PixelSide()
}

// nameBands keeps the bands' own names only if those tell them all apart.
func (r *Raster) nameBands(fileNames []string) {
	taken := map[string]bool{}
	for _, band := range r.Bands {
		r.NamedByFile, taken[band.Name] = r.NamedByFile || IsDefaultName(band.Name) || taken[band.Name], true
	}
	for i := range r.Bands {
		r.Bands[i].Role = gdal.Undefined
		if r.NamedByFile {
			r.Bands[i].Name = fileNames[i]
		}
	}
}

// word matches a run of letters and digits, with what follows it up to the next.
var word = regexp.MustCompile(`[\pL\pN]+[^\pL\pN]*`)

// distinctParts takes from paths the words that all start or end with, so that LC08_2020_B2.TIF and LC08_2020_B10.TIF give B2 and B10.
// It passes over the folders where the files' own names differ.
func distinctParts(paths []string) []string {
	stems := make([]string, len(paths))
	for i, path := range paths {
		stems[i] = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	}
	if len(slices.Compact(slices.Sorted(slices.Values(stems)))) < len(stems) {
		stems = slices.Clone(paths)
	}
	words := make([][]string, len(stems))
	for i, stem := range stems {
		words[i] = word.FindAllString(strings.ToValidUTF8(stem, "?"), -1)
	}
	for range 2 { // the start, and then the end
		for !slices.ContainsFunc(words, func(own []string) bool { return len(own) < 2 || own[0] != words[0][0] }) {
			for i := range words {
				words[i] = words[i][1:]
			}
		}
		for i := range words {
			slices.Reverse(words[i])
		}
	}
	for i := range stems {
		stems[i] = strings.TrimRight(strings.Join(words[i], ""), `_-. /\`)
	}
	return stems
}
