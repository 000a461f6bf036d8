package schema

import (
	"math"
	"reflect"
	"unsafe"

	"example.com/hindsight/netcode/internal/wire"
)

// LoadExact is Load without rounding or bounds: row gets each number in its own units.
func (s *Struct[T]) LoadExact(row []float64, v *T) {
	var columns [wire.MaxStringBytes / 4]int32
	for i, at := range s.places {
		switch p := unsafe.Add(unsafe.Pointer(v), at.offset); at.kind {
		case reflect.Float64:
			row[i] = *(*float64)(p)
		case reflect.Float32:
			row[i] = float64(*(*float32)(p))
		case reflect.Int:
			row[i] = float64(*(*int)(p))
		case restOfText:
		default:
			field := [1]wire.Field{s.Fields[i]}
			field[0].Min, field[0].Max = math.MinInt32, math.MaxInt32
			load(columns[:], unsafe.Pointer(v), s.places[i:i+1], field[:])
			for j := range field[0].Columns() {
				row[i+j] = float64(columns[j])
			}
		}
	}
}

// StoreExact undoes LoadExact.
func (s *Struct[T]) StoreExact(v *T, row []float64) {
	for i, at := range s.places {
		switch p := unsafe.Add(unsafe.Pointer(v), at.offset); at.kind {
		case reflect.Float64:
			*(*float64)(p) = row[i]
		case reflect.Float32:
			*(*float32)(p) = float32(row[i])
		case reflect.Int:
			*(*int)(p) = int(row[i])
		default:
			store(unsafe.Pointer(v), row[i:], s.places[i:i+1], s.Fields[i:])
		}
	}
}
