package cli

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/netcode"
)

// The range of -lag and -jitter, beside 0. A [netcode.Link] takes no more, and
// refuses a few microseconds as a number that lacks its unit.
const minLag, maxLag = 10 * time.Microsecond, 5 * time.Second

// Each function here returns what sets one kind of flag. Its errors say what to
// write instead; the caller adds the flag and the value.

func text(to *string) func(string) error {
	return func(value string) error {
		*to = value
		return nil
	}
}

func file(to *string) func(string) error {
	return func(value string) error {
		if *to = value; value == "" {
			return errors.New("give the name of a file")
		}
		return nil
	}
}

func boolean(to *bool) func(string) error {
	return func(value string) (err error) {
		if *to, err = strconv.ParseBool(value); err != nil {
			return errors.New("give true or false")
		}
		return nil
	}
}

// optional takes a switch whose default depends on other flags.
func optional(to **bool) func(string) error {
	return func(value string) error {
		*to = new(bool)
		return boolean(*to)(value)
	}
}

func count(to *int, least, most int) func(string) error {
	return func(value string) (err error) {
		if *to, err = strconv.Atoi(value); err != nil || *to < least || *to > most {
			return fmt.Errorf("give a whole number from %d to %d", least, most)
		}
		return nil
	}
}

// positive takes a count whose upper limit depends on another flag.
func positive(to *int) func(string) error {
	return func(value string) (err error) {
		if *to, err = strconv.Atoi(value); err != nil || *to < 1 {
			return errors.New("give a whole number from 1 up")
		}
		return nil
	}
}

func seed(to *uint64) func(string) error {
	return func(value string) error {
		n, err := strconv.ParseInt(value, 10, 64)
		if *to = uint64(n); err != nil {
			if *to, err = strconv.ParseUint(value, 10, 64); err != nil {
				return errors.New("give a whole number")
			}
		}
		if *to == 0 {
			*to = 1 << 63 // to a session 0 means none, but here it is a seed like any other
		}
		return nil
	}
}

// duration takes a duration up to most, unless that is 0. unit is the one that a bare
// number was most likely meant to have.
func duration(to *time.Duration, most time.Duration, unit string) func(string) error {
	return func(value string) (err error) {
		value = strings.ReplaceAll(value, " ", "")
		*to, err = time.ParseDuration(value)
		mended := value + missingUnit(value, unit)
		meant, bare := time.ParseDuration(mended)
		endsInDigit := strings.TrimRight(value, "0123456789") != value
		switch {
		case err != nil && endsInDigit && bare == nil && meant >= 0 && (most == 0 || meant <= most):
			return fmt.Errorf("a duration needs a unit: write %s", mended)
		case err != nil:
			return fmt.Errorf("give a duration, such as 50%s", unit)
		case *to < 0:
			return errors.New("a duration cannot be negative")
		case most > 0 && *to > most:
			return fmt.Errorf("the most is %v", most)
		}
		return nil
	}
}

func linkTime(to *time.Duration) func(string) error {
	return func(value string) error {
		err := duration(to, maxLag, "ms")(value)
		if err == nil && *to > 0 && *to < minLag {
			return errors.New("give 0 or at least 10us; milliseconds are written as in 5ms")
		}
		return err
	}
}

func delay(to *netcode.Settings) func(string) error {
	return func(value string) error {
		if to.AutoDelay = strings.EqualFold(value, "auto"); to.AutoDelay {
			return nil
		}
		if err := duration(&to.Delay, netcode.MaxDelay, "ms")(value); err != nil {
			return fmt.Errorf("%w (or auto, to follow the link)", err)
		}
		to.Delay = max(to.Delay, time.Millisecond) // to the library 0 means the default
		return nil
	}
}

func percent(to *float64) func(string) error {
	return func(value string) error {
		n, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(value, "%")), 64)
		if *to = n / 100; err == nil && n >= 0 && n <= 100 {
			return nil
		}
		return errors.New("give a percentage from 0 to 100, such as 10 or 2.5%")
	}
}

func drawing(to *netcode.Drawing) func(string) error {
	return func(value string) error {
		ways := map[string]netcode.Drawing{
			"interpolated": netcode.Interpolated, "extrapolated": netcode.Extrapolated, "newest": netcode.Newest,
		}
		var ok bool
		if *to, ok = ways[strings.ToLower(value)]; !ok {
			return errors.New("give interpolated, extrapolated or newest")
		}
		return nil
	}
}

func joinAddress(to *string) func(string) error {
	return func(value string) (err error) {
		if *to, err = session.ParseAddress(value); err != nil {
			// The library names the address too, which the caller is about to do.
			return errors.New(strings.TrimPrefix(err.Error(), fmt.Sprintf("cannot join %q: ", value)))
		}
		return nil
	}
}

// listenAddress takes a host, a port or both.
func listenAddress(to *string) func(string) error {
	return func(value string) error {
		value = strings.TrimSpace(value)
		host, port, err := net.SplitHostPort(value)
		if _, notNumber := strconv.Atoi(value); notNumber == nil {
			host, port = "", value
		} else if err != nil {
			host, port = strings.Trim(value, "[]"), strconv.Itoa(netcode.DefaultPort)
		}
		number, badPort := strconv.ParseUint(port, 10, 16)
		_, notIP := netip.ParseAddr(host)
		if value == "" || badPort != nil || (notIP != nil && strings.ContainsAny(host, ":/ ")) {
			return errors.New("give a port from 0 to 65535, an address of this machine, or both, as in 127.0.0.1:7777")
		}
		*to = net.JoinHostPort(host, strconv.FormatUint(number, 10))
		return nil
	}
}

func prefixes(to *[]netip.Prefix) func(string) error {
	return func(value string) error {
		if *to = nil; value == "none" {
			return nil
		}
		for entry := range strings.SplitSeq(value, ",") {
			entry = strings.TrimSpace(entry)
			prefix, err := netip.ParsePrefix(entry)
			if addr, notAddr := netip.ParseAddr(entry); notAddr == nil {
				prefix, err = addr.Prefix(addr.BitLen())
			}
			if err != nil {
				return errors.New("give none, or addresses and ranges, as in 10.0.0.5,172.16.0.0/12")
			}
			*to = append(*to, prefix)
		}
		return nil
	}
}

// sameFile reports whether two paths lead to one file, which need not exist yet.
func sameFile(a, b string) bool {
	if a == "" || b == "" {
		return false
	}
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB)
	}
	a, errA = filepath.Abs(a)
	b, errB = filepath.Abs(b)
	return errA == nil && errB == nil && a == b
}

// domain takes a name for which a certificate can be had, also as the start of a URL.
func domain(to *string) func(string) error {
	return func(value string) error {
		*to = strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(value)), "https://"), "/")
		if !strings.Contains(*to, ".") || strings.ContainsAny(*to, ":/ ") || net.ParseIP(*to) != nil {
			return errors.New("give a domain name, such as hub.example.com")
		}
		return nil
	}
}
