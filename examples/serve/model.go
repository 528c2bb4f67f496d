package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/som"
)

// maxRows bounds a request's memory, where a short cell of a categorical column becomes many features.
const maxRows = 10_000

var errRequest = errors.New("bad request")

// model keeps what each request needs, since a Predictor's methods return copies.
type model struct {
	nets.Predictor
	schema   nets.Schema
	columns  []nets.Source
	classes  []string
	clusters []int32 // of a map's units
}

func load(path string) (*model, error) {
	p, err := models.LoadFile(path)
	if err != nil {
		return nil, err
	}
	m := &model{Predictor: p, schema: p.Schema(), columns: p.Schema().Sources(), classes: p.Classes()}
	if units, ok := p.(*som.Model); ok {
		m.clusters = units.Clusters()
	}
	return m, nil
}

// answer has only the fields that the model gives.
type answer struct {
	Label   string             `json:"label,omitzero"`
	Winner  *int32             `json:"winner,omitzero"` // as in nets.Prediction: a category, unit, cluster or class
	Score   *float32           `json:"score,omitzero"`
	Cluster *int32             `json:"cluster,omitzero"` // of a map's winner
	Values  map[string]float64 `json:"values,omitzero"`  // of a regression, by target
	Unseen  []string           `json:"unseen,omitzero"`  // the row's categories that training did not have
}

// classify takes a JSON array of rows.
func (m *model) classify(ctx context.Context, device *nets.Device, body []byte) ([]answer, error) {
	var rows []json.RawMessage
	if err := json.Unmarshal(body, &rows); err != nil {
		return nil, fmt.Errorf("%w: want a JSON array of rows: %w", errRequest, err)
	}
	if len(rows) == 0 || len(rows) > maxRows {
		return nil, fmt.Errorf("%w: %d rows: want 1 to %d", errRequest, len(rows), maxRows)
	}
	x, answers := nets.Matrix{Cols: len(m.schema.Means), Remainders: map[int][]float64{}}, make([]answer, len(rows))
	for i, row := range rows {
		cells, err := m.cells(row)
		if err == nil {
			answers[i].Unseen, err = m.appendRow(&x, cells)
		}
		if err != nil {
			return nil, fmt.Errorf("%w: row %d: %w", errRequest, i+1, err)
		}
	}
	p, err := m.Predict(ctx, device, x)
	if err != nil {
		return nil, err
	}
	for i := range answers {
		m.describe(&answers[i], p, i)
	}
	return answers, nil
}

// cells puts a row, which is an array or an object, in the order of the columns. An object's other keys are passed over.
func (m *model) cells(row json.RawMessage) (cells []json.RawMessage, _ error) {
	var named map[string]json.RawMessage
	if json.Unmarshal(row, &named) != nil {
		if json.Unmarshal(row, &cells) != nil || len(cells) != len(m.columns) {
			return nil, fmt.Errorf("want an array of %d values, or an object", len(m.columns))
		}
		return cells, nil
	}
	for _, column := range m.columns {
		if column.Name == "" {
			return nil, errors.New("the model's columns have no names: want an array")
		}
		if named[column.Name] == nil {
			return nil, fmt.Errorf("it has no column %q", column.Name)
		}
		cells = append(cells, named[column.Name])
	}
	return cells, nil
}

func (m *model) appendRow(x *nets.Matrix, cells []json.RawMessage) (unseen []string, _ error) {
	x.Rows, x.Values = x.Rows+1, append(x.Values, make([]float32, x.Cols)...)
	row := x.Row(x.Rows - 1)
	for j, column := range m.columns {
		var cell any
		_ = json.Unmarshal(cells[j], &cell) // a number out of range leaves it nil
		text, isText := cell.(string)
		number, isNumber := cell.(float64)
		switch {
		case cell == nil || isNumber && slices.Contains(m.schema.NoData, number):
			return nil, fmt.Errorf("column %d %q: %.40s is no value", j+1, column.Name, cells[j])
		case column.Categories != nil:
			if !isText { // such as 3 or true
				text = string(cells[j])
			}
			if !column.Encode(row, text) {
				unseen = append(unseen, column.Name+"="+text)
			}
		case !isNumber:
			return nil, fmt.Errorf("column %d %q: %.40s is not a number", j+1, column.Name, cells[j])
		default:
			row[column.First] = float32(number)
			if _, precise := m.schema.Precise[column.First]; precise { // such as a timestamp
				x.Remainders[column.First] = append(x.Remainders[column.First], number-float64(float32(number)))
			}
		}
	}
	return unseen, nil
}

func (m *model) describe(a *answer, p nets.Prediction, row int) {
	if p.Classes != nil && p.Classes[row] >= 0 {
		a.Label = m.classes[p.Classes[row]]
	}
	if p.Winners != nil {
		a.Winner, a.Score = &p.Winners[row], new(max(p.Scores[row], -math.MaxFloat32)) // JSON has no infinity
	}
	if m.clusters != nil {
		a.Cluster = &m.clusters[p.Winners[row]]
	}
	if p.Values != nil {
		a.Values = map[string]float64{}
		for t, target := range m.schema.Targets {
			a.Values[target] = p.Values[t][row]
		}
	}
}
