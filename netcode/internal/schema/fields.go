package schema

import (
	"bytes"
	"reflect"
	"unsafe"
)

// SameField reports whether Fields[i] is exactly the same in a and b, before any rounding.
func (s *Struct[T]) SameField(i int, a, b *T) bool {
	return bytes.Equal(s.memory(i, a), s.memory(i, b))
}

// CopyField copies Fields[i] exactly.
func (s *Struct[T]) CopyField(i int, to, from *T) { copy(s.memory(i, to), s.memory(i, from)) }

// memory returns the bytes of v that hold Fields[i].
func (s *Struct[T]) memory(i int, v *T) []byte {
	at := s.places[i]
	return unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(v), at.offset)), sizeOf[at.kind])
}

// sizeOf is the size in bytes of each kind that a field may have.
var sizeOf = [...]uintptr{
	reflect.Bool: 1, reflect.Int8: 1, reflect.Uint8: 1, reflect.Int16: 2, reflect.Uint16: 2,
	reflect.Int32: 4, reflect.Float32: 4, reflect.Float64: 8, reflect.Int: unsafe.Sizeof(0),
}
