//go:build !linux

package udp

import "net"

// hostPort has nothing cheaper to offer than the socket itself.
func hostPort(c *net.UDPConn) port { return c }
