package workbook

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/vkann/vkann/internal/base/limits"
)

// book is an unpacked file, with what all its sheets share.
type book struct {
	*excelize.File
	size     int               // unpacked
	sheets   map[string][]byte // the XML, by the sheet's name
	shared   []string          // the texts that cells refer to by number
	formats  []format          // by style
	from1904 bool              // dates count from 1904, and not from 1900
}

func openBook(r *io.SectionReader) (*book, error) {
	size, err := checkArchive(r)
	if err != nil {
		return nil, err
	}
	file, err := excelize.OpenReader(r, excelize.Options{UnzipSizeLimit: limits.WorkbookBytes, UnzipXMLSizeLimit: limits.WorkbookBytes})
	if err != nil {
		return nil, damaged(err)
	}
	b := &book{File: file, size: size, sheets: map[string][]byte{}, formats: formatsOf(file)}
	if err := b.findParts(); err != nil {
		return nil, damaged(err)
	}
	b.from1904 = file.WorkBook.WorkbookPr != nil && file.WorkBook.WorkbookPr.Date1904
	return b, nil
}

// checkArchive gives the unpacked size from the archive's directory. The zip reader holds each part to the size that it states.
func checkArchive(r *io.SectionReader) (int, error) {
	archive, err := zip.NewReader(r, r.Size())
	if err != nil {
		return 0, damaged(err)
	}
	if !slices.ContainsFunc(archive.File, func(f *zip.File) bool {
		return strings.HasPrefix(f.Name, "xl") && strings.HasSuffix(f.Name, ".xml") && strings.Contains(f.Name, "workbook")
	}) {
		return 0, errors.New("it is a zip archive, such as .ods, .xlsb or .npz, and no .xlsx: save the data as .xlsx, CSV or .npy")
	}
	var unpacked float64
	for _, f := range archive.File {
		unpacked += float64(f.UncompressedSize64)
	}
	if unpacked > limits.WorkbookBytes {
		return 0, fmt.Errorf("it unpacks to %.0f MiB, and the limit for .xlsx is %d MiB; save the sheet as CSV or Parquet", unpacked/(1<<20), limits.WorkbookBytes>>20)
	}
	return int(unpacked), nil
}

// findParts follows the workbook's links to its sheets and its shared texts, which the library keeps to itself.
func (b *book) findParts() error {
	parts := map[string][]byte{} // whose names have no case
	b.Pkg.Range(func(key, value any) bool {
		name, _ := key.(string)
		parts[strings.ToLower(name)], _ = value.([]byte)
		return true
	})
	links, err := b.linksOf(parts, "")
	main := slices.IndexFunc(links, func(l link) bool { return path.Base(l.Type) == "officeDocument" })
	if err != nil || main < 0 {
		return errors.New("it does not say where its workbook is")
	}
	links, err = b.linksOf(parts, links[main].Target)
	if err != nil {
		return err
	}
	byID, shared := map[string][]byte{}, parts["xl/sharedstrings.xml"]
	for _, l := range links {
		byID[l.ID] = parts[l.Target]
		if path.Base(l.Type) == "sharedStrings" && parts[l.Target] != nil {
			shared = parts[l.Target]
		}
	}
	for _, sheet := range b.WorkBook.Sheets.Sheet {
		b.sheets[sheet.Name] = byID[sheet.ID]
	}
	b.shared, err = readSharedTexts(b.newDecoder(shared))
	return err
}

type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:",attr"`
	Target string `xml:",attr"`
}

// linksOf reads a part's relationships, and turns their targets into the keys of parts.
func (b *book) linksOf(parts map[string][]byte, part string) ([]link, error) {
	var list struct{ Relationship []link }
	folder, name := path.Split(part)
	err := b.newDecoder(parts[folder+"_rels/"+name+".rels"]).Decode(&list)
	for i, l := range list.Relationship {
		target := strings.ToLower(strings.ReplaceAll(l.Target, `\`, "/"))
		if !path.IsAbs(target) {
			target = "/" + folder + target
		}
		list.Relationship[i].Target = path.Clean(target)[1:]
	}
	return list.Relationship, err
}

func (b *book) newDecoder(text []byte) *xml.Decoder {
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = b.CharsetReader
	return decoder
}
