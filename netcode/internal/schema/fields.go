package schema

import (
	"bytes"
	"reflect"
	"unsafe"
)

// Same reports whether two values are the same in every byte, sent or not. It is far quicker
// than Load.
func Same[T any](a, b *T) bool {
	size := unsafe.Sizeof(*a)
	return bytes.Equal(unsafe.Slice((*byte)(unsafe.Pointer(a)), size), unsafe.Slice((*byte)(unsafe.Pointer(b)), size))
}

// SameField reports whether Fields[i] is exactly the same in a and b, before any rounding.
func (s *Struct[T]) SameField(i int, a, b *T) bool {
	if text := s.text(i, a); text != nil {
		return *text == *s.text(i, b)
	}
	return bytes.Equal(s.memory(i, a), s.memory(i, b))
}

// CopyField copies Fields[i] exactly.
func (s *Struct[T]) CopyField(i int, to, from *T) {
	if text := s.text(i, to); text != nil {
		*text = *s.text(i, from)
	} else {
		copy(s.memory(i, to), s.memory(i, from))
	}
}

// text returns the string of v that Fields[i] is a part of, or nil.
func (s *Struct[T]) text(i int, v *T) *string {
	if at := s.places[i]; at.kind == reflect.String || at.kind == restOfText {
		return (*string)(unsafe.Add(unsafe.Pointer(v), at.offset))
	}
	return nil
}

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
