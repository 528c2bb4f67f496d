package workbook

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// cell is a cell as the file stores it. Columns count from 0, and rows from 1.
type cell struct {
	row, column int
	kind        string // the attribute t, such as "s" for a shared text
	style       int
	stored      string
	hasValue    bool
	hasFormula  bool
	spill       string // the range that an array formula fills
}

// cellReader reads a sheet's rows from its XML. The library's row reader cannot serve: it gives a cell that it fails on as
// empty, ends the sheet at a fault without a word, rounds to 15 digits, and does not tell which cells are formulas.
type cellReader struct {
	book    *book
	decoder *xml.Decoder
	begun   bool // the rows have
	ended   bool
	number  int    // of the last row that was read from the XML
	cells   []cell // of that row
}

func (b *book) newCellReader(sheet string) *cellReader {
	return &cellReader{book: b, decoder: b.newDecoder(b.sheets[sheet])}
}

// next reads the next row that the file stores, or returns io.EOF.
func (r *cellReader) next() error {
	last := r.number
	err := r.readRow()
	switch {
	case err != nil && (r.begun || !errors.Is(err, io.EOF)): // a chart has a sheet without rows
		return damaged(fmt.Sprintf("a sheet cannot be read past row %d: %v", last, err))
	case err != nil || r.ended:
		return io.EOF
	}
	return nil
}

func (r *cellReader) readRow() error {
	r.cells = r.cells[:0]
	for !r.ended {
		token, err := r.decoder.RawToken()
		if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			switch token.Name.Local {
			case "sheetData":
				r.begun = true
			case "row":
				err = r.startRow(token)
			case "c":
				err = r.readCell(token)
			}
		case xml.EndElement:
			if token.Name.Local == "row" {
				return nil
			}
			r.ended = token.Name.Local == "sheetData"
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *cellReader) startRow(start xml.StartElement) (err error) {
	number, given := r.number+1, attribute(start, "r")
	if given != "" {
		number, err = strconv.Atoi(given)
	}
	if err != nil || number <= r.number || number > excelize.TotalRows || len(r.cells) > 0 {
		return fmt.Errorf("row %.20q is out of place", given)
	}
	r.number = number
	return nil
}

func (r *cellReader) readCell(start xml.StartElement) (err error) {
	c := cell{row: r.number, kind: attribute(start, "t")}
	if style := attribute(start, "s"); style != "" {
		c.style, err = strconv.Atoi(style)
	}
	if name := attribute(start, "r"); name != "" && err == nil {
		c.column, err = excelize.ColumnNameToNumber(strings.TrimRight(name, "0123456789"))
		c.column--
	} else if len(r.cells) > 0 {
		c.column = r.cells[len(r.cells)-1].column + 1
	}
	if err == nil && c.column >= excelize.MaxColumns {
		err = excelize.ErrColumnNumber
	}
	for err == nil {
		var token xml.Token
		token, err = r.decoder.RawToken()
		switch token := token.(type) {
		case xml.StartElement:
			var text string
			text, err = readText(r.decoder, token)
			switch token.Name.Local {
			case "v", "is":
				c.stored, c.hasValue = c.stored+text, true
			case "f":
				c.hasFormula = true
				if attribute(token, "t") == "array" {
					c.spill = attribute(token, "ref")
				}
			}
		case xml.EndElement:
			if token.Name.Local != "c" {
				return errors.New("a cell is not closed")
			}
			r.cells = append(r.cells, c)
			return nil
		}
	}
	return err
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return strings.TrimSpace(a.Value)
		}
	}
	return ""
}

// readText reads up to the end of a value, or of a text in several runs. It leaves out the reading aids of Japanese texts.
func readText(decoder *xml.Decoder, start xml.StartElement) (string, error) {
	var text strings.Builder
	for open := append(make([]string, 0, 4), start.Name.Local); len(open) > 0; {
		token, err := decoder.RawToken()
		if err != nil {
			return "", err
		}
		inner := open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			open = append(open, token.Name.Local)
		case xml.EndElement:
			if token.Name.Local != inner {
				return "", fmt.Errorf("the element %.20q is not closed", inner)
			}
			open = open[:len(open)-1]
		case xml.CharData:
			if inner == "v" || inner == "t" && len(open) > 1 && open[len(open)-2] != "rPh" {
				text.Write(token)
			}
		}
	}
	return unescape(text.String()), nil
}

// A character that XML cannot hold is stored by its code, such as _x000D_.
var escaped = regexp.MustCompile(`_x[[:xdigit:]]{4}_`)

func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escaped.ReplaceAllStringFunc(text, func(code string) string {
		character, _ := strconv.ParseUint(code[2:6], 16, 16) // which the pattern has checked
		return string(rune(character))
	})
}

func readSharedTexts(decoder *xml.Decoder) (texts []string, _ error) {
	for {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return texts, nil
		}
		if start, is := token.(xml.StartElement); is && start.Name.Local == "si" {
			var text string
			text, err = readText(decoder, start)
			texts = append(texts, text)
		}
		if err != nil {
			return nil, err
		}
	}
}

// name is such as B7.
func (c cell) name() string {
	name, _ := excelize.CoordinatesToCellName(c.column+1, c.row) // the reader has checked both
	return name
}
