package raster

import (
	"errors"
	"image"
	"io"
	"math"
)

// Gap fills a pixel without data in a window that has a margin. It is kernel.Gap.
const Gap = math.MaxFloat32

const (
	// slabBytes is how much is decoded at once, unless one block is larger.
	slabBytes = 16 << 20
	// mostSlabBytes bounds a row of blocks, or one block, which is then read in parts.
	mostSlabBytes = 512 << 20
	// The most values and pixels in a window of more than one row.
	windowValues, windowPixels = 1 << 19, 1 << 17
)

// Window is a part of a raster.
type Window struct {
	image.Rectangle
	// Values has each pixel's bands, row after row, and includes the scan's margin.
	Values []float32
	// Absent marks the pixels without data, without the margin. It is nil if there are none.
	Absent []bool
}

// Plan says what to scan.
type Plan struct {
	Bands []int
	// NoData lists values besides each band's own.
	NoData []float64
	// Conversions has an entry for each of the Bands, or is nil. They apply after NoData.
	Conversions []Conversion
	// Exclude, if set, marks more of an area's pixels as having no data. It is called on another goroutine.
	Exclude func(area image.Rectangle, markAbsent func(pixel int)) error
	Margin  int
	// AnyOrder allows windows that are narrower than the raster, so that memory does not grow with its width.
	AnyOrder bool
}

// Conversion turns a sample into Gain × sample + Shift.
type Conversion struct{ Gain, Shift float64 }

// Scanner cuts a raster into windows. It decodes each block once, but for margins, and the next slab while one is in use.
type Scanner struct {
	// Wanted, if set, passes over the slabs for which it is false.
	Wanted func(image.Rectangle) bool

	plan         Plan
	bounds       image.Rectangle
	step         image.Point
	across, down int // slabs
	started      int

	current, ahead slab // the same, if two would take too much memory
	left, coming   image.Rectangle
	reading        chan error
}

// Scan prepares to read some bands.
func (r *Raster) Scan(plan Plan) (s *Scanner, err error) {
	s = &Scanner{plan: plan, bounds: image.Rectangle{Max: r.Size}}
	s.current, err = r.newSlab(plan)
	if err != nil {
		return nil, err
	}
	pixelBytes := s.current.pixelBytes()
	block := image.Pt(min(r.block.X, r.Size.X), min(r.block.Y, r.Size.Y))
	s.step.X = r.Size.X
	if plan.AnyOrder && r.Size.X*block.Y*pixelBytes > slabBytes {
		s.step.X = block.X * max(1, slabBytes/(block.X*block.Y*pixelBytes))
	}
	rowBytes := s.step.X * pixelBytes
	if rowBytes > mostSlabBytes/(1+2*plan.Margin) {
		return nil, errors.New("a row of it is too long to hold; save it in tiles, with gdal_translate -co TILED=YES")
	}
	// A thin slab would decode its margins again and again.
	rows := max(min(slabBytes/rowBytes, 2*windowPixels*(1+plan.Margin)/s.step.X), 1)
	s.step.Y = min(block.Y*max(1, rows/block.Y), mostSlabBytes/rowBytes)
	if block.X == r.Size.X && block.Y*rowBytes > slabBytes { // one large strip, which GDAL keeps decoded
		s.step.Y = rows
	}
	s.across, s.down, s.ahead = (r.Size.X+s.step.X-1)/s.step.X, (r.Size.Y+s.step.Y-1)/s.step.Y, s.current
	if s.step.Y*rowBytes <= slabBytes {
		s.ahead, err = r.newSlab(plan)
	}
	return s, err
}

// readAhead starts on the next slab that is wanted, if there is one.
func (s *Scanner) readAhead() {
	for s.reading == nil && s.started < s.across*s.down {
		corner := image.Pt(s.started%s.across*s.step.X, s.started/s.across*s.step.Y)
		s.coming, s.started = image.Rectangle{Min: corner, Max: corner.Add(s.step)}.Intersect(s.bounds), s.started+1
		if s.Wanted == nil || s.Wanted(s.coming) {
			into, area, done := s.ahead, s.coming.Inset(-s.plan.Margin).Intersect(s.bounds), make(chan error, 1)
			go func() { done <- into.read(area) }()
			s.reading = done
		}
	}
}

// Next returns a window that the caller may keep, or io.EOF.
func (s *Scanner) Next() (Window, error) {
	if s.left.Empty() {
		s.readAhead()
		if s.reading == nil {
			return Window{}, io.EOF
		}
		err := <-s.reading
		s.reading, s.left, s.current, s.ahead = nil, s.coming, s.ahead, s.current
		if err != nil {
			return Window{}, err
		}
		if s.ahead != s.current {
			s.readAhead()
		}
	}
	features := len(s.plan.Bands) * min(2, 1+s.plan.Margin)
	part := s.left
	part.Max.Y = min(part.Max.Y, part.Min.Y+max(1, min(windowPixels, windowValues/features)/part.Dx()))
	s.left.Min.Y = part.Max.Y
	return s.current.cut(part, s.plan.Margin), nil
}

// Progress is the share of the raster that lies before the next window.
func (s *Scanner) Progress() float64 {
	slabTop := (s.left.Max.Y - 1) / s.step.Y * s.step.Y
	done := slabTop*s.bounds.Dx() + s.left.Min.X*(s.left.Max.Y-slabTop) + s.left.Dx()*(s.left.Min.Y-slabTop)
	return float64(done) / float64(s.bounds.Dx()*s.bounds.Dy())
}

// Close waits for the slab that is being read.
func (s *Scanner) Close() {
	if s.reading != nil {
		_, s.reading = <-s.reading, nil // nobody wants that slab, or its error
	}
}

// Each passes windows of whole rows to use, from the top down.
func (r *Raster) Each(plan Plan, use func(Window)) error {
	s, err := r.Scan(plan)
	if err != nil {
		return err
	}
	defer s.Close()
	w, err := s.Next()
	for ; err == nil; w, err = s.Next() {
		use(w)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
