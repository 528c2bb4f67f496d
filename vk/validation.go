package vk

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"github.com/vkann/vkann/internal/dl"
	"github.com/vkann/vkann/vk/internal/abi"
)

// validator collects the validation layer's messages. A nil one has none.
type validator struct {
	funcs     abi.DebugFuncs
	messenger abi.DebugUtilsMessengerEXT
	key       *uint64 // its address comes back with every message

	mu       sync.Mutex
	messages []error
}

const maxValidationMessages = 8

var validators sync.Map // by key

// Callbacks are never freed, so the process shares one.
var validationCallback = sync.OnceValue(func() uintptr {
	return dl.Callback(func(_, _ uintptr, data *abi.DebugUtilsMessengerCallbackDataEXT, key *uint64) uintptr {
		if found, ok := validators.Load(key); ok {
			found.(*validator).add(abi.GoString(data.PMessage))
		}
		return 0
	})
})

func newValidator(in abi.Instance, find abi.Finder) (*validator, error) {
	v := &validator{key: new(uint64)}
	if err := v.funcs.Load(find); err != nil {
		return nil, err
	}
	info := abi.DebugUtilsMessengerCreateInfoEXT{
		SType:           abi.TypeDebugUtilsMessengerCreateInfoEXT,
		MessageSeverity: abi.DebugUtilsMessageSeverityWarningBitExt | abi.DebugUtilsMessageSeverityErrorBitExt,
		MessageType:     abi.DebugUtilsMessageTypeValidationBitExt | abi.DebugUtilsMessageTypePerformanceBitExt,
		PfnUserCallback: validationCallback(),
		PUserData:       unsafe.Pointer(v.key),
	}
	if err := check("vkCreateDebugUtilsMessengerEXT", v.funcs.CreateDebugUtilsMessengerEXT(in, &info, nil, &v.messenger)); err != nil {
		return nil, err
	}
	validators.Store(v.key, v)
	return v, nil
}

func (v *validator) add(message string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if len(v.messages) < maxValidationMessages {
		v.messages = append(v.messages, fmt.Errorf("validation layer: %s", message))
	}
}

// drain returns the messages since the last call.
func (v *validator) drain() error {
	if v == nil {
		return nil
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	err := errors.Join(v.messages...)
	v.messages = nil
	return err
}

func (v *validator) close(in abi.Instance) {
	if v != nil {
		v.funcs.DestroyDebugUtilsMessengerEXT(in, v.messenger, nil)
		validators.Delete(v.key)
	}
}
