package vk

import (
	"encoding/binary"
	"runtime"

	"github.com/vkann/vkann/vk/internal/abi"
)

// poolCapacity is the number of sets, and of descriptors of each type, in a pool.
const poolCapacity = 1024

// descriptors hands out the descriptor sets of one submission.
type descriptors struct {
	device  *Device
	pools   []abi.DescriptorPool
	inUse   int // pools
	room    int // descriptors left in the last pool in use
	written map[string]abi.DescriptorSet
	key     []byte
}

// set returns a set that binds ranges for p. Dispatches with the same bindings share one.
func (s *descriptors) set(p *Pipeline, ranges []Range) (abi.DescriptorSet, error) {
	s.key = binary.LittleEndian.AppendUint64(s.key[:0], uint64(p.setLayout))
	for _, r := range ranges {
		for _, part := range [...]uint64{uint64(r.buffer.handle), uint64(r.start), uint64(r.end)} {
			s.key = binary.LittleEndian.AppendUint64(s.key, part)
		}
	}
	if set, ok := s.written[string(s.key)]; ok {
		return set, nil
	}
	pool, err := s.poolWithRoom(len(ranges))
	if err != nil {
		return 0, err
	}

	d := s.device
	var pins runtime.Pinner
	defer pins.Unpin()
	var set abi.DescriptorSet
	if err := check("vkAllocateDescriptorSets", d.api.AllocateDescriptorSets(d.handle, &abi.DescriptorSetAllocateInfo{
		SType: abi.TypeDescriptorSetAllocateInfo, DescriptorPool: pool, DescriptorSetCount: 1, PSetLayouts: pinned(&pins, &p.setLayout),
	}, &set)); err != nil {
		return 0, err
	}
	writes := make([]abi.WriteDescriptorSet, len(ranges))
	for i, binding := range p.shader.Bindings {
		r := ranges[i]
		writes[i] = abi.WriteDescriptorSet{
			SType: abi.TypeWriteDescriptorSet, DstSet: set, DstBinding: binding.Number,
			DescriptorCount: 1, DescriptorType: descriptorType(binding),
			PBufferInfo: pinned(&pins, &abi.DescriptorBufferInfo{Buffer: r.buffer.handle, Offset: uint64(r.start), Range: uint64(r.size())}),
		}
	}
	d.api.UpdateDescriptorSets(d.handle, uint32(len(writes)), &writes[0], 0, nil)
	s.written[string(s.key)] = set
	return set, nil
}

func (s *descriptors) poolWithRoom(count int) (abi.DescriptorPool, error) {
	if s.room < count {
		if s.inUse == len(s.pools) {
			if err := s.addPool(); err != nil {
				return 0, err
			}
		}
		s.inUse, s.room = s.inUse+1, poolCapacity
	}
	s.room -= count
	return s.pools[s.inUse-1], nil
}

func (s *descriptors) addPool() error {
	d := s.device
	var pins runtime.Pinner
	defer pins.Unpin()
	sizes := []abi.DescriptorPoolSize{
		{Type: abi.DescriptorTypeStorageBuffer, DescriptorCount: poolCapacity},
		{Type: abi.DescriptorTypeUniformBuffer, DescriptorCount: poolCapacity},
	}
	var pool abi.DescriptorPool
	if err := check("vkCreateDescriptorPool", d.api.CreateDescriptorPool(d.handle, &abi.DescriptorPoolCreateInfo{
		SType: abi.TypeDescriptorPoolCreateInfo, MaxSets: poolCapacity, PoolSizeCount: uint32(len(sizes)), PPoolSizes: pinnedSlice(&pins, sizes),
	}, nil, &pool)); err != nil {
		return err
	}
	s.pools = append(s.pools, pool)
	return nil
}

func (s *descriptors) reset() error {
	d := s.device
	for _, pool := range s.pools[:s.inUse] {
		if err := check("vkResetDescriptorPool", d.api.ResetDescriptorPool(d.handle, pool, 0)); err != nil {
			return err
		}
	}
	s.inUse, s.room, s.written = 0, 0, map[string]abi.DescriptorSet{}
	return nil
}

func (s *descriptors) close() {
	for _, pool := range s.pools {
		s.device.api.DestroyDescriptorPool(s.device.handle, pool, nil)
	}
}
