package vk

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"unsafe"

	"github.com/vkann/vkann/vk/internal/abi"
	"github.com/vkann/vkann/vk/internal/reflectspv"
)

// Pipeline is a compute shader, specialised and compiled.
type Pipeline struct {
	device    *Device
	shader    *reflectspv.Shader
	setLayout abi.DescriptorSetLayout
	layout    abi.PipelineLayout
	handle    abi.Pipeline // 0 once closed
}

// NewPipeline compiles the entry point "main" of a SPIR-V module, with
// constants[i] as the bits of its specialisation constant i. The module must be
// valid: drivers do not check it. One that needs a feature or a version of SPIR-V
// that the device was not opened with gives [errors.ErrUnsupported].
func (d *Device) NewPipeline(spirv []byte, constants ...uint32) (*Pipeline, error) {
	shader, err := reflectspv.Parse(spirv, constants)
	if err != nil {
		return nil, err
	}
	if err := fits(shader, d.Limits()); err != nil {
		return nil, err
	}
	if err := d.physical.supports(shader); err != nil {
		return nil, err
	}
	p := &Pipeline{device: d, shader: shader}
	err = d.locked(func() error {
		d.pipelines[p] = struct{}{}
		if err := p.createLayout(); err != nil {
			return err
		}
		err := p.compile(constants)
		if err != nil && d.cache.hasSaved && !errors.Is(err, ErrDeviceLost) && d.cache.open(d, nil) == nil {
			err = p.compile(constants)
		}
		return err
	})
	if err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func fits(shader *reflectspv.Shader, limits Limits) error {
	storage := 0
	for _, binding := range shader.Bindings {
		if !binding.Uniform {
			storage++
		}
	}
	size := shader.WorkgroupSize
	for _, use := range []struct {
		what       string
		need, have int
	}{
		{"storage buffers", storage, limits.StorageBuffers},
		{"bytes of push constants", shader.PushConstants, limits.PushConstants},
		{"bytes of shared memory", shader.SharedMemory, limits.SharedMemory},
		{"invocations along x", size[0], limits.WorkgroupSize[0]},
		{"invocations along y", size[1], limits.WorkgroupSize[1]},
		{"invocations along z", size[2], limits.WorkgroupSize[2]},
		{"invocations in a workgroup", size[0] * size[1] * size[2], limits.Invocations},
	} {
		if use.need > use.have {
			return fmt.Errorf("the shader needs %d %s, and the device allows %d", use.need, use.what, use.have)
		}
	}
	return nil
}

func descriptorType(binding reflectspv.Binding) uint32 {
	if binding.Uniform {
		return abi.DescriptorTypeUniformBuffer
	}
	return abi.DescriptorTypeStorageBuffer
}

// pushCapacity is at least the guaranteed range, so that padding in the shader's block cannot outgrow it.
func (p *Pipeline) pushCapacity() int {
	return max(p.shader.PushConstants, minimumLimits.PushConstants)
}

func (p *Pipeline) createLayout() error {
	d := p.device
	var pins runtime.Pinner
	defer pins.Unpin()
	var bindings []abi.DescriptorSetLayoutBinding
	for _, b := range p.shader.Bindings {
		bindings = append(bindings, abi.DescriptorSetLayoutBinding{
			Binding: b.Number, DescriptorType: descriptorType(b), DescriptorCount: 1, StageFlags: abi.ShaderStageComputeBit,
		})
	}
	if err := check("vkCreateDescriptorSetLayout", d.api.CreateDescriptorSetLayout(d.handle, &abi.DescriptorSetLayoutCreateInfo{
		SType: abi.TypeDescriptorSetLayoutCreateInfo, BindingCount: uint32(len(bindings)), PBindings: pinnedSlice(&pins, bindings),
	}, nil, &p.setLayout)); err != nil {
		return err
	}
	push := abi.PushConstantRange{StageFlags: abi.ShaderStageComputeBit, Size: uint32(p.pushCapacity())}
	return check("vkCreatePipelineLayout", d.api.CreatePipelineLayout(d.handle, &abi.PipelineLayoutCreateInfo{
		SType:          abi.TypePipelineLayoutCreateInfo,
		SetLayoutCount: 1, PSetLayouts: pinned(&pins, &p.setLayout),
		PushConstantRangeCount: 1, PPushConstantRanges: pinned(&pins, &push),
	}, nil, &p.layout))
}

func (p *Pipeline) compile(constants []uint32) error {
	d := p.device
	var pins runtime.Pinner
	defer pins.Unpin()
	var module abi.ShaderModule
	if err := check("vkCreateShaderModule", d.api.CreateShaderModule(d.handle, &abi.ShaderModuleCreateInfo{
		SType: abi.TypeShaderModuleCreateInfo, CodeSize: uintptr(4 * len(p.shader.Words)), PCode: pinnedSlice(&pins, p.shader.Words),
	}, nil, &module)); err != nil {
		return err
	}
	defer d.api.DestroyShaderModule(d.handle, module, nil)

	entries := make([]abi.SpecializationMapEntry, len(constants))
	for i := range entries {
		entries[i] = abi.SpecializationMapEntry{ConstantID: uint32(i), Offset: uint32(4 * i), Size: 4}
	}
	var flags uint32
	if slices.Contains(p.shader.Capabilities, capabilityCooperativeMatrix) {
		flags = abi.PipelineShaderStageCreateRequireFullSubgroupsBit
	}
	return check("vkCreateComputePipelines", d.api.CreateComputePipelines(d.handle, d.cache.handle, 1, &abi.ComputePipelineCreateInfo{
		SType:  abi.TypeComputePipelineCreateInfo,
		Layout: p.layout,
		Stage: abi.PipelineShaderStageCreateInfo{
			SType:  abi.TypePipelineShaderStageCreateInfo,
			Stage:  abi.ShaderStageComputeBit,
			Flags:  flags,
			Module: module,
			PName:  pinned(&pins, abi.CString("main")),
			PSpecializationInfo: pinned(&pins, &abi.SpecializationInfo{
				MapEntryCount: uint32(len(entries)), PMapEntries: pinnedSlice(&pins, entries),
				DataSize: uintptr(4 * len(constants)), PData: unsafe.Pointer(pinnedSlice(&pins, constants)),
			}),
		},
	}, nil, &p.handle))
}

// Close frees the pipeline, once all submitted work is done. Closing a nil or closed pipeline does nothing.
func (p *Pipeline) Close() {
	if p != nil {
		p.device.mu.Lock()
		defer p.device.mu.Unlock()
		p.device.queue.drain()
		p.destroy()
	}
}

func (p *Pipeline) destroy() {
	d := p.device
	if _, open := d.pipelines[p]; !open {
		return
	}
	d.api.DestroyPipeline(d.handle, p.handle, nil)
	d.api.DestroyPipelineLayout(d.handle, p.layout, nil)
	d.api.DestroyDescriptorSetLayout(d.handle, p.setLayout, nil)
	delete(d.pipelines, p)
	p.handle = 0
}
