// Package source opens an input, unpacks gzip and tells the format from the first bytes.
package source

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/fcs"
)

// Format is a family of file formats.
type Format int

// The formats.
const (
	Text Format = iota
	Array
	Picture
	// Raster is for GDAL alone. Most are found by imagefile.IsImage, which needs the file's name.
	Raster
	Parquet
	Workbook // or any other zip archive
	FCS
)

// Source is an open input.
type Source struct {
	*bufio.Reader
	Format Format
	// File allows reading at any place. It is nil for a pipe or packed data.
	File *io.SectionReader

	counter counter
	size    int64
	closer  io.Closer
	spool   *os.File
}

type counter struct {
	io.Reader
	bytes atomic.Int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.bytes.Add(int64(n))
	return n, err
}

// Open opens a file, or reads stdin for filename.Stdin.
func Open(path string, stdin io.Reader) (*Source, error) {
	if path == filename.Stdin {
		s := &Source{}
		return s, s.start(stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	s := &Source{closer: file}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		s.File, s.size = io.NewSectionReader(file, 0, info.Size()), info.Size()
	}
	if err := s.start(file); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Source) start(r io.Reader) error {
	s.counter.Reader = r
	s.Reader = bufio.NewReaderSize(&s.counter, 64<<10)
	head, err := Head(s.Reader, 16)
	if bytes.HasPrefix(head, []byte("\x1f\x8b")) {
		unpacked, gzipErr := gzip.NewReader(s.Reader)
		if gzipErr != nil {
			return damagedGzip(gzipErr)
		}
		s.Reader, s.File = bufio.NewReaderSize(gzipReader{unpacked}, 64<<10), nil
		head, err = Head(s.Reader, 16)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	s.Format, err = formatOf(head)
	return err
}

// Head is Peek, but does not wait for more once a line has ended: a live stream may have sent no more.
func Head(r *bufio.Reader, n int) (head []byte, err error) {
	for err == nil && len(head) < n && !bytes.Contains(head, []byte("\n")) {
		head, err = r.Peek(min(n, max(r.Buffered(), len(head)+1)))
	}
	return head, err
}

// gzipReader keeps a cut stream from passing for the end of the data.
type gzipReader struct{ io.Reader }

func (g gzipReader) Read(p []byte) (int, error) {
	n, err := g.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damagedGzip(err)
	}
	return n, err
}

func damagedGzip(cause error) error {
	return errors.New("the gzip data is damaged or cut short: " + cause.Error())
}

// Recover is deferred around a library that may panic on a damaged file. It turns the panic into the error that damaged gives.
func Recover(err *error, damaged func(cause any) error) {
	if cause := recover(); cause != nil {
		*err = damaged(cause)
	}
}

// Signatures are matched against the first bytes in hexadecimal.
var (
	arraySignature   = regexp.MustCompile(`^(934e554d5059|00000[89b-e]0[1-9])`)
	pictureSignature = regexp.MustCompile(`^(89504e47|ffd8ff|474946383[79]61|424d.{8}0{8}|49492[ab]00|4d4d002[ab]|52494646.{8}57454250)`)
	refusals         = []struct {
		signature *regexp.Regexp
		message   string
	}{
		{regexp.MustCompile(`^$`), "it is empty"},
		{regexp.MustCompile(`^(4152524f5731|4f626a01)`), "it is an Arrow, Feather or Avro file: save it as Parquet or CSV"},
		{regexp.MustCompile(`^d0cf11e0`), "it is an .xls or other Office file, or has a password: save the sheet as .xlsx without one, or as CSV"},
		{regexp.MustCompile(`^(425a683.3141|fd377a58|28b52ffd)`), "it is packed with bzip2, xz or zstd: unpack it, or use gzip"},
		{regexp.MustCompile(`^.{8}66747970`), "it is a HEIC or AVIF picture, or a video: save it as PNG or JPEG"},
		{regexp.MustCompile(`^89564b414e4e`), "it is a vkann model, not data"},
	}
)

func formatOf(head []byte) (Format, error) {
	digits := fmt.Sprintf("%x", head)
	for _, refusal := range refusals {
		if refusal.signature.MatchString(digits) {
			return Text, errors.New(refusal.message)
		}
	}
	switch {
	case arraySignature.MatchString(digits):
		return Array, nil
	case pictureSignature.MatchString(digits):
		return Picture, nil
	case strings.HasPrefix(digits, "5041523115"): // PAR1, and the first field of a page's header
		return Parquet, nil
	case strings.HasPrefix(digits, "504b0304"):
		return Workbook, nil
	case fcs.HasSignature(head):
		return FCS, nil
	}
	return Text, nil
}

// MoveTo makes reading go on from an offset in the File.
func (s *Source) MoveTo(offset int64) error {
	_, err := s.File.Seek(offset, io.SeekStart)
	s.counter.Reader = s.File
	s.counter.bytes.Store(offset)
	s.Reset(&s.counter)
	return err
}

// Fill is io.ReadFull, for a caller that has read up to an offset. Several cores read the parts of a file.
func (s *Source) Fill(to []byte, offset int64) error {
	const partBytes = 2 << 20
	if s.File == nil || len(to) <= partBytes {
		_, err := io.ReadFull(s, to)
		return err
	}
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for start := 0; start < len(to); start += partBytes {
		readers.Go(func() error {
			_, err := s.File.ReadAt(to[start:min(len(to), start+partBytes)], offset+int64(start))
			return err
		})
	}
	return cmp.Or(readers.Wait(), s.MoveTo(offset+int64(len(to))))
}

// Progress is the share of the file that has been read, or 0 if its size is unknown.
func (s *Source) Progress() float64 {
	if s.size == 0 {
		return 0
	}
	return min(1, float64(s.counter.bytes.Load())/float64(s.size))
}

// Close closes the file, and leaves a stream open.
func (s *Source) Close() {
	if s.spool != nil {
		_ = s.spool.Close()
		_ = os.Remove(s.spool.Name())
	}
	if s.closer != nil {
		_ = s.closer.Close()
	}
}

// CanReread is false for standard input and pipes.
func CanReread(path string) bool {
	info, err := os.Stat(path)
	return path != filename.Stdin && err == nil && info.Mode().IsRegular()
}

// Peek opens a file for a look that leaves it to be read later. It is nil for a pipe, and after an error, which that reading will report.
func Peek(path string) *Source {
	if !CanReread(path) {
		return nil
	}
	s, err := Open(path, nil)
	if err != nil {
		return nil
	}
	return s
}

// Rest gives random access to the data that has not been read yet, up to most bytes. Start is the number of bytes that
// have been read. A pipe or packed data is copied to a temporary file.
func (s *Source) Rest(start, most int64) (*io.SectionReader, error) {
	if s.File != nil {
		return io.NewSectionReader(s.File, start, min(most, s.File.Size()-start)), nil
	}
	spool, err := os.CreateTemp("", "vkann-*")
	if err != nil {
		return nil, fmt.Errorf("from a pipe or gzip, it needs a temporary file: %w", err)
	}
	s.spool = spool
	_ = os.Remove(spool.Name()) // on a system that can remove an open file, even a kill then leaves nothing behind
	size, err := io.Copy(s.spool, io.LimitReader(s, most))
	return io.NewSectionReader(s.spool, 0, size), err
}
