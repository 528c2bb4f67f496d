package results

import (
	"bufio"
	"fmt"
	"image/png"
	"io"
	"os"
	"path/filepath"

	"github.com/vkann/vkann/cmd/vkann/internal/frames"
	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/internal/base/picture"
	"github.com/vkann/vkann/internal/base/safetext"
	"github.com/vkann/vkann/nets"
)

const trackHeader = "frame,x,y,confidence"

// TrackWriter writes a row for each frame as it comes, and the marked frames if they are wanted.
type TrackWriter struct {
	files       *outputs.Set
	rows, raw   io.Writer
	folder      string
	stems       []string
	packed      []byte
	wroteHeader bool
}

// NewTrackWriter takes where the rows and the marked frames go, and the frames' files, which are nil for a stream.
func NewTrackWriter(files *outputs.Set, stdout io.Writer, output, marked string, inputs []string) (w *TrackWriter, err error) {
	w = &TrackWriter{files: files, rows: stdout, stems: distinctStems(inputs)}
	toStdout := output == "" || output == "-"
	switch info, statErr := os.Stat(marked); {
	case marked == "":
	case marked == "-" && toStdout:
		return nil, fmt.Errorf("%w: with --marked -, name a file for the rows with -o", ErrWrongOutput)
	case marked == "-":
		w.raw = stdout
	case outputs.Extension(marked) == ".rgb":
		w.raw, err = startGrowing(files, marked, outputs.RawVideo)
	case statErr == nil && info.IsDir():
		w.folder = marked
		for i := 0; i < len(inputs) && err == nil; i++ {
			err = files.Check(w.markedPath(i), outputs.PNG)
		}
	default:
		return nil, fmt.Errorf("%w: --marked must be a folder that exists, a file that ends in .rgb, or -", ErrWrongOutput)
	}
	if err == nil && !toStdout {
		w.rows, err = startGrowing(files, output, outputs.CSV)
	}
	return w, err
}

// startGrowing starts a file that is valid after each frame.
func startGrowing(files *outputs.Set, path string, format outputs.Format) (io.Writer, error) {
	file, err := files.Start(path, format)
	if err != nil {
		return nil, err
	}
	file.AllowPartial(nil)
	return file, nil
}

func (w *TrackWriter) markedPath(frame int) string {
	stem := fmt.Sprintf("%06d", frame)
	if len(w.stems) > 0 {
		stem = w.stems[frame]
	}
	return filepath.Join(w.folder, stem+".marked.png")
}

// Write takes the next frame, and may draw on it.
func (w *TrackWriter) Write(frame frames.Frame, spot nets.Spot) error {
	header, x, y := trackHeader+"\n", "", ""
	if w.wroteHeader {
		header = ""
	}
	w.wroteHeader = true
	if spot.Found {
		x, y = fmt.Sprintf("%.2f", spot.X), fmt.Sprintf("%.2f", spot.Y)
	}
	if _, err := fmt.Fprintf(w.rows, "%s%s,%s,%s,%.3f\n", header, safetext.Cell(frame.Name), x, y, spot.Confidence); err != nil || w.raw == nil && w.folder == "" {
		return err
	}
	frame.Mark(spot)
	if w.raw != nil {
		w.packed = picture.AppendRGB(w.packed[:0], frame.NRGBA)
		_, err := w.raw.Write(w.packed)
		return err
	}
	file, err := w.files.Start(w.markedPath(frame.Index), outputs.PNG)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(buffered, frame.NRGBA); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	file.AllowPartial(nil) // now that it is whole
	return file.Finish()
}
