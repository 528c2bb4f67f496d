package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/vk"
)

func TestPrefixesSelectNames(t *testing.T) {
	var p prefixes
	expect.Equal(t, []any{p.Set(""), p.selects("FAISS")}, []any{nil, true})
	expect.Equal(t, []any{p.Set("fai,Num"), p.selects("FAISS"), p.selects("NumPy"), p.selects("FANN")}, []any{nil, true, true, false})
	expect.Equal(t, p.check("peer", peerNames()), nil)
	expect.Equal(t, p.check("peer", []string{"FAISS", "C"}).Error(), `no peer begins with "num"; there are FAISS, C`)
}

func TestEveryTimedRunIsChecked(t *testing.T) {
	runs, wrong := 0, errors.New("wrong")
	_, err := medianMS(func() error { runs++; return nil }, func() error { return map[int]error{3: wrong}[runs] })
	expect.Equal(t, []any{runs, err}, []any{3, wrong})
}

func TestWrongCategoriesAreCounted(t *testing.T) {
	path := filepath.Join(t.TempDir(), "c.npy")
	expect.Must(0, os.WriteFile(path, append([]byte("\x93NUMPY\x01\x00\x02\x00{}"), vk.Bytes([]int32{4, -1, 7})...), 0o644))
	expect.Equal(t, checkCategories(path, []int32{4, -1, 7}), nil)
	expect.Equal(t, checkCategories(path, []int32{4, 0, 0}).Error(), "2 categories differ from the reference's")
	expect.Equal(t, strings.HasSuffix(checkCategories(path, []int32{4, -1}).Error(), "does not hold 2 categories"), true)
}
