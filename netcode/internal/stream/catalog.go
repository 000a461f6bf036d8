package stream

import (
	"bytes"
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"

	"example.com/hindsight/netcode/internal/wire"
)

// Catalog lists the types of a game's events. The welcome carries it, so that a message needs
// no names: its type is an index, and each struct in its JSON is an array of the members' values.
type Catalog []wire.Shape

// maxDepth bounds the nesting that a shape describes. Deeper values keep their names.
const maxDepth = 8

// NewCatalog returns the catalog of the types of the given values.
func NewCatalog(values []any) Catalog {
	var c Catalog
	for _, value := range values {
		t := reflect.TypeOf(value)
		shape := shapeOf(t, nil)
		shape.Name = t.Name()
		c = append(c, shape)
	}
	return c
}

// number returns the index of the named type, counted from 1, or 0 if there is none.
func (c Catalog) number(name string) int64 {
	return int64(1 + slices.IndexFunc(c, func(s wire.Shape) bool { return s.Name == name }))
}

// shapeOf predicts the JSON of a type. A wrong prediction costs only bytes, because pack keeps
// the names of an object that does not fit. within holds the types around t.
func shapeOf(t reflect.Type, within []reflect.Type) (shape wire.Shape) {
	pointer := reflect.PointerTo(t)
	if len(within) == maxDepth || slices.Contains(within, t) ||
		pointer.Implements(reflect.TypeFor[json.Marshaler]()) || pointer.Implements(reflect.TypeFor[encoding.TextMarshaler]()) {
		return shape
	}
	within = append(within, t)
	switch t.Kind() {
	case reflect.Pointer:
		return shapeOf(t.Elem(), within)
	case reflect.Slice, reflect.Array:
		if item := shapeOf(t.Elem(), within); item.Members != nil || item.Item != nil {
			shape.Item = &item
		}
	case reflect.Struct:
		for field := range t.Fields() {
			name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
			switch member := shapeOf(field.Type, within); {
			case field.Anonymous && name == "" && member.Members != nil:
				shape.Members = append(shape.Members, member.Members...)
			case field.IsExported() && name != "-":
				member.Name, member.Optional = cmp.Or(name, field.Name), strings.Contains(options, "omit")
				shape.Members = append(shape.Members, member)
			}
		}
	}
	return shape
}

var null = []byte("null")

// pack appends value, which is JSON as encoding/json writes it, without the names that shape has.
func pack(b, value []byte, shape *wire.Shape) []byte {
	switch {
	case value[0] == '[' && shape.Item != nil:
		b = append(b, '[')
		for i, item := range elements(value) {
			b = pack(comma(b, i), item, shape.Item)
		}
		return append(b, ']')
	case value[0] == '{' && len(shape.Members) > 0:
		if packed, fits := packMembers(b, value, shape.Members); fits {
			return packed
		}
	}
	return append(b, value...)
}

// packMembers appends an object as an array. An optional member that is absent is null, or
// nothing at the end.
func packMembers(b, object []byte, members []wire.Shape) (packed []byte, fits bool) {
	b = append(b, '[')
	next := 0
	for _, member := range elements(object) {
		name, value, _ := bytes.Cut(member[1:], []byte(`":`))
		for ; next < len(members) && members[next].Name != string(name) && members[next].Optional; next++ {
			b = append(comma(b, next), null...)
		}
		if next == len(members) || members[next].Name != string(name) || members[next].Optional && bytes.Equal(value, null) {
			return nil, false
		}
		b = pack(comma(b, next), value, &members[next])
		next++
	}
	return append(b, ']'), true
}

var errValue = fmt.Errorf("%w: a value does not fit its type", wire.ErrMalformed)

// unpack undoes pack, for any valid JSON. It fails once the result exceeds wire.MaxEvent.
func unpack(b, value []byte, shape *wire.Shape, depth int) (_ []byte, err error) {
	switch {
	case len(b) > wire.MaxEvent:
		return nil, errValue
	case value[0] != '[' || depth == maxDepth:
	case shape.Item != nil:
		b = append(b, '[')
		for i, item := range elements(value) {
			if b, err = unpack(comma(b, i), item, shape.Item, depth+1); err != nil {
				return nil, err
			}
		}
		return append(b, ']'), nil
	case len(shape.Members) > 0:
		return unpackMembers(b, value, shape.Members, depth)
	}
	return append(b, value...), nil
}

func unpackMembers(b, array []byte, members []wire.Shape, depth int) (_ []byte, err error) {
	b = append(b, '{')
	written := 0
	for i, value := range elements(array) {
		if i == len(members) {
			return nil, errValue
		}
		if members[i].Optional && bytes.Equal(value, null) {
			continue
		}
		name, _ := json.Marshal(members[i].Name) // a string cannot fail
		b = append(append(comma(b, written), name...), ':')
		if b, err = unpack(b, value, &members[i], depth+1); err != nil {
			return nil, err
		}
		written++
	}
	return append(b, '}'), nil
}

// comma appends the comma that goes before element i.
func comma(b []byte, i int) []byte {
	if i > 0 {
		return append(b, ',')
	}
	return b
}

// elements yields the items of a valid JSON array, or the members of an object with their names.
func elements(list []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		count, start, depth, quoted := 0, 1, 0, false
		for i := 1; i < len(list); i++ {
			switch c := list[i]; {
			case quoted && c == '\\':
				i++
			case c == '"':
				quoted = !quoted
			case quoted:
			case c == '[' || c == '{':
				depth++
			case depth > 0 && (c == ']' || c == '}'):
				depth--
			case depth == 0 && (c == ',' || c == ']' || c == '}'):
				if element := bytes.TrimSpace(list[start:i]); len(element) == 0 || !yield(count, element) {
					return
				}
				count, start = count+1, i+1
			}
		}
	}
}
