//go:build !linux

package udp

import "net"

// hostPort returns a port whose writes never block. Here the system chooses the
// address from which a reply leaves.
func hostPort(c *net.UDPConn) (port, error) { return newQueuedPort(&plainPort{UDPConn: c}), nil }
