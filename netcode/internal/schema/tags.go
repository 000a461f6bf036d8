package schema

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"example.com/hindsight/netcode/internal/wire"
)

// defaultScale is fine enough for worlds in pixels and in metres alike, and still
// reaches past ±8,000,000.
const defaultScale = 256

// bounds holds the kinds that can travel, and the integers that each can become.
var bounds = map[reflect.Kind][2]int32{
	reflect.Bool:    {0, 1},
	reflect.Int8:    {math.MinInt8, math.MaxInt8},
	reflect.Uint8:   {0, math.MaxUint8},
	reflect.Int16:   {math.MinInt16, math.MaxInt16},
	reflect.Uint16:  {0, math.MaxUint16},
	reflect.Int32:   {math.MinInt32, math.MaxInt32},
	reflect.Int:     {math.MinInt32, math.MaxInt32},
	reflect.Float32: {math.MinInt32, math.MaxInt32},
	reflect.Float64: {math.MinInt32, math.MaxInt32},
}

// layout collects a struct's fields, flattened.
type layout struct {
	limit  int
	input  bool
	fields []wire.Field
	places []place
}

// add enters a value of type t. A struct's or an array's tag applies to the
// members that have none, and its "owner" to all.
func (l *layout) add(t reflect.Type, name, tag string, offset uintptr) error {
	switch t.Kind() {
	case reflect.Struct:
		return l.addMembers(t, name, tag, offset)
	case reflect.Array:
		for i := range t.Len() {
			if err := l.add(t.Elem(), fmt.Sprintf("%s[%d]", name, i), tag, offset+uintptr(i)*t.Elem().Size()); err != nil {
				return err
			}
		}
		return nil
	}
	fields, err := l.fieldsOf(t, name, tag)
	if err == nil && len(l.fields)+len(fields) > l.limit {
		err = fmt.Errorf("at most %d fields can be sent, and a string counts one for each 4 bytes", l.limit)
	}
	if err != nil {
		return fmt.Errorf("field %s: %w", name, err)
	}
	l.fields = append(l.fields, fields...)
	l.places = append(l.places, place{offset, t.Kind()})
	for range fields[1:] {
		l.places = append(l.places, place{offset, restOfText})
	}
	return nil
}

// fieldsOf returns the fields that carry a number or a string.
func (l *layout) fieldsOf(t reflect.Type, name, tag string) ([]wire.Field, error) {
	parsed, err := parseOptions(tag)
	var fields []wire.Field
	switch text := t.Kind() == reflect.String; {
	case err != nil:
	case l.input && text:
		err = errors.New("string cannot be sent in an input: send it in a command")
	case l.input && parsed.owner:
		err = errors.New("owner is for an entity's fields; no other player gets an input")
	case text:
		fields, err = textFields(name, parsed)
	default:
		fields = make([]wire.Field, 1)
		fields[0], err = parseField(t, parsed)
		fields[0].Name = name
	}
	for i := range fields {
		fields[i].Owner = parsed.owner
	}
	return fields, err
}

func (l *layout) addMembers(t reflect.Type, name, inherited string, offset uintptr) error {
	before := len(l.fields)
	for i := range t.NumField() {
		member := t.Field(i)
		path := strings.TrimPrefix(name+"."+member.Name, ".")
		embedded := member.Anonymous && member.Type.Kind() == reflect.Struct
		tag, tagged := member.Tag.Lookup("net")
		switch {
		case tag == "-":
			continue
		case !member.IsExported() && !embedded && tagged:
			return fmt.Errorf("field %s: it has a net tag, but only exported fields are sent", path)
		case !member.IsExported() && !embedded:
			continue
		case !tagged:
			tag = inherited
		case slices.Contains(splitTag(inherited), ownerOption):
			tag += "," + ownerOption
		}
		if err := l.add(member.Type, path, tag, offset+member.Offset); err != nil {
			return err
		}
	}
	if name != "" && t.NumField() > 0 && len(l.fields) == before {
		return fmt.Errorf("field %s: %v has nothing that can be sent; tag it `net:\"-\"` to leave it out", name, t)
	}
	return nil
}

