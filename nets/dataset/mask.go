package dataset

import (
	"errors"
	"fmt"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/nets/dataset/internal/imagefile"
)

// mask is the labels of the open input's pixels.
type mask struct {
	path          string
	width, height int
	labels        []string
}

func (r *Reader) checkMaskCount() error {
	if masks := len(r.options.Masks); masks > 1 && masks != len(r.files) {
		return fmt.Errorf("there are %d masks for %d pictures: give one for each, in the same order, or one for all", masks, len(r.files))
	}
	return nil
}

func (r *Reader) readMask(path string) (mask, error) {
	p, err := imagefile.Read(path, r.options.Stdin)
	if err != nil {
		return mask{}, err
	}
	labels, err := p.Labels()
	return mask{path, p.Width, p.Height, labels}, err
}

// paint gives a batch of pixels their labels.
func (r *Reader) paint(batch *Batch) (err error) {
	path, input := r.options.Masks[batch.File%len(r.options.Masks)], r.files[batch.File].path
	if batch.Width == 0 {
		return filename.Wrap(input, errors.New("a mask labels a picture's pixels, and these rows are not pixels"))
	}
	if r.mask.path != path {
		if r.mask, err = r.readMask(path); err != nil {
			return filename.Wrap(path, err)
		}
	}
	if m := r.mask; m.width != batch.Width || m.height != batch.Height {
		return filename.Wrap(path, fmt.Errorf("the mask is %dx%d, and %s is %dx%d", m.width, m.height, filename.Display(input), batch.Width, batch.Height))
	}
	batch.Labels = append([]string{}, r.mask.labels[r.rows-batch.Rows:r.rows]...)
	return nil
}

// checkPainted is for masks that a new model is to learn from.
func (r *Reader) checkPainted(labels []string) error {
	const many = 16
	switch classes := labelset.Sort(labels); {
	case len(classes) == 0:
		return filename.Wrap(r.mask.path, errors.New("the mask is all transparent; paint each class in a colour of its own"))
	case len(classes) == 1:
		return filename.Wrap(r.mask.path, fmt.Errorf("the mask has only one class, %s; transparent pixels are unlabelled, so paint the background in another colour", classes[0]))
	case len(classes) > many:
		r.report.Notes = append(r.report.Notes, fmt.Sprintf("%s: each of its %d colours is a class; if its edges were smoothed, paint it again with a hard brush and save it as PNG", filename.Display(r.mask.path), len(classes)))
	}
	return nil
}
