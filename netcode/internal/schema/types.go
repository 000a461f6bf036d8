package schema

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"example.com/hindsight/netcode/internal/wire"
)

// Types is a set of message types, by name.
type Types struct {
	byName      map[string]reflect.Type
	description string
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
	var description strings.Builder
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		description.WriteString(name)
		if err := describe(&description, byName[name], name, nil); err != nil {
			return Types{}, err
		}
	}
	return Types{byName, description.String()}, nil
}

// String describes all that both ends must agree on.
func (s Types) String() string { return s.description }

// Encode returns value as a payload that makes a message of at most limit bytes.
func (s Types) Encode(value any, limit int) (wire.Payload, error) {
	t := reflect.TypeOf(value)
	if t != nil && t.Kind() == reflect.Pointer {
		return wire.Payload{}, fmt.Errorf("%T is a pointer; pass the value", value)
	}
	if t == nil || s.byName[t.Name()] != t {
		return wire.Payload{}, fmt.Errorf("the Game does not list the type %T: rules send Game.Events, and players Game.Commands", value)
	}
	b, err := json.Marshal(value)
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

// describe writes the shape of t's JSON, or says which field JSON cannot carry
// there and back. within holds the types being described, to stop at a cycle.
func describe(out *strings.Builder, t reflect.Type, path string, within []reflect.Type) error {
	pointer := reflect.PointerTo(t)
	if slices.Contains(within, t) ||
		pointer.Implements(reflect.TypeFor[json.Unmarshaler]()) || pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) {
		out.WriteString(t.Name())
		return nil
	}
	within = append(within, t)
	fmt.Fprintf(out, "(%v ", t.Kind())
	defer out.WriteString(")")
	switch t.Kind() {
	case reflect.Struct:
		return describeMembers(out, t, path, within)
	case reflect.Map:
		if _, err := json.Marshal(reflect.MakeMap(t).Interface()); err != nil {
			return fmt.Errorf("field %s: JSON has no maps with keys of type %v", path, t.Key())
		}
		return describe(out, t.Elem(), path, within)
	case reflect.Slice, reflect.Array, reflect.Pointer:
		return describe(out, t.Elem(), path, within)
	case reflect.Chan, reflect.Func, reflect.Interface, reflect.Complex64, reflect.Complex128, reflect.UnsafePointer:
		return fmt.Errorf("field %s: %v cannot be sent; tag it `json:\"-\"` to leave it out", path, t)
	}
	return nil
}

func describeMembers(out *strings.Builder, t reflect.Type, path string, within []reflect.Type) error {
	for i := range t.NumField() {
		member := t.Field(i)
		name, _, _ := strings.Cut(member.Tag.Get("json"), ",")
		if name == "-" || !member.IsExported() && !member.Anonymous {
			continue
		}
		if name == "" {
			name = member.Name
		}
		out.WriteString(name)
		if err := describe(out, member.Type, path+"."+member.Name, within); err != nil {
			return err
		}
	}
	return nil
}
