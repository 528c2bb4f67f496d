// Package reflectspv reads from a SPIR-V compute shader what a runtime must know to bind and dispatch it.
package reflectspv

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// Binding is a buffer in descriptor set 0.
type Binding struct {
	Number   uint32
	Uniform  bool
	Writable bool
}

// Shader is the interface of the entry point "main".
type Shader struct {
	Words         []uint32
	Bindings      []Binding // in order of Number
	PushConstants int       // bytes
	SharedMemory  int       // bytes; a lower bound
	WorkgroupSize [3]int

	Version      [2]int // of SPIR-V: major and minor
	Capabilities []uint32
}

// Numbers from the SPIR-V specification.
const (
	magic = 0x07230203

	opEntryPoint, opExecutionMode, opCapability           = 15, 16, 17
	opTypeBool, opTypeInt, opTypeFloat                    = 20, 21, 22
	opTypeVector, opTypeMatrix, opTypeArray, opTypeStruct = 23, 24, 28, 30
	opTypePointer, opConstant, opConstantComposite        = 32, 43, 44
	opSpecConstant, opSpecConstantComposite               = 50, 51
	opSpecConstantOp, opVariable                          = 52, 59
	opDecorate, opMemberDecorate, opCompositeExtract      = 71, 72, 81
	opIAdd, opISub, opIMul, opUDiv, opSDiv                = 128, 130, 132, 134, 135

	specID, bufferBlock, builtIn, nonWritable  = 1, 3, 11, 24
	bindingNumber, descriptorSet, memberOffset = 33, 34, 35
	modelCompute, modeLocalSize, builtInSize   = 5, 17, 25
	classUniform, classWorkgroup               = 2, 4
	classPushConstant, classStorageBuffer      = 9, 12
	wholeObject                                = ^uint32(0)
	nameMain                                   = 'm' | 'a'<<8 | 'i'<<16 | 'n'<<24
)

type decoration struct{ target, member, kind uint32 }

// operands reads as zero past its end, so that a short instruction cannot panic.
type operands []uint32

func (o operands) at(i int) uint32 {
	if i < len(o) {
		return o[i]
	}
	return 0
}

func (o operands) from(i int) operands { return o[min(i, len(o)):] }

// parser relies on SPIR-V's order: decorations first, and every id defined before its use.
type parser struct {
	Shader
	constants   []uint32
	hasMain     bool
	decorations map[decoration]uint32
	values      map[uint32]int
	composites  map[uint32]operands
	sizes       map[uint32]int
	members     map[uint32]int
	pointees    map[uint32]uint32
}

// Parse reads a module, with constants[i] as its specialisation constant i. It does not validate the module.
func Parse(code []byte, constants []uint32) (*Shader, error) {
	if len(code) < 20 || len(code)%4 != 0 || binary.LittleEndian.Uint32(code) != magic {
		return nil, errors.New("not SPIR-V")
	}
	p := parser{
		constants: constants, decorations: map[decoration]uint32{}, values: map[uint32]int{},
		composites: map[uint32]operands{}, sizes: map[uint32]int{}, members: map[uint32]int{}, pointees: map[uint32]uint32{},
	}
	p.Words = make([]uint32, len(code)/4)
	for i := range p.Words {
		p.Words[i] = binary.LittleEndian.Uint32(code[4*i:])
	}
	p.Version = [2]int{int(code[6]), int(code[5])}
	for rest := p.Words[5:]; len(rest) > 0; {
		length := int(rest[0] >> 16)
		if length == 0 || length > len(rest) {
			return nil, fmt.Errorf("the SPIR-V is damaged at word %d", len(p.Words)-len(rest))
		}
		if err := p.instruction(rest[0]&0xffff, rest[1:length]); err != nil {
			return nil, err
		}
		rest = rest[length:]
	}
	if !p.hasMain {
		return nil, errors.New(`the SPIR-V has no compute entry point "main"`)
	}
	slices.SortFunc(p.Bindings, func(a, b Binding) int { return int(a.Number) - int(b.Number) })
	return &p.Shader, nil
}

func (p *parser) decorated(target, member, kind uint32) (uint32, bool) {
	value, ok := p.decorations[decoration{target, member, kind}]
	return value, ok
}

