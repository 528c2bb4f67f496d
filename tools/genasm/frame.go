package main

import (
	"github.com/mmcloughlin/avo/gotypes"
	avo "github.com/mmcloughlin/avo/operand"
)

// frame finds a routine's arguments and results, which have the same places on amd64 and arm64.
type frame struct{ *gotypes.Signature }

func frameOf(signature string) frame { return frame{must(gotypes.ParseSignature(signature))} }

func (f frame) argument(name argument) avo.Mem {
	return must(f.Params().Lookup(string(name)).Resolve()).Addr
}

func (f frame) sliceBase(name string) avo.Mem {
	return must(f.Params().Lookup(name).Base().Resolve()).Addr
}

func (f frame) sliceLength(name string) avo.Mem {
	return must(f.Params().Lookup(name).Len().Resolve()).Addr
}

func (f frame) result(i int) avo.Mem { return must(f.Results().At(i).Resolve()).Addr }

func (f frame) returnsDouble() bool {
	return must(f.Results().At(0).Resolve()).Type.Name() == "float64"
}
