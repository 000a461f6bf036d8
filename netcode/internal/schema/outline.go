package schema

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// outline is the shape of a set of message types, in two forms: the text that the
// fingerprint hashes, and a table for comparing two versions of a game. The text is part
// of the protocol, and must never change for a given type.
type outline struct {
	text  []byte
	kinds map[string]string // by path, such as "Roster.members[].name"
	parts []part
}

// part is a stretch of the text that an earlier version of the game may have lacked: a
// message type, or a field of a struct.
type part struct {
	start, end int
	parent     reflect.Type // the struct that has the field; nil for a message type
	index      int          // among the parent's sent fields, or in the game's list of types
}

// addType enters the message type that is at index in the game's list.
func (o *outline) addType(t reflect.Type, index int) error {
	start := len(o.text)
	o.text = append(o.text, t.Name()...)
	err := o.describe(t, t.Name(), t.Name(), nil)
	o.parts = append(o.parts, part{start: start, end: len(o.text), index: index})
	return err
}

// describe enters the shape of t's JSON, or says which field JSON cannot carry there and
// back. goPath names t in errors, and path in kinds. within holds the types being
// described, to stop at a cycle.
func (o *outline) describe(t reflect.Type, goPath, path string, within []reflect.Type) error {
	pointer := reflect.PointerTo(t)
	if slices.Contains(within, t) ||
		pointer.Implements(reflect.TypeFor[json.Unmarshaler]()) || pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) {
		o.text = append(o.text, t.Name()...)
		o.kinds[path] = t.Name()
		return nil
	}
	within = append(within, t)
	o.kinds[path] = t.Kind().String()
	o.text = fmt.Appendf(o.text, "(%v ", t.Kind())
	defer func() { o.text = append(o.text, ')') }()
	switch t.Kind() {
	case reflect.Struct:
		return o.describeMembers(t, goPath, path, within)
	case reflect.Map:
		if _, err := json.Marshal(reflect.MakeMap(t).Interface()); err != nil {
			return fmt.Errorf("field %s: JSON has no maps with keys of type %v", goPath, t.Key())
		}
		return o.describe(t.Elem(), goPath, path+"[]", within)
	case reflect.Slice, reflect.Array:
		return o.describe(t.Elem(), goPath, path+"[]", within)
	case reflect.Pointer:
		return o.describe(t.Elem(), goPath, path, within) // its JSON is that of what it points to
	case reflect.Chan, reflect.Func, reflect.Interface, reflect.Complex64, reflect.Complex128, reflect.UnsafePointer:
		return fmt.Errorf("field %s: %v cannot be sent; tag it `json:\"-\"` to leave it out", goPath, t)
	}
	return nil
}

func (o *outline) describeMembers(t reflect.Type, goPath, path string, within []reflect.Type) error {
	sent := 0
	for i := range t.NumField() {
		member := t.Field(i)
		name, _, _ := strings.Cut(member.Tag.Get("json"), ",")
		if name == "-" || !member.IsExported() && !member.Anonymous {
			continue
		}
		if name == "" {
			name = member.Name
		}
		start := len(o.text)
		o.text = append(o.text, name...)
		if err := o.describe(member.Type, goPath+"."+member.Name, path+"."+name, within); err != nil {
			return err
		}
		o.parts = append(o.parts, part{start, len(o.text), t, sent})
		sent++
	}
	return nil
}
