package source

import (
	"fmt"
	"io"
	"os"
)

// Rest gives what has not been read yet, to be read at any place. It starts so many bytes into the
// data. A pipe or packed data is copied to a temporary file, up to most bytes.
func (s *Source) Rest(start, most int64) (*io.SectionReader, error) {
	if s.File != nil {
		return io.NewSectionReader(s.File, start, min(most, s.File.Size()-start)), nil
	}
	var err error
	if s.spool, err = os.CreateTemp("", "vkann-*"); err != nil {
		return nil, fmt.Errorf("from a pipe or gzip, it needs a temporary file: %w", err)
	}
	_ = os.Remove(s.spool.Name()) // where an open file can be removed, even a kill leaves nothing
	size, err := io.Copy(s.spool, io.LimitReader(s, most))
	return io.NewSectionReader(s.spool, 0, size), err
}

func (s *Source) removeSpool() {
	if s.spool != nil {
		_ = s.spool.Close()
		_ = os.Remove(s.spool.Name())
	}
}
