package web

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"sync/atomic"
)

// A peer is the other end of a connection.
type peer struct {
	client, server netip.AddrPort
	// admitted saves asking the system again. A refusal is not kept, since the
	// system's list may have missed the socket.
	admitted atomic.Bool
}

type peerKey struct{}

// withPeer is an [http.Server.ConnContext].
func withPeer(ctx context.Context, conn net.Conn) context.Context {
	client, _ := conn.RemoteAddr().(*net.TCPAddr)
	server, _ := conn.LocalAddr().(*net.TCPAddr)
	return context.WithValue(ctx, peerKey{}, &peer{client: unmapped(client.AddrPort()), server: unmapped(server.AddrPort())})
}

// unmapped spells an IPv4 address alike for sockets of both families.
func unmapped(address netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(address.Addr().Unmap(), address.Port())
}

// isFromOwnUser reports whether the system says that a request comes from this
// process's user or from root.
func isFromOwnUser(r *http.Request) bool {
	p, ok := r.Context().Value(peerKey{}).(*peer)
	if ok && !p.admitted.Load() {
		p.admitted.Store(p.isOwnUser(r.Context()))
	}
	return ok && p.admitted.Load()
}
