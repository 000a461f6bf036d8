package schema

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// outline gives the Go kind of some message types and of each of their fields, by a path
// such as "Roster.members[].name". Two versions of a game are compared by it.
type outline map[string]string

// describe enters the shape of t's JSON, or says which field JSON cannot carry there and
// back. goPath names t in errors, and path in the outline. within holds the types being
// described, to stop at a cycle.
func (o outline) describe(t reflect.Type, goPath, path string, within []reflect.Type) error {
	pointer := reflect.PointerTo(t)
	if slices.Contains(within, t) ||
		pointer.Implements(reflect.TypeFor[json.Unmarshaler]()) || pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) {
		o[path] = t.Name()
		return nil
	}
	within = append(within, t)
	o[path] = t.Kind().String()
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

func (o outline) describeMembers(t reflect.Type, goPath, path string, within []reflect.Type) error {
	for member := range t.Fields() {
		name, _, _ := strings.Cut(member.Tag.Get("json"), ",")
		if name == "-" || !member.IsExported() && !member.Anonymous {
			continue
		}
		if err := o.describe(member.Type, goPath+"."+member.Name, path+"."+cmp.Or(name, member.Name), within); err != nil {
			return err
		}
	}
	return nil
}
