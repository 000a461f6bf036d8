package schema

import (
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
	fields []wire.Field
	places []place
}

// add enters a value of type t. A struct's or an array's tag applies to the
// members that have none.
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
	field, err := parseField(t, tag)
	if err == nil && len(l.fields) == wire.MaxFields {
		err = fmt.Errorf("at most %d fields can be sent", wire.MaxFields)
	}
	if err != nil {
		return fmt.Errorf("field %s: %w", name, err)
	}
	field.Name = name
	l.fields = append(l.fields, field)
	l.places = append(l.places, place{offset, t.Kind()})
	return nil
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

func parseField(t reflect.Type, tag string) (wire.Field, error) {
	limits, ok := bounds[t.Kind()]
	if !ok {
		return wire.Field{}, fmt.Errorf("%v cannot be sent: use a bool, a float or an integer that fits int32, "+
			"send it in an event, or tag it `net:\"-\"`", t)
	}
	float := t.Kind() == reflect.Float32 || t.Kind() == reflect.Float64
	field := wire.Field{Blend: wire.Hold, Scale: 1}
	if float {
		field.Blend, field.Scale = wire.Linear, defaultScale
	}
	numbers, err := parseOptions(tag, &field.Blend)
	if err != nil {
		return field, err
	}
	scale, scaled := numbers["scale"]
	switch {
	case field.Blend == wire.Angle && (!float || len(numbers) > 0):
		return field, errors.New("an angle is a float in radians, with no scale, min or max")
	case field.Blend == wire.Angle:
		return wire.Field{Blend: wire.Angle, Scale: wire.AngleSteps / (2 * math.Pi), Max: wire.AngleSteps - 1}, nil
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

// parseOptions sets blend if the tag names one, and returns its numbers.
func parseOptions(tag string, blend *wire.Blend) (map[string]float64, error) {
	numbers := map[string]float64{}
	for option := range strings.SplitSeq(tag, ",") {
		key, text, _ := strings.Cut(strings.TrimSpace(option), "=")
		switch key {
		case "":
		case string(wire.Hold), string(wire.Linear), string(wire.Angle):
			*blend = wire.Blend(key)
		case "scale", "min", "max":
			n, err := strconv.ParseFloat(text, 64)
			if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
				return nil, fmt.Errorf("%s needs a number, not %q", key, text)
			}
			numbers[key] = n
		default:
			return nil, fmt.Errorf("the net tag has no option %q; it has hold, linear, angle, scale=, min= and max=", key)
		}
	}
	return numbers, nil
}
