package dataset

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/internal/base/picture"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/dataset/internal/checks"
	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/dataset/internal/imagefile"
	"github.com/vkann/vkann/nets/dataset/internal/raster"
	"github.com/vkann/vkann/nets/dataset/internal/source"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/internal/imaging"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/message"
)

// openImage reads a picture or a raster: by its own bands or as colours, and a part at a time where it can.
func (in *input) openImage() error {
	f, err := imagefile.Open(in.path, in.source)
	if err != nil {
		return err
	}
	in.image, in.closers, in.pixels, in.scene = f, append(in.closers, f.Close), fromPicture, !f.Plain
	for _, finding := range f.Findings {
		if finding.Check != "unapplied-no-data" || in.options.NoData == nil {
			in.note(finding)
		}
	}
	if g := f.Raster; g != nil {
		if err := in.claimAlpha(g); err != nil {
			return err
		}
		switch colors, upright := g.Colors(), f.Orientation <= 1; {
		case colors == nil, upright && in.takesOwnBands(!g.Bytes(colors) && g.Bands[colors[0]].Palette == nil):
			return in.openBands(g)
		case hasColorBytes(g) && upright && in.options.Pattern != nets.Image && !in.features.Schema.SixteenBit && (in.features.Count != 1 || colors[0] == colors[1]):
			return in.scanColors(g, colors)
		}
	}
	p, err := f.Picture()
	if err != nil {
		return err
	}
	if in.takesOwnBands(p.SixteenBit) {
		return in.openBands(raster.FromPicture(p, map[bool]int{false: 3, true: 1}[p.OneBand], p.SixteenBit))
	}
	return in.openPicture(p)
}

// takeAllFeatures is for an input that has no columns to choose from. The first training input sets the features,
// and any other must have as many. Unit is what a message calls them.
func (in *input) takeAllFeatures(schema nets.Schema, count int, unit string) error {
	o, f, option := in.options, in.features, message.Name
	switch {
	case o.Label != "" || len(o.Ignore)+len(o.Columns) > 0:
		return message.New("a picture has no columns for %s or %s; its labels go with %s", option("Options.Label"), option("Options.Ignore"), option("Options.LabelFile"))
	case o.Targets != nil && o.targetsAreColumns():
		return message.New("a picture has no columns for %s; give the values with %s or %s, and %[1]s names them", option("Options.Targets"), option("Options.Masks"), option("Options.LabelFile"))
	case len(o.IDs)+len(o.Categorical) > 0:
		return message.New("a picture has no columns for %s or %s", option("Options.IDs"), option("Options.Categorical"))
	case f.Count == 0:
		f.Schema, f.Count = schema, count
	case f.Count != count:
		return fmt.Errorf("it has %d %s, and %s has %d features", count, unit, f.Origin, f.Count)
	}
	return columns.CheckCount(count)
}

// colorSchema describes a picture's pixels, or their window features.
func (in *input) colorSchema() nets.Schema {
	schema := imaging.Schema(in.options.Pattern)
	schema.SixteenBit = in.features.Schema.SixteenBit
	return schema
}

// colorOrder says where red, green and blue go among the features.
func (in *input) colorOrder() ([]int, error) {
	s := in.features.Schema
	if s.Columns == nil || s.Pattern == nets.Window {
		return []int{0, 1, 2}, nil
	}
	order, ok := picture.BandOrder(s.Columns)
	if !ok || len(s.Columns) != 3 {
		return nil, message.New("it is a picture, and %s has the columns %s of a table; %s takes bands for them in order", in.features.Origin, columns.List(s.Columns), message.Name("Options.Bands"))
	}
	return order, nil
}

// scanColors reads a raster's bands of red, green and blue.
func (in *input) scanColors(source *raster.Raster, colors []int) error {
	order, err := in.colorOrder()
	if err != nil {
		return err
	}
	bands := make([]int, len(colors))
	for i, feature := range order[:len(colors)] {
		bands[feature] = colors[i]
	}
	if in.features.Count == 1 && slices.Min(colors) == slices.Max(colors) {
		bands = bands[:1]
	}
	return in.openScan(source, raster.Plan{Bands: bands}, in.colorSchema())
}

// openPicture gives colours on the scale of the model or of the first picture.
func (in *input) openPicture(p *picture.Picture) error {
	o, f := in.options, in.features
	if f.Count == 0 {
		f.Schema.SixteenBit = p.SixteenBit
	} else if p.SixteenBit != f.Schema.SixteenBit && o.Model == nil {
		in.log.Note("other-depth", in.path, "its depth is not that of %s, so its values are scaled to match", f.Origin)
	}
	sixteenBit := f.Schema.SixteenBit
	if sixteenBit {
		in.pixels |= pastEightBits
	}
	if o.Pattern == nets.Image {
		return in.openWhole(p)
	}
	p = p.Without(o.NoData, sixteenBit && p.SixteenBit)
	// The kernel for a frame's window features takes only 8 bits, and cannot pass over no-data pixels. That for a raster's can.
	// Only a raster's scan takes out regions.
	if sixteenBit || o.hasRegions() || o.Pattern == nets.Window && (o.NoData != nil || in.image.Geo && !p.SixteenBit) {
		source := raster.FromPicture(p, 3, sixteenBit)
		source.NoDataApplied = true
		if f.Count == 1 && p.Grey() {
			return in.scanColors(source, []int{0, 0, 0})
		}
		return in.scanColors(source, []int{0, 1, 2})
	}
	if o.Pattern == nets.Window {
		return in.openWindowFeatures(p)
	}
	order, err := in.colorOrder()
	if err != nil {
		return err
	}
	bands, reordered := 3, !slices.IsSorted(order)
	if f.Count == 1 && p.Grey() {
		bands = 1
	}
	in.readInStrips(p.Width, p.Height, func(_ context.Context, b *batch.Batch, start, end int) error {
		b.Values, b.Absent = p.Rows(start, end, bands)
		for i := 0; reordered && i < len(b.Values); i += 3 {
			pixel := b.Values[i:]
			pixel[order[0]], pixel[order[1]], pixel[order[2]] = pixel[0], pixel[1], pixel[2]
		}
		return nil
	})
	return in.takeAllFeatures(in.colorSchema(), bands, "bands")
}

