package vk

import (
	"errors"
	"runtime"
	"sync"
	"unsafe"

	"github.com/vkann/vkann/vk/internal/abi"
)

const apiVersion11 = 1<<22 | 1<<12

// Loaders and drivers have had races in creating and destroying instances.
var instanceLifecycle sync.Mutex

type instance struct {
	abi.InstanceFuncs
	handle    abi.Instance
	validator *validator // nil without validation
}

func newInstance(validate bool, extensions ...string) (*instance, error) {
	instanceLifecycle.Lock()
	defer instanceLifecycle.Unlock()
	find, err := abi.InstanceFinder(0)
	if err != nil {
		return nil, unavailable(err)
	}
	var global abi.GlobalFuncs
	if err := global.Load(find); err != nil {
		return nil, unavailable(err)
	}
	in := &instance{}
	in.handle, err = createInstance(&global, validate, extensions)
	if err != nil {
		return nil, err
	}
	find, err = abi.InstanceFinder(in.handle)
	if err == nil {
		err = in.Load(find)
	}
	if err != nil {
		return nil, unavailable(err)
	}
	if validate {
		in.validator, err = newValidator(in.handle, find)
		if err != nil {
			in.DestroyInstance(in.handle, nil)
			return nil, err
		}
	}
	return in, nil
}

func createInstance(global *abi.GlobalFuncs, validate bool, extensions []string) (abi.Instance, error) {
	offered, err := extensionNames(func(count *uint32, items *abi.ExtensionProperties) abi.Result {
		return global.EnumerateInstanceExtensionProperties(nil, count, items)
	})
	if err != nil {
		return 0, unavailable(err)
	}

	var pins runtime.Pinner
	defer pins.Unpin()
	info := abi.InstanceCreateInfo{
		SType:            abi.TypeInstanceCreateInfo,
		PApplicationInfo: pinned(&pins, &abi.ApplicationInfo{SType: abi.TypeApplicationInfo, ApiVersion: apiVersion11}),
	}
	var layers []string
	if name := "VK_KHR_portability_enumeration"; offered[name] { // or MoltenVK stays hidden
		extensions = append(extensions, name)
		info.Flags = abi.InstanceCreateEnumeratePortabilityBitKhr
	}
	if validate {
		layers = []string{"VK_LAYER_KHRONOS_validation"}
		extensions = append(extensions, "VK_EXT_debug_utils", "VK_EXT_validation_features")
		info.PNext = unsafe.Pointer(pinned(&pins, &abi.ValidationFeaturesEXT{
			SType:                         abi.TypeValidationFeaturesEXT,
			EnabledValidationFeatureCount: 1,
			PEnabledValidationFeatures:    pinnedSlice(&pins, []uint32{abi.ValidationFeatureEnableSynchronizationValidationExt}),
		}))
	}
	info.EnabledLayerCount, info.PpEnabledLayerNames = uint32(len(layers)), pinnedStrings(&pins, layers)
	info.EnabledExtensionCount, info.PpEnabledExtensionNames = uint32(len(extensions)), pinnedStrings(&pins, extensions)

	var handle abi.Instance
	result := global.CreateInstance(&info, nil, &handle)
	if result == abi.ErrorLayerNotPresent {
		return 0, errors.New("validation needs the Khronos validation layer (Debian: vulkan-validationlayers)")
	}
	if err := check("vkCreateInstance", result); err != nil {
		return 0, unavailable(err)
	}
	return handle, nil
}

func extensionNames(call func(*uint32, *abi.ExtensionProperties) abi.Result) (map[string]bool, error) {
	extensions, err := enumerate("listing Vulkan extensions", call)
	names := map[string]bool{}
	for i := range extensions {
		names[abi.GoString(&extensions[i].ExtensionName[0])] = true
	}
	return names, err
}

// close reports what the validation layer said last, leaked objects included.
func (in *instance) close() error {
	instanceLifecycle.Lock()
	defer instanceLifecycle.Unlock()
	in.validator.close(in.handle)
	in.DestroyInstance(in.handle, nil)
	return in.validator.drain()
}
