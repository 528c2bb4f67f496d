package outputs

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/cespare/xxhash/v2"
)

// fingerprint stands for a file's contents. Times play no part, since an edit can keep them and a backup can change them.
type fingerprint struct {
	size int64
	sum  uint64
}

// nothing is the fingerprint of a file that is empty or is not there.
var nothing fingerprint

func (f Format) fingerprint(path string) (fingerprint, error) {
	if f.content != nil {
		return f.fingerprintContent(path)
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nothing, nil
	} else if err != nil {
		return nothing, err
	}
	defer file.Close()
	hash := xxhash.New()
	size, err := io.Copy(hash, file)
	if err != nil || size == 0 {
		return nothing, err
	}
	return fingerprint{size, hash.Sum64()}, nil
}

// fingerprintContent takes a file that is not in the format as a whole.
func (f Format) fingerprintContent(path string) (fingerprint, error) {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nothing, err
	}
	if content, err := f.content(text); err == nil {
		text = content
	}
	if len(text) == 0 {
		return nothing, nil
	}
	return fingerprint{int64(len(text)), xxhash.Sum64(text)}, nil
}
