// Package schema turns a game's Go types into what travels: structs into rows of
// integers, and messages into named JSON values.
package schema

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"unsafe"

	"example.com/hindsight/netcode/internal/wire"
)

// Struct converts between a T and a row with one integer for each of Fields.
// Reflection runs once, in Of; conversions go by offset and do not allocate.
type Struct[T any] struct {
	Fields []wire.Field
	places []place
}

// place is where a field lives in T. Kind Invalid means nowhere.
type place struct {
	offset uintptr
	kind   reflect.Kind
}

// Of reads T's fields and tags.
func Of[T any]() (*Struct[T], error) {
	t := reflect.TypeFor[T]()
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("it is a %v, and must be a struct", t.Kind())
	}
	var found layout
	if err := found.add(t, "", "", 0); err != nil {
		return nil, err
	}
	return &Struct[T]{found.fields, found.places}, nil
}

// String describes all that both ends must agree on.
func (s *Struct[T]) String() string { return fmt.Sprint(s.Fields) }

// Rebind returns a Struct for rows laid out as fields, matched to T by name. It
// lets a recording outlive changes to T.
func (s *Struct[T]) Rebind(fields []wire.Field) *Struct[T] {
	bound := &Struct[T]{fields, make([]place, len(fields))}
	for i, field := range fields {
		if own := slices.IndexFunc(s.Fields, func(f wire.Field) bool { return f.Name == field.Name }); own >= 0 {
			bound.places[i] = s.places[own]
		}
	}
	return bound
}

// Load quantises v into row.
func (s *Struct[T]) Load(row []int32, v *T) {
	for i, at := range s.places {
		if at.kind != reflect.Invalid {
			row[i] = quantise(at.get(unsafe.Pointer(v)), &s.Fields[i])
		}
	}
}

// Store sets v's fields from row.
func (s *Struct[T]) Store(v *T, row []int32) { store(s, v, row) }

// StoreBlended is Store for a row that lies between whole steps.
func (s *Struct[T]) StoreBlended(v *T, row []float64) { store(s, v, row) }

func store[T any, N int32 | float64](s *Struct[T], v *T, row []N) {
	for i, at := range s.places {
		value := float64(row[i])
		if scale := s.Fields[i].Scale; scale != 1 {
			value /= scale
		}
		at.set(unsafe.Pointer(v), value)
	}
}

func quantise(value float64, field *wire.Field) int32 {
	steps := math.Floor(float64(value*field.Scale) + 0.5) // the conversion forbids a fused multiply-add
	switch {
	case steps >= float64(field.Min) && steps <= float64(field.Max):
		return int32(steps)
	case field.Blend == wire.Angle && math.Abs(steps) < 1<<62:
		return int32(int64(steps) & (wire.AngleSteps - 1))
	case steps < float64(field.Min):
		return field.Min
	case steps > float64(field.Max):
		return field.Max
	default: // NaN
		return min(max(0, field.Min), field.Max)
	}
}

func (at place) get(base unsafe.Pointer) float64 {
	p := unsafe.Add(base, at.offset)
	switch at.kind {
	case reflect.Float64:
		return *(*float64)(p)
	case reflect.Float32:
		return float64(*(*float32)(p))
	case reflect.Bool, reflect.Uint8:
		return float64(*(*uint8)(p))
	case reflect.Uint16:
		return float64(*(*uint16)(p))
	case reflect.Int8:
		return float64(*(*int8)(p))
	case reflect.Int16:
		return float64(*(*int16)(p))
	case reflect.Int32:
		return float64(*(*int32)(p))
	default:
		return float64(*(*int)(p))
	}
}

func (at place) set(base unsafe.Pointer, value float64) {
	p := unsafe.Add(base, at.offset)
	whole := int64(math.Floor(value + 0.5))
	switch at.kind {
	case reflect.Float64:
		*(*float64)(p) = value
	case reflect.Float32:
		*(*float32)(p) = float32(value)
	case reflect.Bool:
		*(*bool)(p) = whole != 0
	case reflect.Uint8, reflect.Int8:
		*(*uint8)(p) = uint8(whole)
	case reflect.Uint16, reflect.Int16:
		*(*uint16)(p) = uint16(whole)
	case reflect.Int32:
		*(*int32)(p) = int32(whole)
	case reflect.Int:
		*(*int)(p) = int(whole)
	}
}
