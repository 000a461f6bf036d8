package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"

	"example.com/hindsight/netcode/internal/wire"
)

// Types is a set of message types, by name.
type Types struct {
	byName  map[string]reflect.Type
	outline outline
}

// ErrUnknownType says that a message is not of a type in the set.
var ErrUnknownType = errors.New("unknown message type")

// envelope is the room kept for what surrounds a value in a wire.Message.
const envelope = 96

// TypesOf returns the set of the types of the given values.
func TypesOf(values []any) (Types, error) {
	byName := map[string]reflect.Type{}
	for _, value := range values {
		t := reflect.TypeOf(value)
		if t == nil || t.Kind() != reflect.Struct || t.Name() == "" {
			return Types{}, fmt.Errorf("%T is not a named struct; list values such as Score{}", value)
		}
		if other, taken := byName[t.Name()]; taken {
			return Types{}, fmt.Errorf("%v and %v have the same name", other, t)
		}
		if err := checkExports(t); err != nil {
			return Types{}, err
		}
		byName[t.Name()] = t
	}
	shape := outline{}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if err := shape.describe(byName[name], name, name, nil); err != nil {
			return Types{}, err
		}
	}
	return Types{byName, shape}, nil
}

// Encode returns value as a payload that makes a message of at most limit bytes. JSON
// has no NaN or infinity, so those are sent as zero.
func (s Types) Encode(value any, limit int) (wire.Payload, error) {
	t := reflect.TypeOf(value)
	if t != nil && t.Kind() == reflect.Pointer {
		return wire.Payload{}, fmt.Errorf("%T is a pointer; pass the value", value)
	}
	if t == nil || s.byName[t.Name()] != t {
		return wire.Payload{}, fmt.Errorf("the Game does not list the type %T: rules send Game.Events, and players Game.Commands", value)
	}
	b, err := json.Marshal(value)
	if _, unsupported := errors.AsType[*json.UnsupportedValueError](err); unsupported {
		budget := limit // a value that fits has fewer members than bytes
		b, err = json.Marshal(finiteCopy(reflect.ValueOf(value), &budget).Interface())
	}
	if err != nil {
		return wire.Payload{}, fmt.Errorf("%v: %w", t, err)
	}
	if room := limit - envelope - len(t.Name()); len(b) > room {
		return wire.Payload{}, fmt.Errorf("this %v takes %d bytes, and the limit is %d", t, len(b), room)
	}
	return wire.Payload{Type: t.Name(), Value: b}, nil
}

// Decode returns the payload's value.
func (s Types) Decode(p wire.Payload) (any, error) {
	t, ok := s.byName[p.Type]
	if !ok {
		return nil, ErrUnknownType
	}
	value := reflect.New(t)
	if json.Unmarshal(p.Value, value.Interface()) != nil {
		return nil, fmt.Errorf("%w: a %s has a value of the wrong type or range", wire.ErrMalformed, t.Name())
	}
	return value.Elem().Interface(), nil
}

// zeroNonFinite replaces each NaN and infinity in v, which is addressable, by zero. It
// copies what v refers to, so the caller's value stays as it was. It visits at most *budget
// values, which ends the walk of a cycle.
func zeroNonFinite(v reflect.Value, budget *int) {
	if *budget--; *budget < 0 || !v.CanSet() && v.Kind() != reflect.Struct {
		return
	}
	switch v.Kind() {
	case reflect.Float32, reflect.Float64:
		if f := v.Float(); math.IsNaN(f) || math.IsInf(f, 0) {
			v.SetZero()
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).Tag.Get("json") != "-" {
				zeroNonFinite(v.Field(i), budget)
			}
		}
	case reflect.Slice, reflect.Array:
		if v.Kind() == reflect.Slice && v.Len() > 0 {
			v.Set(reflect.AppendSlice(reflect.Zero(v.Type()), v))
		}
		for i := range v.Len() {
			zeroNonFinite(v.Index(i), budget)
		}
	case reflect.Pointer:
		if !v.IsNil() {
			v.Set(finiteCopy(v.Elem(), budget).Addr())
		}
	case reflect.Map:
		if v.Len() > 0 {
			copied := reflect.MakeMap(v.Type())
			for key, value := range v.Seq2() {
				copied.SetMapIndex(key, finiteCopy(value, budget))
			}
			v.Set(copied)
		}
	}
}

func finiteCopy(v reflect.Value, budget *int) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	zeroNonFinite(copied, budget)
	return copied
}
