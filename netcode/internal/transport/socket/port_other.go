//go:build !linux

package socket

import "net"

// hostPort returns a port whose writes never block. Here the system chooses the
// address from which a reply leaves.
func hostPort(c *net.UDPConn, _ func(string, ...any)) (Port, error) {
	return newQueuedPort(&plainPort{UDPConn: c}), nil
}
