// Package schema turns a game's Go types into what travels: structs into rows of
// integers, and messages into named JSON values.
package schema

import (
	"errors"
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

// OfEntity reads the fields and tags of an entity.
func OfEntity[T any]() (*Struct[T], error) { return of[T](layout{limit: wire.MaxEntityFields}) }

// OfInput reads those of an input, which has fewer, and no strings or private fields.
func OfInput[T any]() (*Struct[T], error) { return of[T](layout{limit: wire.MaxFields, input: true}) }

func of[T any](found layout) (*Struct[T], error) {
	t := reflect.TypeFor[T]()
	if t.Kind() != reflect.Struct {
		return nil, errors.New("it must be a struct")
	}
	if err := checkExports(t); err != nil {
		return nil, err
	}
	if err := found.add(t, "", "", 0); err != nil {
		return nil, err
	}
	if i := wire.BrokenRotation(found.fields); i >= 0 {
		return nil, fmt.Errorf("field %s: a rotation is four floats in a row, as in netcode.Rotation", found.fields[i].Name)
	}
	return &Struct[T]{found.fields, found.places}, nil
}

// Rebind returns a Struct for rows laid out as fields, matched to T by name. It lets a
// client play with another version of its game, and a recording outlive changes to T.
func (s *Struct[T]) Rebind(fields []wire.Field) *Struct[T] {
	bound := &Struct[T]{fields, make([]place, len(fields))}
	for i, field := range fields {
		same := func(f wire.Field) bool { return f.Name == field.Name && (f.Bytes > 0) == (field.Bytes > 0) }
		if own := slices.IndexFunc(s.Fields, same); own >= 0 {
			bound.places[i] = s.places[own]
		}
	}
	return bound
}

// Load quantises v into row.
func (s *Struct[T]) Load(row []int32, v *T) { load(row, unsafe.Pointer(v), s.places, s.Fields) }

// Store sets v's fields from row.
func (s *Struct[T]) Store(v *T, row []int32) { store(unsafe.Pointer(v), row, s.places, s.Fields) }

// StoreBlended is Store for a row that lies between whole steps.
func (s *Struct[T]) StoreBlended(v *T, row []float64) {
	store(unsafe.Pointer(v), row, s.places, s.Fields)
}

// load and store run for each field of each entity, many times a second, so each
// is one loop with no call in its usual cases.
func load(row []int32, base unsafe.Pointer, places []place, fields []wire.Field) {
	for i, at := range places {
		p, field := unsafe.Add(base, at.offset), &fields[i]
		var whole int
		switch at.kind {
		case reflect.Float64:
			row[i] = quantise(*(*float64)(p), field)
			continue
		case reflect.Float32:
			row[i] = quantise(float64(*(*float32)(p)), field)
			continue
		case reflect.Bool, reflect.Uint8:
			whole = int(*(*uint8)(p))
		case reflect.Uint16:
			whole = int(*(*uint16)(p))
		case reflect.Int8:
			whole = int(*(*int8)(p))
		case reflect.Int16:
			whole = int(*(*int16)(p))
		case reflect.Int32:
			whole = int(*(*int32)(p))
		case reflect.Int:
			whole = *(*int)(p)
		case reflect.String:
			loadText(row[i:], *(*string)(p), field)
			continue
		default:
			continue
		}
		row[i] = int32(min(max(whole, int(field.Min)), int(field.Max)))
	}
}

func store[N int32 | float64](base unsafe.Pointer, row []N, places []place, fields []wire.Field) {
	for i, at := range places {
		p, value := unsafe.Add(base, at.offset), float64(row[i])
		switch at.kind {
		case reflect.Float64:
			*(*float64)(p) = value / fields[i].Scale
		case reflect.Float32:
			*(*float32)(p) = float32(value / fields[i].Scale)
		case reflect.Bool:
			*(*bool)(p) = value != 0
		case reflect.Uint8, reflect.Int8:
			*(*uint8)(p) = uint8(round(value))
		case reflect.Uint16, reflect.Int16:
			*(*uint16)(p) = uint16(round(value))
		case reflect.Int32:
			*(*int32)(p) = int32(round(value))
		case reflect.Int:
			*(*int)(p) = int(round(value))
		case reflect.String:
			*(*string)(p) = textOf(row[i:], &fields[i])
		}
	}
}

// round rounds halves up, for values near the range of an int32.
func round(value float64) int64 {
	const bias = 1 << 34 // conversion cuts towards zero, so keep above it
	return int64(value+(bias+0.5)) - bias
}

func quantise(value float64, field *wire.Field) int32 {
	return bound(math.Floor(float64(value*field.Scale)+0.5), field) // the conversion forbids a fused multiply-add
}

// bound returns a whole number of steps as a field carries it. Angles wrap, other fields saturate,
// and NaN is zero.
func bound(steps float64, field *wire.Field) int32 {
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
