package wire

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzPieces(f *testing.F) {
	for _, seed := range []string{"+0 {}", "+3 ab", "+", "+-1 a", "+99999999 a", "+0 ", strings.Repeat("é€😀", 9)} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		var hostile, pieces Pieces
		for range 2 {
			if whole, err := hostile.Add(message); err == nil && len(whole)+hostile.left > MaxEvent {
				t.Fatal("a message over the limit was taken")
			}
		}
		for rest := message[:min(len(message), MaxEvent)]; len(rest) > 0; {
			piece, taken := AppendPiece(nil, rest, 5)
			rest = rest[taken:]
			whole, err := pieces.Add(piece)
			if err != nil || (whole == nil) != (len(rest) > 0) || !bytes.HasPrefix(message, whole) || utf8.Valid(message) && !utf8.Valid(piece) {
				t.Fatalf("the piece %q gave %q and %v", piece, whole, err)
			}
		}
	})
}
