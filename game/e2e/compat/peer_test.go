package compat_test

import (
	"bytes"
	"context"
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/coder/websocket"
)

// patience bounds each wait. Only a failing test uses it up.
const patience = 30 * time.Second

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// payload is a UDP data packet less its header and encryption, or a WebSocket frame.
type payload struct {
	Channel byte
	Data    []byte
}

const (
	channelDatagram = 1
	channelKCP      = 2 // UDP alone
	channelMessage  = 3 // a WebSocket's text frame
)

// conn is a connection that has passed its handshake.
type conn interface {
	send(payload)
	receive() (payload, error)
}

// udpSocket answers whoever knocked last.
type udpSocket struct {
	*net.UDPConn
	peer *net.UDPAddr
	log  [][]byte // all that was read
}

func newUDPSocket(t *testing.T) *udpSocket {
	t.Helper()
	c, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(t, err)
	t.Cleanup(func() { _ = c.Close() })
	check(t, c.SetDeadline(time.Now().Add(patience)))
	return &udpSocket{UDPConn: c}
}

func (s *udpSocket) read() ([]byte, error) {
	packet := make([]byte, 1200) // release 1 takes no more
	n, from, err := s.ReadFromUDP(packet)
	if err != nil {
		return nil, err
	}
	if s.peer == nil || bytes.HasPrefix(packet, []byte{'H', 'I', 'N', 'D', 1, 0, kindKnock}) {
		s.peer = from
	} else if from.Port != s.peer.Port {
		return s.read() // the last words of an earlier connection
	}
	s.log = append(s.log, packet[:n])
	return packet[:n], nil
}

func (s *udpSocket) write(packet []byte) { _, _ = s.WriteToUDP(packet, s.peer) }

// wsConn logs each frame that it reads, after a byte for its channel.
type wsConn struct {
	*websocket.Conn
	ctx context.Context
	log [][]byte
}

func newWSConn(t *testing.T, c *websocket.Conn) *wsConn {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(func() { cancel(); _ = c.CloseNow() })
	return &wsConn{Conn: c, ctx: ctx}
}

func (c *wsConn) send(p payload) {
	kind := websocket.MessageBinary
	if p.Channel == channelMessage {
		kind = websocket.MessageText
	}
	_ = c.Write(c.ctx, kind, p.Data) // receive reports a broken connection
}

func (c *wsConn) receive() (payload, error) {
	kind, data, err := c.Read(c.ctx)
	if err != nil {
		return payload{}, err
	}
	p := payload{channelDatagram, data}
	if kind == websocket.MessageText {
		p.Channel = channelMessage
	}
	c.log = append(c.log, append([]byte{p.Channel}, data...))
	return p, nil
}

// way is one way to connect, and names its fixture.
type way struct {
	name      string
	webSocket bool
	password  string
}

var ways = []way{
	{"udp", false, ""},
	{"udp-password", false, "café au lait"},
	{"websocket", true, ""},
	{"websocket-password", true, "café au lait"},
}

// dial connects to a host as a release 1 client does.
func (w way) dial(t *testing.T, addr string) conn {
	t.Helper()
	if w.webSocket {
		c, _, err := websocket.Dial(t.Context(), "ws://"+addr+"/ws", nil) //nolint:bodyclose // Dial closes it
		check(t, err)
		return newWSConn(t, c)
	}
	s := newUDPSocket(t)
	s.peer = must(net.ResolveUDPAddr("udp4", addr))
	c, err := joinUDP(s, w.password)
	check(t, err)
	return c
}

// listen returns an address to join, and a function that admits one client there as a
// release 1 host does.
func (w way) listen(t *testing.T) (address string, accept func() conn) {
	t.Helper()
	if !w.webSocket {
		s := newUDPSocket(t)
		return s.LocalAddr().String(), func() conn {
			c, err := admitUDP(s, w.password)
			check(t, err)
			return c
		}
	}
	accepted := make(chan *websocket.Conn, 16) // room for a client that dials again
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if c, err := websocket.Accept(w, r, nil); err == nil {
			accepted <- c
		}
	}))
	t.Cleanup(server.Close)
	return "ws://" + server.Listener.Addr().String() + "/ws", func() conn {
		select {
		case c := <-accepted:
			return newWSConn(t, c)
		case <-time.After(patience):
			t.Fatal("no client came")
			return nil
		}
	}
}

// firstMessage returns the payload that carries a connection's first reliable message.
func (w way) firstMessage(text string) payload {
	if w.webSocket {
		return payload{channelMessage, []byte(text)}
	}
	const push, window = 81, 128
	segment := []byte{4: push, 6: window, 19: 0} // conv, time, sn and una are 0
	segment = le.AppendUint32(le.AppendUint32(segment, uint32(4+len(text))), uint32(len(text)))
	return payload{channelKCP, append(segment, text...)}
}

// message is what these tests read of a reliable message.
type message struct {
	Hello *struct {
		Version          int
		Schema, Password string
	}
	Welcome *struct{ Version, Player int }
	Scene   *struct{ Type string }
	Bye     *struct{ Code, Text string }
}

// inbox sorts what arrives on a conn.
type inbox struct {
	conn
	messages  []message
	datagrams [][]byte

	nextSegment uint32
	stream      []byte
}

// until receives until done reports true.
func (in *inbox) until(t *testing.T, what string, done func() bool) {
	t.Helper()
	for !done() {
		p, err := in.receive()
		if err != nil {
			t.Fatalf("never saw %s: %v, after %s", what, err, must(json.Marshal(in.messages)))
		}
		switch p.Channel {
		case channelDatagram:
			in.datagrams = append(in.datagrams, p.Data)
		case channelMessage:
			in.addMessage(t, p.Data)
		case channelKCP:
			in.addSegments(t, p.Data)
		}
	}
}

func (in *inbox) addMessage(t *testing.T, text []byte) {
	var m message
	check(t, json.Unmarshal(text, &m))
	in.messages = append(in.messages, m)
}

// addSegments takes KCP's data segments in order. Loopback loses none.
func (in *inbox) addSegments(t *testing.T, packet []byte) {
	const headerSize, push = 24, 81
	for len(packet) > 0 {
		if le.Uint32(packet) != 0 || packet[5] != 0 {
			t.Fatalf("release 1 drops a segment whose conv or frg is not 0: % x", packet[:headerSize])
		}
		end := headerSize + int(le.Uint32(packet[20:]))
		if packet[4] == push && le.Uint32(packet[12:]) == in.nextSegment {
			in.stream = append(in.stream, packet[headerSize:end]...)
			in.nextSegment++
		}
		packet = packet[end:]
	}
	for len(in.stream) >= 4 && len(in.stream) >= 4+int(le.Uint32(in.stream)) {
		end := 4 + int(le.Uint32(in.stream))
		if end > 4 {
			in.addMessage(t, in.stream[4:end])
		}
		in.stream = in.stream[end:]
	}
}
