package schema

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"unicode/utf8"
	"unique"
	"unsafe"

	"example.com/hindsight/netcode/internal/wire"
)

// A string travels in held fields: its bytes four to an integer, little-endian, and zeros
// after them. The first field has the string's name and its limit.

// textFields returns the fields of a string.
func textFields(name string, tag options) ([]wire.Field, error) {
	limit, limited := tag.numbers["bytes"]
	switch {
	case !limited:
		return nil, fmt.Errorf("string cannot be sent without a limit: tag it `net:\"bytes=16\"`, or up to %d", wire.MaxStringBytes)
	case limit < 1 || limit > wire.MaxStringBytes || limit != math.Floor(limit):
		return nil, fmt.Errorf("bytes is a whole number from 1 to %d; send longer text in an event", wire.MaxStringBytes)
	case len(tag.numbers) > 1 || tag.blend != "" && tag.blend != wire.Hold:
		return nil, errors.New("a string has no blend, scale, min or max")
	}
	field := wire.Field{Name: name, Blend: wire.Hold, Scale: 1, Min: math.MinInt32, Max: math.MaxInt32, Bytes: int(limit)}
	fields := []wire.Field{field}
	for i := 1; i < fields[0].Columns(); i++ {
		field.Name, field.Bytes = fmt.Sprintf("%s+%d", name, i), 0
		fields = append(fields, field)
	}
	return fields, nil
}

// restOfText stands for the kind of a string's fields after the first, which does their work.
const restOfText = reflect.Slice

// loadText fills the first fields of row with s, cut to the field's limit between two characters.
func loadText(row []int32, s string, field *wire.Field) {
	if end := field.Bytes; len(s) > end {
		for end > 0 && !utf8.RuneStart(s[end]) {
			end--
		}
		s = s[:end]
	}
	var padded [wire.MaxStringBytes]byte
	copy(padded[:], s)
	for i := range field.Columns() {
		row[i] = int32(binary.LittleEndian.Uint32(padded[4*i:]))
	}
}

// textOf returns the string in the first fields of row. Strings are interned, so one that
// is drawn in each frame is not allocated in each.
func textOf[N int32 | float64](row []N, field *wire.Field) string {
	var padded [wire.MaxStringBytes]byte
	for i := range field.Columns() {
		binary.LittleEndian.PutUint32(padded[4*i:], uint32(int32(row[i])))
	}
	text := bytes.TrimRight(padded[:field.Bytes], "\x00")
	if len(text) == 0 {
		return ""
	}
	return strings.ToValidUTF8(unique.Make(unsafe.String(&text[0], len(text))).Value(), "\uFFFD")
}
