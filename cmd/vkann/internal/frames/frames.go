// Package frames reads the frames of a video, from picture files or from a stream of raw RGB, and writes them back marked.
package frames

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"
	"math"
	"runtime"
	"strconv"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/picture"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
)

// Frame is one picture of a video.
type Frame struct {
	*image.NRGBA
	// Pixels is what a model takes: the same picture, with 16 bits if the source is SixteenBit.
	Pixels image.Image
	Index  int
	Name   string // its file's, or its index in a stream
}

// Source says where frames come from.
type Source struct {
	Files []string
	Stdin io.Reader
	// Width and Height, if set, are the size of raw frames on Stdin, and there are no files.
	Width, Height int
	// SixteenBit is for a model of 16-bit pictures.
	SixteenBit bool
}

type loaded struct {
	Frame
	err error
}

// Each passes on the frames in order, while the next few are read and decoded. A frame's pixels are used again once use returns.
func (s Source) Each(ctx context.Context, use func(Frame) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	ahead := min(8, runtime.GOMAXPROCS(0)+1)
	freeBuffers, queue := make(chan []byte, ahead), make(chan chan loaded, ahead)
	for range ahead {
		freeBuffers <- nil
	}
	go s.readAhead(ctx, freeBuffers, queue)
	for next := range queue {
		frame := <-next
		if frame.err == nil {
			frame.err = use(frame.Frame)
		}
		if frame.err != nil {
			return frame.err
		}
		freeBuffers <- frame.Pix
	}
	return ctx.Err()
}

// readAhead starts a frame for each free buffer. The queue has a slot for every buffer, so sending never blocks.
func (s Source) readAhead(ctx context.Context, freeBuffers <-chan []byte, queue chan<- chan loaded) {
	defer close(queue)
	var packed []byte
	for index := 0; s.Width > 0 || index < len(s.Files); index++ {
		var buffer []byte
		select {
		case buffer = <-freeBuffers:
		case <-ctx.Done():
			return
		}
		next := make(chan loaded, 1)
		if s.Width == 0 {
			go func() { next <- s.decode(index) }()
			queue <- next
			continue
		}
		frame := s.readRaw(index, buffer, &packed)
		if !errors.Is(frame.err, io.EOF) {
			next <- frame
			queue <- next
		}
		if frame.err != nil {
			return
		}
	}
}

func (s Source) decode(index int) loaded {
	frame := Frame{Index: index, Name: s.Files[index]}
	var err error
	if !s.SixteenBit {
		frame.NRGBA, err = dataset.ReadImage(frame.Name, s.Stdin)
		frame.Pixels = frame.NRGBA
	} else if frame.Pixels, err = dataset.ReadDeepImage(frame.Name, s.Stdin); err == nil {
		frame.NRGBA = picture.FromImage(frame.Pixels).Bytes(nil)
	}
	if err != nil {
		if s.Files[index] == filename.Stdin {
			err = fmt.Errorf("%w; for raw RGB frames, give their --size WxH", err)
		}
		return loaded{err: err}
	}
	return loaded{Frame: frame}
}

func (s Source) readRaw(index int, buffer []byte, packed *[]byte) loaded {
	count := s.Width * s.Height
	if *packed == nil {
		*packed = make([]byte, 3*count)
	}
	rgb := *packed
	switch n, err := io.ReadFull(s.Stdin, rgb); {
	case errors.Is(err, io.EOF) && index == 0:
		return loaded{err: filename.Wrap(filename.Stdin, errors.New("it is empty"))}
	case errors.Is(err, io.ErrUnexpectedEOF):
		return loaded{err: filename.Wrap(filename.Stdin, fmt.Errorf("frame %d ends after %d of %d bytes; are the frames %dx%d, in rgb24?", index, n, len(rgb), s.Width, s.Height))}
	case err != nil:
		return loaded{err: filename.Wrap(filename.Stdin, err)}
	}
	if buffer == nil {
		buffer = make([]byte, 4*count)
	}
	for i := range count {
		from := (*[3]byte)(rgb[3*i:])
		*(*[4]byte)(buffer[4*i:]) = [4]byte{from[0], from[1], from[2], 255}
	}
	m := &image.NRGBA{Pix: buffer, Stride: 4 * s.Width, Rect: image.Rect(0, 0, s.Width, s.Height)}
	return loaded{Frame: Frame{m, m, index, strconv.Itoa(index)}}
}

// Mark draws a ring around a spot that was found: white with black edges, which shows on any background.
func (f Frame) Mark(spot nets.Spot) {
	radius := max(14, float64(min(f.Rect.Dx(), f.Rect.Dy()))/30)
	thickness := radius / 12
	extent := int(radius+2*thickness) + 1
	for y := int(spot.Y) - extent; spot.Found && y <= int(spot.Y)+extent; y++ {
		for x := int(spot.X) - extent; x <= int(spot.X)+extent; x++ {
			if distance := math.Abs(math.Hypot(float64(x)-float64(spot.X), float64(y)-float64(spot.Y)) - radius); distance < thickness {
				f.SetNRGBA(x, y, color.NRGBA{R: 255, G: 255, B: 255, A: 255})
			} else if distance < 2*thickness {
				f.SetNRGBA(x, y, color.NRGBA{A: 255})
			}
		}
	}
}
