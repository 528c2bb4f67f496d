package masks

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/picture"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/dataset/internal/imagefile"
	"github.com/vkann/vkann/nets/dataset/internal/raster"
)

// readLabels tells a label raster from a painted picture. Where a file of one byte a pixel could be either, a model's own classes
// decide, and then whether anything says that it holds codes: it labels a scene, it has a place, or a value of it is to be unlabelled.
func (m *Masks) readLabels(f *imagefile.File, path string, ofScene bool) (mask, error) {
	wantsColors := slices.ContainsFunc(m.Classes, func(class string) bool { return strings.HasPrefix(class, "#") })
	wantsValues := !wantsColors && (m.Classes != nil || ofScene || f.Geo || f.Place != nil || m.Unlabelled != nil)
	if g := f.Raster; g != nil && len(g.DataBands()) == 1 && (g.Colors() == nil || wantsValues || !wantsColors && !g.Bytes(g.Colors())) {
		return m.labelRaster(g, path), nil
	} else if g != nil && g.Colors() == nil {
		return mask{}, fmt.Errorf("it has %d bands, and a label raster has one", len(g.Bands))
	}
	if wantsValues && f.TIFF && f.Raster == nil && f.UseGDAL(path) { // which alone gives a palette's indices
		return m.readLabels(f, path, ofScene)
	}
	p, err := f.Picture()
	if err != nil {
		return mask{}, err
	}
	if !wantsColors && p.Grey() && (p.SixteenBit || p.OneBand && (wantsValues || looksBlack(p))) {
		return m.labelRaster(raster.FromPicture(p, 1, p.SixteenBit), path), nil
	}
	all, err := p.Labels()
	return mask{kind: paintedKind, size: image.Pt(p.Width, p.Height), lay: func(b *batch.Batch) error {
		b.Labels = make([]string, 0, b.Rows)
		for y := b.Window.Min.Y; y < b.Window.Max.Y; y++ {
			b.Labels = append(b.Labels, all[y*p.Width:][b.Window.Min.X:b.Window.Max.X]...)
		}
		return nil
	}}, err
}

// looksBlack reports whether a grey picture is too dark for anyone to have painted it, as one of codes from 0 up is.
func looksBlack(p *picture.Picture) bool {
	const lightestCode = 63 * 257
	for i := range p.Width * p.Height {
		if p.At(i%p.Width, i/p.Width).R > lightestCode {
			return false
		}
	}
	return true
}

func (m *Masks) labelRaster(source *raster.Raster, path string) mask {
	labels, patches := source.Codes(m.Unlabelled).Labels(), newPatches(source.Codes(m.Unlabelled), source.Size, path)
	return mask{size: source.Size, lay: func(b *batch.Batch) (err error) {
		b.Labels, err = labels(b.Window)
		if err == nil && m.Grouped {
			b.Groups, err = patches.groupsOf(b.Window, b.Labels)
		}
		return err
	}}
}

// readTargets takes a band for each target.
func (m *Masks) readTargets(f *imagefile.File) (mask, error) {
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
	if bands := len(g.DataBands()); bands != len(m.Targets) {
		return mask{}, fmt.Errorf("want a band for each target, %s, and it has %d", columns.List(m.Targets), bands)
	}
	read := g.Targets()
	return mask{size: g.Size, lay: func(b *batch.Batch) (err error) {
		b.Targets, err = read(b.Window)
		return err
	}}, nil
}
