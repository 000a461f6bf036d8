package broker

// Cluster is hub.Cluster. Only ClusterFunc implements it, so that directories stay out of
// the public API.
type Cluster interface {
	join() (SharedDirectory, error)
}

// ClusterFunc makes the directory of one hub.
type ClusterFunc func() (SharedDirectory, error)

func (f ClusterFunc) join() (SharedDirectory, error) { return f() }

// Join returns a hub's directory in a cluster.
func Join(c Cluster) (SharedDirectory, error) { return c.join() }

// SharedDirectory also has the hosts of other hubs.
type SharedDirectory interface {
	Directory
	// Connected reports whether the other hubs can be reached at present.
	Connected() bool
	// RemoteHosts is the number of their hosts.
	RemoteHosts() int
	Close()
}