// readInStrips cuts a picture into batches, and has fill give each the pixels of the rows [start, end).
func (in *input) readInStrips(width, height int, fill func(_ context.Context, b *batch.Batch, start, end int) error) {
	in.read = func(ctx context.Context, b *batch.Batch) error {
		start := in.rows / width
		if start == height {
			return io.EOF
		}
		end := min(height, start+max(1, limits.StripPixels/width))
		b.Pattern, b.Width, b.Height, b.Place, b.Progress = nets.Pixel, width, height, in.image.Place, float64(end)/float64(height)
		return fill(ctx, b, start, end)
	}
}

// windowExtractor computes window features. It is opened for the first input that needs it, and kept for the others.
type windowExtractor struct{ *imaging.Extractor }

func (w *windowExtractor) open(device *nets.Device) error {
	if w.Extractor != nil {
		return nil
	}
	backend, err := model.Backend(device)
	if err != nil {
		return fmt.Errorf("window features need Options.Device: %w", err)
	}
	w.Extractor, err = imaging.Open(backend, imaging.Schema(nets.Window), nil)
	return err
}

func (w *windowExtractor) close() {
	if w.Extractor != nil {
		w.Close()
	}
}

func (in *input) openWindowFeatures(p *picture.Picture) error {
	if err := in.extractor.open(in.options.Device); err != nil {
		return err
	}
	frame, err := in.extractor.Frame(p.Bytes(nil))
	if err != nil {
		return err
	}
	in.readInStrips(p.Width, p.Height, func(ctx context.Context, b *batch.Batch, start, end int) error {
		b.Values, b.Absent = make([]float32, (end-start)*b.Width*kernel.WindowFeatures), picture.Transparent(frame.Rows(start, end))
		return in.extractor.Windows(ctx, frame, start, end, b.Values)
	})
	return in.takeAllFeatures(imaging.Schema(nets.Window), kernel.WindowFeatures, "window features")
}

// openWhole gives a picture as one row.
func (in *input) openWhole(p *picture.Picture) error {
	o, schema, bands := in.options, in.features.Schema, 3
	switch in.features.Count {
	case 0:
		schema = nets.Schema{Pattern: nets.Image, Width: p.Width, Height: p.Height, SixteenBit: p.SixteenBit}
		if o.Width != 0 {
			schema.Width, schema.Height, schema.Resize = o.Width, o.Height, true
		}
		if p.Grey() && !slices.ContainsFunc(in.later, mayHaveColor) { // a grey first picture must not cost the others their colour
			bands = 1
		}
	case schema.Width * schema.Height:
		bands = 1
	}
	if schema.Pattern != nets.Image {
		return fmt.Errorf("it is a picture, and %s is not", in.features.Origin)
	}
	if err := in.takeAllFeatures(schema, schema.Width*schema.Height*bands, "values"); err != nil {
		return message.New("%w; %s shrinks pictures", err, message.Set("Options.Width/Height", "WxH"))
	}
	if !schema.Resize && o.Width == 0 && (p.Width != schema.Width || p.Height != schema.Height) {
		size := fmt.Sprintf("%dx%d", schema.Width, schema.Height)
		return message.New("it is %dx%d, and %s has %s; %s resamples it", p.Width, p.Height, in.features.Origin, size, message.Set("Options.Width/Height", size))
	}
	rows := func(p *picture.Picture) ([]float32, []bool) {
		return p.Without(o.NoData, p.SixteenBit && schema.SixteenBit).Resized(schema.Width, schema.Height).Rows(0, schema.Height, bands)
	}
	values, transparent := rows(p)
	if transparent != nil && o.Missing == Refuse {
		values, transparent = rows(p.OverWhite())
	}
	for i := 0; schema.SixteenBit && i < len(values); i++ {
		values[i] = float32(math.Round(257 * float64(values[i])))
	}
	return in.readAsOneRow(values, transparent)
}

func mayHaveColor(f file) bool {
	if !source.CanReread(f.path) {
		return true
	}
	p, err := imagefile.Read(f.path, nil) // an error is reported when the file's turn comes
	return err == nil && !p.Grey()
}

// readAsOneRow takes a whole picture's values, and its pixels that have no data or nil.
func (in *input) readAsOneRow(values []float32, absent []bool) error {
	width := in.features.Schema.Width
	if i := slices.Index(absent, true); i >= 0 && in.options.Missing == Refuse {
		text := message.New("pixel x=%d, y=%d has no data, so its values are missing; %s or %s goes on", i%width, i/width, table.SkipMissing, table.MeanMissing)
		in.note(message.Finding{Check: "missing-values", Message: text, Options: []message.Option{checks.GapRule(in.features, 0)}})
		return columns.ErrStopped
	}
	for i := 0; absent != nil && i < len(values); i++ {
		if absent[i/(len(values)/len(absent))] {
			values[i] = float32(math.NaN())
		}
	}
	in.read = func(_ context.Context, b *batch.Batch) error {
		if in.rows > 0 {
			return io.EOF
		}
		b.Values, b.Pattern, b.Progress = values, nets.Image, 1
		if in.folder != "" {
			b.Labels = []string{in.folder}
		}
		return nil
	}
	return nil
}
