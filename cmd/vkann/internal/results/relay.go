package results

import (
	"bufio"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"image"
	"io"
	"os"

	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
)

// Link joins the ranks of a job. Receive fills data from a Send of the same length.
type Link interface {
	ranks.Group
	Send(to int, data []byte) error
	Receive(from int, data []byte) error
}

// Relay is a [Writer] for a job whose ranks each have a run of the inputs. Each writes its own maps or FCS files. Rows make one
// output, so the other ranks keep theirs in a temporary file until rank 0 has come to them.
type Relay struct {
	*Writer
	link     Link
	ownFiles bool
	spool    *os.File
	encoder  *gob.Encoder
}

// sentPart is what a sink needs of a part.
type sentPart struct {
	nets.Prediction
	Rows, File, Width, Height int
	IDs                       []nets.IDColumn
	Absent                    []bool
	Pattern                   nets.Pattern
	Window                    image.Rectangle
	Place                     *dataset.Place
}

// NewRelay takes a writer that has been checked.
func NewRelay(w *Writer, link Link) *Relay {
	_, isFCS := w.sink.(fcsSink)
	return &Relay{Writer: w, link: link, ownFiles: w.pattern == nets.Pixel || isFCS}
}

// Write takes this rank's next part.
func (r *Relay) Write(p Part) (err error) {
	if r.ownFiles || r.link.Rank() == 0 {
		return r.Writer.Write(p)
	}
	if r.spool == nil {
		if r.spool, err = os.CreateTemp("", "vkann-*"); err != nil {
			return spoolError(err)
		}
		_ = os.Remove(r.spool.Name()) // where an open file can be removed, even a kill leaves nothing
		r.encoder = gob.NewEncoder(r.spool)
	}
	return spoolError(r.encoder.Encode(sentPart{p.Prediction, p.Rows, p.File, p.Width, p.Height, p.IDs, p.Absent, p.Pattern, p.Window, p.Place}))
}

func spoolError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("its results wait for rank 0 in a temporary file, and $TMPDIR says where: %w", err)
}

// Finish follows every rank's last part. No file is put in its place until all are complete.
func (r *Relay) Finish() error {
	switch {
	case r.ownFiles:
		return r.finishFiles()
	case r.link.Rank() != 0:
		return r.send()
	}
	for rank := 1; rank < r.link.Size(); rank++ {
		if err := r.receive(rank); err != nil {
			return err
		}
	}
	return r.Writer.Finish()
}

func (r *Relay) finishFiles() error {
	if err := r.sink.finish(); err != nil {
		return err
	}
	rows, err := ranks.Concat(r.link, r.summary.rows)
	if err != nil {
		return err
	}
	r.summary.rows = rows
	if r.link.Rank() != 0 {
		r.summary = summary{}
	}
	return r.commit()
}

// chunkBytes is the size of a message, of which the first four bytes say how many more count. One with none is the last.
const chunkBytes = 1 << 18

func (r *Relay) send() error {
	chunk := make([]byte, chunkBytes)
	for offset, n := int64(0), 1; n > 0; offset += int64(n) {
		var err error
		if n = 0; r.spool != nil {
			if n, err = r.spool.ReadAt(chunk[4:], offset); err != nil && !errors.Is(err, io.EOF) {
				return spoolError(err)
			}
		}
		binary.LittleEndian.PutUint32(chunk, uint32(n))
		if err := r.link.Send(0, chunk); err != nil {
			return err
		}
	}
	return nil
}

// chunkReader reads what one rank sends.
type chunkReader struct {
	link        Link
	from        int
	chunk, left []byte
}

func (c *chunkReader) Read(p []byte) (int, error) {
	if len(c.left) == 0 {
		if err := c.link.Receive(c.from, c.chunk); err != nil {
			return 0, err
		}
		if c.left = c.chunk[4:][:binary.LittleEndian.Uint32(c.chunk)]; len(c.left) == 0 {
			return 0, io.EOF
		}
	}
	n := copy(p, c.left)
	c.left = c.left[n:]
	return n, nil
}

func (r *Relay) receive(rank int) error {
	for decoder := gob.NewDecoder(bufio.NewReader(&chunkReader{link: r.link, from: rank, chunk: make([]byte, chunkBytes)})); ; {
		var s sentPart
		if err := decoder.Decode(&s); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		batch := dataset.Batch{File: s.File, Width: s.Width, Height: s.Height, IDs: s.IDs, Absent: s.Absent, Pattern: s.Pattern, Window: s.Window, Place: s.Place}
		batch.Rows = s.Rows
		if err := r.Writer.Write(Part{Batch: batch, Prediction: s.Prediction}); err != nil {
			return err
		}
	}
}

// Close removes the temporary file.
func (r *Relay) Close() {
	if r.spool != nil {
		_ = r.spool.Close()
		_ = os.Remove(r.spool.Name())
	}
}
