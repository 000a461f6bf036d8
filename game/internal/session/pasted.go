package session

import (
	"net/url"
	"regexp"
	"strings"

	"example.com/hindsight/netcode"
)

// The flags of the command line that a host prints for its friends.
var (
	joinFlag = regexp.MustCompile(`(?:^|[^\w-])--?join[ =]+(\S*)`)
	roomFlag = regexp.MustCompile(`\s--?room[ =]+['"‘“]?([^\s'"’”` + "`" + `]*[\pL\pN])`)
)

// ParseAddress is [netcode.ParseAddress], but also takes a whole command line with
// "-join ADDRESS" and perhaps "-room NAME" in it.
func ParseAddress(text string) (string, error) {
	join := joinFlag.FindStringSubmatch(text)
	if join == nil {
		return netcode.ParseAddress(text)
	}
	address, err := netcode.ParseAddress(join[1])
	room := roomFlag.FindStringSubmatch(text)
	if err != nil || room == nil {
		return address, err
	}
	base, query, _ := strings.Cut(address, "?")
	values, _ := url.ParseQuery(query) // the parts that are well formed count
	values.Set("room", room[1])
	return netcode.ParseAddress(base + "?" + values.Encode())
}
