package netcode

import "example.com/hindsight/netcode/internal/transport"

// Extension adds a way to connect to a server or a client. Extensions come from opt-in
// packages, such as rtc, so that a game links only the libraries that it asks for. See
// [ServerOptions.Extensions] and [ClientOptions.Extension].
type Extension interface{ transport.Transport }
