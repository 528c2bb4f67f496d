package dataset

import (
	"errors"
	"fmt"
	"image"
	"math"

	"github.com/vkann/vkann/nets/dataset/internal/imagefile"
	"github.com/vkann/vkann/nets/dataset/internal/raster"
	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// readTargetRaster takes a band for each target.
func (r *Reader) readTargetRaster(f *imagefile.File) (mask, error) {
	g := f.Raster
	if g == nil {
		p, err := f.Picture()
		if err != nil {
			return mask{}, err
		}
		if !p.Grey() {
			return mask{}, errors.New("it has colours, and a target needs numbers: want a raster, a grey picture or polygons")
		}
		g = raster.FromPicture(p, 1, p.SixteenBit)
	}
	if bands, names := len(g.DataBands()), r.targetNames(); bands != len(names) {
		return mask{}, fmt.Errorf("want a band for each target, %s, and it has %d", list(names), bands)
	}
	return mask{size: g.Size, targets: g.Targets(), close: f.Close}, nil
}

// maskField defaults to the name of a regression's target.
func (r *Reader) maskField() string {
	if r.options.MaskField == "" && r.isRegression() {
		return r.targetNames()[0]
	}
	return r.options.MaskField
}

// polygonTargets takes the shapes' values, and what gives each pixel one of them, from 1.
func (r *Reader) polygonTargets(cells []string, burn func(image.Rectangle) ([]int32, error)) (func(image.Rectangle) ([][]float64, error), error) {
	if len(r.targetNames()) > 1 {
		return nil, errors.New("polygons give one target; for several, burn their fields into the bands of a raster with gdal_rasterize")
	}
	values, rules := []float64{math.NaN()}, table.Selection{AllowMissing: true}
	for _, cell := range cells {
		value, err := rules.Accept(table.NewNotation('.', 0).Parse([]byte(cell)))
		if err != nil {
			return nil, fmt.Errorf("field %.40q: %.40q %w; for classes, leave out --target", r.maskField(), cell, err)
		}
		values = append(values, value)
	}
	return func(window image.Rectangle) ([][]float64, error) {
		shapes, err := burn(window)
		column := make([]float64, len(shapes))
		for pixel, shape := range shapes {
			column[pixel] = values[shape]
		}
		return [][]float64{column}, err
	}, nil
}

// paintTargets gives a batch of pixels their targets, and counts those that have all.
func (r *Reader) paintTargets(b *Batch) (err error) {
	if b.Targets, err = r.mask.targets(b.Window); err != nil {
		return err
	}
	rules := table.Selection{AllowMissing: true, NoData: r.options.NoData}
	for _, column := range b.Targets {
		for pixel, v := range column {
			column[pixel], _ = rules.Accept(table.Check(v)) // which finds only missing values
		}
	}
	count := 0
	for pixel := range b.Rows {
		if unlabelled := b.unlabelled(pixel); unlabelled && r.options.LabelledOnly {
			b.markAbsent(pixel, b.Rows)
		} else if !unlabelled && (b.Absent == nil || !b.Absent[pixel]) {
			count++
		}
	}
	for t := 0; count > 0 && t < len(b.Targets); t++ {
		r.report.Labelled[r.targetNames()[t]] += count
	}
	return nil
}
