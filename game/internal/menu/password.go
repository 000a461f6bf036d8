package menu

import (
	"strings"

	"example.com/hindsight/game/internal/session"
)

// passwordScope remembers which host the text in the password field was given for,
// so that it is sent to no other.
type passwordScope struct {
	text string // the field's text when host was set
	host string // "" for none, as after hosting with it
}

// allows reports whether password may be sent to address. One that has been typed
// since the last game is for this address.
func (s *passwordScope) allows(password, address string) bool {
	return password != s.text || s.host == hostOf(address)
}

// give says that password is meant for address, or with "" for no other host.
func (s *passwordScope) give(password, address string) { *s = passwordScope{password, hostOf(address)} }

// hostOf returns an address without its room.
func hostOf(address string) string {
	host, _, _ := strings.Cut(session.Public(address), "?")
	return strings.TrimSuffix(host, "/")
}

// HostPassword returns the password to host with, which may be empty.
func (m *Menu) HostPassword() string {
	m.scope.give(m.password.Text(), "")
	return m.password.Text()
}

// JoinPassword returns the password that was given for a parsed address, or "".
func (m *Menu) JoinPassword(address string) string {
	password := m.password.Text()
	if !m.scope.allows(password, address) {
		return ""
	}
	m.scope.give(password, address)
	return password
}

// GivePassword says that the password in the field is meant for a parsed address.
func (m *Menu) GivePassword(address string) { m.scope.give(m.password.Text(), address) }

// AskPassword readies the menu for the password that a parsed address has asked
// for. It reports whether the field holds one that was not sent there.
func (m *Menu) AskPassword(address string) (withheld bool) {
	m.address.Set(address)
	m.form.Focus = "password"
	if withheld = m.password.Text() != "" && !m.scope.allows(m.password.Text(), address); withheld {
		m.password.SelectAll()
	} else {
		m.password.Set("")
		m.scope = passwordScope{}
	}
	return withheld
}
