package folder

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/vkann/vkann/nets/dataset/internal/table"
)

const deltaLog = "_delta_log"

// deltaAction is a line of a commit, with what a reader needs of it.
type deltaAction struct {
	Add, Remove *deltaFile
	MetaData    *struct {
		SchemaString     string
		PartitionColumns []string
		Configuration    map[string]string
	}
	Protocol *struct {
		MinReaderVersion int
		ReaderFeatures   []string
	}
}

type deltaFile struct {
	Path            string
	PartitionValues map[string]string // a null becomes an empty cell
	DeletionVector  *struct{}
	order           int
}

// deltaState is a Delta Lake table as of its latest commit.
type deltaState struct {
	added      map[string]*deltaFile // by path; nil for one that was removed
	additions  int
	latest     deltaAction // has the latest metadata and protocol
	newColumns bool        // the schema has changed, so older files may lack columns
}

// knownFeatures change nothing in how a file's rows are read, or are refused where they are in use.
var knownFeatures = []string{
	"columnMapping", "deletionVectors", "timestampNtz", "typeWidening", "typeWidening-preview", "v2Checkpoint", "vacuumProtocolCheck", "variantType", "variantType-preview",
}

var (
	versionName        = regexp.MustCompile(`^(\d{20})\.(json$|checkpoint\.)`)
	errDeletionVectors = errors.New("it marks deleted rows with deletion vectors, which are not read")
)

// replay applies every commit in turn. It needs them all, since it does not read checkpoints.
func replay(log string) (*deltaState, error) {
	entries, err := os.ReadDir(log) // in the order of their versions
	if err != nil {
		return nil, fmt.Errorf("its log cannot be read: %w", err)
	}
	s, commits, last := &deltaState{added: map[string]*deltaFile{}}, int64(0), int64(0)
	for _, entry := range entries {
		match := versionName.FindStringSubmatch(entry.Name())
		if match == nil {
			continue
		}
		last, _ = strconv.ParseInt(match[1], 10, 64) // an overflow gives the largest, which is no next version
		if match[2] != "json" || last != commits {
			continue
		}
		if err := s.apply(filepath.Join(log, entry.Name())); err != nil {
			return nil, fmt.Errorf("commit %d of its log cannot be read: %w", commits, err)
		}
		commits++
	}
	if commits <= last {
		return nil, fmt.Errorf("its log lacks commit %d, and checkpoints are not read", commits)
	}
	return s, s.checkProtocol()
}

// apply adds files only after the removals, because one commit may remove a file and add it again, in either order.
func (s *deltaState) apply(commit string) error {
	file, err := os.Open(commit)
	if err != nil {
		return err
	}
	defer file.Close()
	var additions []*deltaFile
	for decoder := json.NewDecoder(file); ; {
		var action deltaAction
		if err := decoder.Decode(&action); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if action.Remove != nil {
			s.added[plainPath(action.Remove.Path)] = nil
		}
		if action.Add != nil {
			additions = append(additions, action.Add)
		}
		if action.MetaData != nil && s.latest.MetaData != nil && action.MetaData.SchemaString != s.latest.MetaData.SchemaString {
			s.newColumns = true
		}
		s.latest.MetaData, s.latest.Protocol = cmp.Or(action.MetaData, s.latest.MetaData), cmp.Or(action.Protocol, s.latest.Protocol)
	}
	for _, f := range additions {
		f.Path, f.order = plainPath(f.Path), s.additions
		s.added[f.Path], s.additions = f, s.additions+1
	}
	return nil
}

// plainPath decodes the URI that the log has for a file.
func plainPath(uri string) string {
	if plain, err := url.PathUnescape(uri); err == nil {
		uri = plain
	}
	return path.Clean(uri)
}

func (s *deltaState) checkProtocol() error {
	const latestVersion = 3
	if m := s.latest.MetaData; m != nil && !strings.EqualFold(cmp.Or(m.Configuration["delta.columnMapping.mode"], "none"), "none") {
		return errors.New("it renames its columns by column mapping, which is not read")
	}
	p := s.latest.Protocol
	if p == nil {
		return nil
	}
	if p.MinReaderVersion > latestVersion {
		return fmt.Errorf("it needs a reader of version %d", p.MinReaderVersion)
	}
	for _, feature := range p.ReaderFeatures {
		if !slices.Contains(knownFeatures, feature) {
			return fmt.Errorf("it needs the reader feature %.40q, which is not known", feature)
		}
	}
	return nil
}

var uriScheme = regexp.MustCompile(`^\w[\w+.-]*:/`)

// files lists the table's files in and below some of its folders, in the order in which they were added.
func (s *deltaState) files(below []string) (files []File, _ error) {
	live := slices.DeleteFunc(slices.Collect(maps.Values(s.added)), func(f *deltaFile) bool { return f == nil })
	slices.SortFunc(live, func(a, b *deltaFile) int { return a.order - b.order })
	prefix, nulls := "", s.nullColumns()
	var fixed []table.Constant // by the folders that were named, which give no columns
	for _, folder := range below {
		prefix, fixed = prefix+folder+"/", withPartition(fixed, folder)
	}
	for _, f := range live {
		rest, inside := strings.CutPrefix(f.Path, prefix)
		switch {
		case uriScheme.MatchString(f.Path) || !filepath.IsLocal(filepath.FromSlash(f.Path)):
			return nil, fmt.Errorf("its log refers to %.80q, outside its folder", f.Path)
		case !inside:
			continue
		case f.DeletionVector != nil:
			return nil, errDeletionVectors
		}
		constants := slices.DeleteFunc(s.partitionOf(f), func(c table.Constant) bool {
			return slices.ContainsFunc(fixed, func(named table.Constant) bool { return named.Name == c.Name })
		})
		files = append(files, File{Path: filepath.FromSlash(rest), Constants: append(constants, nulls...)})
	}
	return files, nil
}

// partitionOf takes the log's word, since a writer need not name its folders after the values.
func (s *deltaState) partitionOf(f *deltaFile) (constants []table.Constant) {
	if s.latest.MetaData == nil {
		for folder := range strings.SplitSeq(path.Dir(f.Path), "/") {
			constants = withPartition(constants, folder)
		}
		return constants
	}
	for _, name := range s.latest.MetaData.PartitionColumns {
		constants = append(constants, table.Constant{Name: name, Cell: f.PartitionValues[name]})
	}
	return constants
}

// nullColumns gives each column of a schema that has changed an empty constant, which a file takes only if it lacks the column.
func (s *deltaState) nullColumns() (constants []table.Constant) {
	if !s.newColumns {
		return nil
	}
	var schema struct{ Fields []struct{ Name string } }
	_ = json.Unmarshal([]byte(s.latest.MetaData.SchemaString), &schema) // without it, each file has its own columns
	for _, field := range schema.Fields {
		if !slices.Contains(s.latest.MetaData.PartitionColumns, field.Name) {
			constants = append(constants, table.Constant{Name: field.Name})
		}
	}
	return constants
}