func (p *parser) instruction(op uint32, o operands) error {
	switch op {
	case opCapability:
		p.Capabilities = append(p.Capabilities, o.at(0))
	case opEntryPoint:
		p.hasMain = p.hasMain || o.at(0) == modelCompute && o.at(2) == nameMain && o.at(3) == 0
	case opExecutionMode:
		if o.at(1) == modeLocalSize {
			p.WorkgroupSize = [3]int{int(o.at(2)), int(o.at(3)), int(o.at(4))}
		}
	case opDecorate:
		p.decorations[decoration{o.at(0), wholeObject, o.at(1)}] = o.at(2)
	case opMemberDecorate:
		p.decorations[decoration{o.at(0), o.at(1), o.at(2)}] = o.at(3)
	case opVariable:
		return p.variable(o.at(1), p.pointees[o.at(0)], o.at(2))
	default:
		p.typeDeclaration(op, o.at(0), o.from(1))
		p.constantDeclaration(op, o.at(1), o.from(2))
	}
	return nil
}

func (p *parser) typeDeclaration(op, id uint32, o operands) {
	switch op {
	case opTypeBool:
		p.sizes[id] = 4
	case opTypeInt, opTypeFloat:
		p.sizes[id] = int(o.at(0) / 8)
	case opTypeVector, opTypeMatrix:
		p.sizes[id] = p.sizes[o.at(0)] * int(o.at(1))
	case opTypeArray:
		p.sizes[id] = p.sizes[o.at(0)] * p.values[o.at(1)]
	case opTypeStruct:
		p.members[id] = len(o)
		for i, member := range o {
			offset := p.sizes[id]
			if explicit, ok := p.decorated(id, uint32(i), memberOffset); ok {
				offset = int(explicit)
			}
			p.sizes[id] = max(p.sizes[id], offset+p.sizes[member])
		}
	case opTypePointer:
		p.pointees[id] = o.at(1)
	}
}

func (p *parser) constantDeclaration(op, id uint32, o operands) {
	switch op {
	case opConstant, opSpecConstant:
		p.values[id] = int(o.at(0))
		if i, ok := p.decorated(id, wholeObject, specID); ok && int(i) < len(p.constants) {
			p.values[id] = int(p.constants[i])
		}
	case opConstantComposite, opSpecConstantComposite:
		p.composites[id] = o
		if which, _ := p.decorated(id, wholeObject, builtIn); which == builtInSize {
			p.WorkgroupSize = [3]int{p.values[o.at(0)], p.values[o.at(1)], p.values[o.at(2)]}
		}
	case opSpecConstantOp:
		p.values[id] = p.evaluate(o.at(0), o.at(1), o.at(2))
	}
}

// evaluate covers the arithmetic that sizes arrays, and gives 0 for the rest.
func (p *parser) evaluate(op, left, right uint32) int {
	a, b := p.values[left], p.values[right]
	switch op {
	case opCompositeExtract:
		return p.values[p.composites[left].at(int(right))]
	case opIAdd:
		return a + b
	case opISub:
		return a - b
	case opIMul:
		return a * b
	case opUDiv, opSDiv:
		return a / max(b, 1)
	}
	return 0
}

func (p *parser) variable(id, pointee, class uint32) error {
	switch class {
	case classWorkgroup:
		p.SharedMemory += p.sizes[pointee]
	case classPushConstant:
		p.PushConstants = p.sizes[pointee]
	}
	number, bound := p.decorated(id, wholeObject, bindingNumber)
	if !bound {
		return nil
	}
	set, _ := p.decorated(id, wholeObject, descriptorSet)
	if set != 0 || class != classUniform && class != classStorageBuffer || p.members[pointee] == 0 {
		return fmt.Errorf("set %d, binding %d: only single buffers in set 0 can be bound", set, number)
	}
	_, oldStyleStorage := p.decorated(pointee, wholeObject, bufferBlock)
	binding := Binding{Number: number, Uniform: class == classUniform && !oldStyleStorage}
	if _, readOnly := p.decorated(id, wholeObject, nonWritable); !readOnly && !binding.Uniform {
		for member := range p.members[pointee] {
			_, readOnly = p.decorated(pointee, uint32(member), nonWritable)
			binding.Writable = binding.Writable || !readOnly
		}
	}
	// Several blocks may view one binding.
	if i := slices.IndexFunc(p.Bindings, func(b Binding) bool { return b.Number == number }); i >= 0 {
		p.Bindings[i].Writable = p.Bindings[i].Writable || binding.Writable
		return nil
	}
	p.Bindings = append(p.Bindings, binding)
	return nil
}
