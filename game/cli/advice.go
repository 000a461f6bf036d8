package cli

import (
	"fmt"
	"os"
	"strings"
	"unicode"
)

// strayArgument explains an argument that is neither a flag nor a flag's value.
// given holds the flags before it.
func strayArgument(stray string, given []option) error {
	var last option
	if len(given) > 0 {
		last = given[len(given)-1]
	}
	// Word processors and chat programs turn hyphens into dashes.
	name := strings.TrimLeftFunc(stray, func(r rune) bool { return unicode.Is(unicode.Dash, r) })
	info, err := os.Stat(stray)
	isFile := err == nil && info.Mode().IsRegular() || strings.HasSuffix(stray, ".rec")

	var advice string
	switch {
	case name != stray && name != "":
		advice = "a flag starts with a plain hyphen: write -" + name
	case last.name != "" && (stray == "true" || stray == "false"):
		advice = fmt.Sprintf("write -%s=%s", last.name, stray)
	case last.name == "host":
		advice = "-host takes no value; -listen sets its address, and -join joins another host"
	case last.arg != "":
		advice = "a value with spaces needs quotes"
	case isFile:
		advice = "to play a recording, put -replay before it"
	default:
		advice = "to join a game, put -join before its address"
	}
	return fmt.Errorf("unexpected argument %q: %s", stray, advice)
}

// missingUnit returns the unit that a duration most likely lacks at its end: the
// one below its last, as in 1h30m, or else usual.
func missingUnit(value, usual string) string {
	head := strings.TrimRight(value, "0123456789.")
	for _, step := range [][2]string{{"ms", "us"}, {"h", "m"}, {"m", "s"}, {"s", "ms"}} {
		if strings.HasSuffix(head, step[0]) {
			return step[1]
		}
	}
	return usual
}

// hiddenInPassword names what a password holds that nobody would type, or returns "".
// Such a password is still used as it is, since both ends may read the same file.
func hiddenInPassword(password string) string {
	switch {
	case strings.HasPrefix(password, "\ufeff"):
		return "starts with a byte order mark; save its file as UTF-8 without one"
	case strings.Contains(password, "\r"):
		return "holds a carriage return; save its file with LF line ends, not CRLF"
	case strings.Contains(password, "\n"):
		return "holds a line break; remove the newline at the end of its file"
	case password != strings.TrimSpace(password):
		return "starts or ends with white space; remove that"
	}
	return ""
}
