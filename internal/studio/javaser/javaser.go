// Package javaser reads the plain data in a Java serialization stream.
// It runs nothing, and its work and memory are bounded by the size of the input.
package javaser

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"unicode/utf16"
)

// MaxSize is the largest stream that [Decode] accepts.
const MaxSize = 1 << 20

const maxDepth = 32

// The stream's type codes and class flags, from the Java Object Serialization Specification.
const (
	tcNull          = 0x70
	tcReference     = 0x71
	tcClassDesc     = 0x72
	tcObject        = 0x73
	tcString        = 0x74
	tcArray         = 0x75
	tcBlockData     = 0x77
	tcEndBlockData  = 0x78
	tcBlockDataLong = 0x7A
	firstHandle     = 0x7E0000

	scWriteMethod    = 0x01
	scExternalizable = 0x04
)

// Value is a string, a primitive, an array or an object. A nil *Value is Java's null,
// and its methods return zero values. Values may refer to each other in cycles.
type Value struct {
	text   string
	number int64
	fields map[string]*Value
	items  []*Value
	class  *class // set when the value describes a class
}

// Field returns an object's field.
func (v *Value) Field(name string) *Value {
	if v == nil {
		return nil
	}
	return v.fields[name]
}

// Text returns a string's content.
func (v *Value) Text() string {
	if v == nil {
		return ""
	}
	return v.text
}

// Int returns an integer, whether primitive or boxed.
func (v *Value) Int() int64 {
	if boxed := v.Field("value"); boxed != nil {
		return boxed.number
	}
	if v == nil {
		return 0
	}
	return v.number
}

// Items returns the elements of an array, or of a collection such as ArrayList.
func (v *Value) Items() []*Value {
	if v == nil {
		return nil
	}
	return v.items
}

type class struct {
	name    string
	flags   byte
	fields  []field
	lineage []*class // from the topmost superclass down to this one; nil until fully read
}

type field struct {
	kind byte
	name string
}

// decoder keeps its first error, after which every read gives zeros.
type decoder struct {
	data    []byte
	pos     int
	depth   int
	handles []*Value
	err     error
}

// Decode returns the first value of a stream.
func Decode(data []byte) (*Value, error) {
	if len(data) > MaxSize {
		return nil, fmt.Errorf("larger than %d bytes", MaxSize)
	}
	d := &decoder{data: data}
	if string(d.take(4)) != "\xac\xed\x00\x05" {
		return nil, errors.New("not a Java serialization stream")
	}
	value := d.value()
	if d.err != nil {
		return nil, d.err
	}
	return value, nil
}

func (d *decoder) fail(what string) {
	if d.err == nil {
		d.err = fmt.Errorf("%s at byte %d", what, d.pos)
	}
}

func (d *decoder) take(n int) []byte {
	if n < 0 || n > len(d.data)-d.pos {
		d.fail("the stream ends early")
	}
	if d.err != nil {
		return nil
	}
	d.pos += n
	return d.data[d.pos-n : d.pos]
}

// unsigned reads a big-endian number of size bytes.
func (d *decoder) unsigned(size int) uint64 {
	var buf [8]byte
	copy(buf[8-size:], d.take(size))
	return binary.BigEndian.Uint64(buf[:])
}

// text reads Java's modified UTF-8, which encodes UTF-16 units one by one.
func (d *decoder) text() string {
	raw := d.take(int(d.unsigned(2)))
	units := make([]uint16, 0, len(raw))
	for len(raw) > 0 {
		switch c := uint16(raw[0]); {
		case c < 0x80:
			units, raw = append(units, c), raw[1:]
		case c>>5 == 0b110 && len(raw) >= 2:
			units, raw = append(units, c&0x1F<<6|uint16(raw[1]&0x3F)), raw[2:]
		case c>>4 == 0b1110 && len(raw) >= 3:
			units, raw = append(units, c<<12|uint16(raw[1]&0x3F)<<6|uint16(raw[2]&0x3F)), raw[3:]
		default:
			d.fail("damaged text")
			return ""
		}
	}
	return string(utf16.Decode(units))
}

