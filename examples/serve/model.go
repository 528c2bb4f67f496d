package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/models"
)

// maxRows bounds a request's memory, where a short cell of a categorical column becomes many features.
const maxRows = 10_000

var errRequest = errors.New("bad request")

// model keeps what each request needs, since a Predictor's methods return copies.
type model struct {
	nets.Predictor
	schema           nets.Schema
	columns, classes []string
}

func load(path string) (*model, error) {
	p, err := models.LoadFile(path)
	if err != nil {
		return nil, err
	}
	return &model{Predictor: p, schema: p.Schema(), columns: p.Schema().ColumnNames(), classes: p.Classes()}, nil
}

// answer has only the fields that the model gives.
type answer struct {
	Label   string             `json:"label,omitzero"`
	Winner  *int32             `json:"winner,omitzero"` // as in nets.Prediction: a category, unit, cluster or class
	Score   *float32           `json:"score,omitzero"`
	Cluster *int32             `json:"cluster,omitzero"` // of a map's winner
	Anomaly *bool              `json:"anomaly,omitzero"`
	Values  map[string]float64 `json:"values,omitzero"` // of a regression, by target
	Unseen  []string           `json:"unseen,omitzero"` // the row's categories that training did not have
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
	records := make([]nets.Record, len(rows))
	for i, row := range rows {
		records[i] = m.record(row)
		if records[i] == nil {
			return nil, fmt.Errorf("%w: row %d: want an array of %d values, or an object", errRequest, i+1, len(m.columns))
		}
	}
	x, unseen, err := m.schema.MakeRows(records, m.schema.GapPolicy())
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errRequest, err)
	}
	answers := make([]answer, len(rows))
	for _, u := range unseen {
		answers[u.Row].Unseen = append(answers[u.Row].Unseen, u.Column+"="+u.Value)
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

// record takes an object, or an array in the order of the columns. It is nil for anything else.
func (m *model) record(row json.RawMessage) nets.Record {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(row))
	decoder.UseNumber()        // which keeps all of a timestamp's digits
	_ = decoder.Decode(&value) // the body as a whole was valid
	cells, isArray := value.([]any)
	record, _ := value.(nets.Record)
	if isArray && len(cells) == len(m.columns) {
		record = nets.Record{}
		for i, name := range m.columns {
			record[name] = cells[i]
		}
	}
	return record
}

func (m *model) describe(a *answer, p nets.Prediction, row int) {
	if p.Classes != nil && p.Classes[row] >= 0 {
		a.Label = m.classes[p.Classes[row]]
	}
	if p.Winners != nil {
		a.Winner, a.Score = &p.Winners[row], new(max(p.Scores[row], -math.MaxFloat32)) // JSON has no infinity
	}
	if p.Clusters != nil && m.Kind() == "som" { // in other kinds the winner is the cluster
		a.Cluster = &p.Clusters[row]
	}
	if p.Anomalies != nil {
		a.Anomaly = &p.Anomalies[row]
	}
	if p.Values != nil {
		a.Values = map[string]float64{}
		for t, target := range m.schema.Targets {
			a.Values[target] = p.Values[t][row]
		}
	}
}
