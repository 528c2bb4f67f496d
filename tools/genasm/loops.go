package main

import "fmt"

var labels int

func newLabel() label {
	labels++
	return label(fmt.Sprint("l", labels))
}

// while runs body and subtracts take from left, for as long as left is at least take.
func while(left integer, take int, body func()) {
	top, end := newLabel(), newLabel()
	t.jumpIf(left, under, take, end)
	t.place(top)
	body()
	t.change(decrease, left, take)
	t.jumpIf(left, atLeast, take, top)
	t.place(end)
}

// repeat runs body count times, which is at least once.
func repeat(count amount, body func()) {
	left, top := clone(count), newLabel()
	t.place(top)
	body()
	t.countDown(left, top)
}

// when runs body if r is value.
func when(r integer, value int, body func()) {
	end := newLabel()
	t.jumpIf(r, isNot, value, end)
	body()
	t.place(end)
}

// cursor is a place in several slices of one length.
type cursor struct {
	bases  map[string]integer
	offset integer
	skip   int // values
	part       // the lanes that exist, if not all do
}

func (c cursor) address(slice string) memory {
	return indexed(c.bases[slice], c.offset, 1).plus(4 * c.skip)
}

func (c cursor) ahead(values int) cursor {
	c.skip += values
	return c
}

func (c cursor) get(slice string) vector {
	if c.mask == 0 {
		return t.load(c.address(slice))
	}
	return t.loadPart(c.address(slice), c.part)
}

func (c cursor) set(slice string, v vector) {
	if c.mask == 0 {
		t.store(v, c.address(slice))
	} else {
		t.storePart(v, c.address(slice), c.part)
	}
}

// or replaces the lanes that do not exist.
func (c cursor) or(v vector, filler operand) vector {
	if c.mask == 0 {
		return v
	}
	return t.choose(c.mask, v, t.load(filler))
}

// each runs body over the slices a vector at a time. The first slice sets the length.
func each(body func(cursor), slices ...string) { eachAfter(func(cursor, integer) {}, body, slices...) }

// eachAfter first lets head take some of what is left.
func eachAfter(head func(c cursor, left integer), body func(cursor), slices ...string) {
	c, left := cursor{bases: map[string]integer{}, offset: t.newInteger()}, t.length(slices[0])
	for _, slice := range slices {
		c.bases[slice] = t.base(slice)
	}
	t.change(set, c.offset, 0)
	head(c, left)
	while(left, lanes, func() {
		body(c)
		advance(c.offset, vectorBytes)
	})
	end := newLabel()
	t.jumpIf(left, is, 0, end)
	c.part = part{left, t.firstLanes(left)}
	body(c)
	t.place(end)
}