func (d *decoder) remember(v *Value) *Value {
	d.handles = append(d.handles, v)
	return v
}

func (d *decoder) value() *Value {
	if d.depth++; d.depth > maxDepth {
		d.fail("objects nest too deeply")
	}
	defer func() { d.depth-- }()
	switch code := d.unsigned(1); code {
	case tcNull:
	case tcReference:
		if handle := d.unsigned(4) - firstHandle; handle < uint64(len(d.handles)) {
			return d.handles[handle]
		}
		d.fail("a reference to nothing")
	case tcString:
		return d.remember(&Value{text: d.text()})
	case tcClassDesc:
		return d.classDescription()
	case tcObject:
		return d.object()
	case tcArray:
		return d.array()
	default:
		d.fail(fmt.Sprintf("unsupported type code %#x", code))
	}
	return nil
}

func (d *decoder) classDescription() *Value {
	c := &class{name: d.text()}
	d.take(8) // serialVersionUID
	described := d.remember(&Value{class: c})
	if c.flags = byte(d.unsigned(1)); c.flags&scExternalizable != 0 {
		d.fail("a class with a format of its own")
	}
	for n := d.unsigned(2); n > 0 && d.err == nil; n-- {
		f := field{kind: byte(d.unsigned(1)), name: d.text()}
		if primitiveSize(f.kind) == 0 {
			d.value() // the field's type
		}
		c.fields = append(c.fields, f)
	}
	d.annotation()
	var above []*class
	if parent := d.value(); parent != nil {
		above = d.classOf(parent).lineage
	}
	if c.lineage = append(slices.Clone(above), c); len(c.lineage) > maxDepth {
		d.fail("classes inherit too deeply")
	}
	return described
}

func (d *decoder) classOf(v *Value) *class {
	if v == nil || v.class == nil || v.class.lineage == nil {
		d.fail("a value where a class should be")
		return &class{}
	}
	return v.class
}

func (d *decoder) object() *Value {
	lineage := d.classOf(d.value()).lineage
	object := d.remember(&Value{fields: map[string]*Value{}})
	for _, c := range lineage {
		for i := 0; i < len(c.fields) && d.err == nil; i++ {
			object.fields[c.fields[i].name] = d.typed(c.fields[i].kind)
		}
		if c.flags&scWriteMethod != 0 {
			object.items = append(object.items, d.annotation()...)
		}
	}
	return object
}

func (d *decoder) array() *Value {
	name := d.classOf(d.value()).name
	if len(name) < 2 {
		d.fail("an array without a type")
		return nil
	}
	array := d.remember(&Value{})
	for n := d.unsigned(4); n > 0 && d.err == nil; n-- {
		array.items = append(array.items, d.typed(name[1]))
	}
	return array
}

func (d *decoder) typed(kind byte) *Value {
	size := primitiveSize(kind)
	if size == 0 {
		return d.value()
	}
	unused := 64 - 8*size
	return &Value{number: int64(d.unsigned(size)<<unused) >> unused}
}

// annotation reads what a class's writeObject method added, keeping only the objects.
func (d *decoder) annotation() []*Value {
	var values []*Value
	for d.err == nil {
		switch d.unsigned(1) {
		case tcEndBlockData:
			return values
		case tcBlockData:
			d.take(int(d.unsigned(1)))
		case tcBlockDataLong:
			d.take(int(d.unsigned(4)))
		default:
			d.pos--
			values = append(values, d.value())
		}
	}
	return nil
}

func primitiveSize(kind byte) int {
	switch kind {
	case 'B', 'Z':
		return 1
	case 'C', 'S':
		return 2
	case 'I', 'F':
		return 4
	case 'J', 'D':
		return 8
	}
	return 0
}