// checkExports refuses a struct all of whose fields are lower-case by mistake.
func checkExports(t reflect.Type) error {
	if t.NumField() == 0 || slices.ContainsFunc(reflect.VisibleFields(t), reflect.StructField.IsExported) {
		return nil
	}
	return fmt.Errorf("field %s: only exported fields are sent, and %v has none", t.Field(0).Name, t)
}

func parseField(t reflect.Type, tag options) (wire.Field, error) {
	limits, ok := bounds[t.Kind()]
	if !ok {
		return wire.Field{}, fmt.Errorf("%v cannot be sent: use a bool, a float, a string, an ID, or an int, int8, int16, int32, uint8 or uint16; "+
			"or send it in an event, or tag it `net:\"-\"`", t)
	}
	float := t.Kind() == reflect.Float32 || t.Kind() == reflect.Float64
	field := wire.Field{Blend: wire.Hold, Scale: 1}
	if float {
		field.Blend, field.Scale = wire.Linear, defaultScale
	}
	numbers := tag.numbers
	field.Blend = cmp.Or(tag.blend, field.Blend)
	scale, scaled := numbers["scale"]
	_, limited := numbers["bytes"]
	switch {
	case limited:
		return field, errors.New("bytes is for strings")
	case field.Blend == wire.Angle && (!float || len(numbers) > 0):
		return field, errors.New("an angle is a float in radians, with no scale, min or max")
	case field.Blend == wire.Angle:
		return wire.Field{Blend: wire.Angle, Scale: wire.AngleSteps / (2 * math.Pi), Max: wire.AngleSteps - 1}, nil
	case field.Blend == wire.Rotation && (!float || len(numbers) > 0):
		return field, errors.New("a rotation is four floats, with no scale, min or max")
	case field.Blend == wire.Rotation:
		field.Scale = wire.RotationSteps
	case t.Kind() == reflect.Bool && field.Blend != wire.Hold:
		return field, errors.New("a bool cannot be blended")
	case scaled && (!float || scale < wire.MinScale):
		return field, fmt.Errorf("scale is for floats, and at least %v", wire.MinScale)
	case scaled:
		field.Scale = scale
	}
	least, most := float64(limits[0]), float64(limits[1])
	if n, ok := numbers["min"]; ok {
		least = max(least, math.Round(n*field.Scale))
	}
	if n, ok := numbers["max"]; ok {
		most = min(most, math.Round(n*field.Scale))
	}
	if least > most {
		return field, errors.New("no value lies between min and max")
	}
	field.Min, field.Max = int32(least), int32(most)
	return field, nil
}

// options is a parsed net tag.
type options struct {
	blend   wire.Blend // or empty
	owner   bool
	numbers map[string]float64
}

const ownerOption = "owner"

func splitTag(tag string) []string {
	parts := strings.Split(tag, ",")
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	return parts
}

func parseOptions(tag string) (options, error) {
	parsed := options{numbers: map[string]float64{}}
	for _, option := range splitTag(tag) {
		switch key, text, _ := strings.Cut(option, "="); key {
		case "":
		case string(wire.Hold), string(wire.Linear), string(wire.Angle), string(wire.Rotation):
			parsed.blend = wire.Blend(key)
		case ownerOption:
			if parsed.owner = true; option != key {
				return parsed, errors.New("owner takes no value")
			}
		case "scale", "min", "max", "bytes":
			n, err := strconv.ParseFloat(text, 64)
			if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
				return parsed, fmt.Errorf("%s needs a number, not %q", key, text)
			}
			parsed.numbers[key] = n
		default:
			return parsed, fmt.Errorf("the net tag has no option %q; it has hold, linear, angle, rotation, owner, scale=, min=, max= and bytes=", key)
		}
	}
	return parsed, nil
}
