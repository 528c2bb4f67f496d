package door

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/message"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/parzen"
)

// heldModel is a model that the host has a number for.
type heldModel struct {
	nets.Predictor
	description *models.Description
	schema      nets.Schema
	classes     int
	// rowJob is the work of answering one row. It is estimated once, which for some kinds takes a sample.
	rowJob      func() nets.Job
	hasAnswered atomic.Bool

	mu          sync.Mutex
	classifiers map[*nets.Device]nets.Classifier
}

// hold gives a model the number New.
func (c *call) hold(m nets.Predictor) *heldModel {
	held := &heldModel{Predictor: m, description: models.Describe(m), schema: m.Schema(), classes: len(m.Classes()), classifiers: map[*nets.Device]nets.Classifier{}}
	held.rowJob = sync.OnceValue(func() nets.Job { return held.description.Job(1) })
	c.door.mu.Lock()
	defer c.door.mu.Unlock()
	c.door.models[c.New] = held
	return held
}

// model is the one with the number Model.
func (c *call) model() *heldModel {
	c.door.mu.Lock()
	defer c.door.mu.Unlock()
	return c.door.models[c.Model]
}

// classifierOn keeps the model on each device that it has run on, until it is released.
func (m *heldModel) classifierOn(device *nets.Device) (classifier nets.Classifier, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	classifier = m.classifiers[device]
	if classifier == nil {
		classifier, err = models.NewClassifierFor(device, m.Predictor, models.Extras{})
	}
	if err == nil {
		m.classifiers[device] = classifier
	}
	return classifier, err
}

// release forgets Model, which no call may be using. A large one's memory is back with the system when it returns.
func (c *call) release() (result, error) {
	const largeModel = 1 << 21 // operations for a row, which are about three for each value that it holds
	cost, err := c.forget()
	if cost > largeModel {
		runtime.GC() // which moves the classifiers' pooled buffers to where the next collection frees them
		debug.FreeOSMemory()
	}
	return nil, err
}

func (c *call) forget() (rowCost float64, err error) {
	c.door.mu.Lock()
	m := c.door.models[c.Model]
	delete(c.door.models, c.Model)
	c.door.mu.Unlock()
	if m == nil {
		return 0, nil
	}
	for _, classifier := range m.classifiers {
		err = errors.Join(err, classifier.Close())
	}
	return m.description.RowCost, err
}

// load makes the model New from a Path or from Bytes, and returns its description.
func (c *call) load() (_ result, err error) {
	var m nets.Predictor
	if c.Path != nil {
		m, err = models.LoadFile(string(values[byte](c.Path)))
	} else {
		m, err = models.Load(bytes.NewReader(values[byte](c.Bytes)))
	}
	if err != nil {
		return nil, err
	}
	return result{"model": c.describe(c.hold(m))}, nil
}

// save writes Model to a Path. Without Force, it replaces only a model or an empty file.
func (c *call) save() (result, error) {
	path := string(values[byte](c.Path))
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 && !c.Force {
		if _, err := models.IsCheckpointFile(path); errors.Is(err, nets.ErrNotModel) {
			return nil, message.New("%w, and is no vkann model; %s replaces it", fmt.Errorf("%s: %w", path, fs.ErrExist), message.Set("force", "True"))
		}
	}
	return nil, nets.SaveFile(path, c.model())
}

// encode returns the contents of Model's file.
func (c *call) encode() (result, error) {
	var file bytes.Buffer
	if err := c.model().Save(&file); err != nil {
		return nil, err
	}
	return result{"bytes": lend(c, file.Bytes())}, nil
}

// storedRows returns the rows that the Parzen model Model keeps, in the data's own units, with any weights.
func (c *call) storedRows() (result, error) {
	m := c.model().Predictor.(*parzen.Model)
	return result{"rows": lendExactly(c, m.Rows(true).Matrix), "weights": lend(c, m.RowWeights())}, nil
}
