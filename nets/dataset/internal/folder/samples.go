package folder

import (
	"bytes"
	"slices"

	"github.com/vkann/vkann/internal/fcs"
	"github.com/vkann/vkann/nets/dataset/internal/checks"
	"github.com/vkann/vkann/nets/dataset/internal/source"
)

// chooseSamples takes a folder's FCS files. What lies beside them is usually about them, such as a list of the patients, a
// spillover matrix or results, and is left out. The others are the tables that may well be samples too.
func chooseSamples(tables []File, root string, log *checks.Log) (samples, others []File) {
	var labelled, beside []File
	var first *fcs.DataSet
	for _, f := range tables {
		if f.kind != fcsFile {
			beside = append(beside, f)
		} else if d := dataSetOf(f.Path); d != nil && d.HasAdded() {
			labelled = append(labelled, f)
		} else {
			samples = append(samples, f)
			if first == nil {
				first = d
			}
		}
	}
	if samples == nil {
		samples = labelled
	} else if labelled != nil {
		log.Note("beside-samples", root, "left out %s, which vkann wrote with its results; name such files to read them", describe(labelled, root))
	}
	for _, f := range beside {
		if f.kind == parquetFile || first != nil && holdsEvents(headOf(f.Path), first) {
			others = append(others, f)
		}
	}
	if len(others) == 0 && beside != nil {
		log.Note("beside-samples", root, "read its FCS files, and not %s", describe(beside, root))
	}
	return samples, others
}

// dataSetOf is for a look at a file's keywords. It is nil if that cannot be had cheaply, or at all, which reading the file will report.
func dataSetOf(path string) *fcs.DataSet {
	s := source.Peek(path)
	if s == nil {
		return nil
	}
	defer s.Close()
	if s.File == nil {
		return nil
	}
	d, _ := fcs.Open(s.File, 1, nil)
	return d
}

// holdsEvents reports whether a text has most of a sample's stains as its columns, and more rows than their spillover matrix would.
func holdsEvents(head []byte, sample *fcs.DataSet) bool {
	header, body, _ := bytes.Cut(head, []byte("\n"))
	names := map[string]bool{}
	for _, name := range bytes.FieldsFunc(header, isSeparator) {
		channel, _, _ := bytes.Cut(name, []byte(" :: ")) // FlowJo adds the marker
		names[fcs.Key(string(channel))] = true
	}
	delete(names, "")
	stains := sample.Stains()
	shared := slices.DeleteFunc(slices.Clone(stains), func(i int) bool {
		return !names[fcs.Key(sample.Channels[i].Name)] && !names[fcs.Key(sample.Channels[i].Marker)]
	})
	return 2*len(shared) > len(stains) && bytes.Count(bytes.TrimSpace(body), []byte("\n")) > len(sample.Channels)
}
