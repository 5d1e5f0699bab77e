package web

import (
	"net"
	"testing"

	"jatlas/pkg/internal/fixture"
)

// The kernel lists a closed socket as root's, and its request may still be unread.
func TestAClosedSocketIsNobodys(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	fixture.Check(t, err)
	defer listener.Close()
	client, err := net.Dial("tcp", listener.Addr().String())
	fixture.Check(t, err)
	conn, err := listener.Accept()
	fixture.Check(t, err)
	defer conn.Close()
	p := withPeer(t.Context(), conn).Value(peerKey{}).(*peer)
	if !p.isOwnUser(t.Context()) {
		t.Error("this process's own socket is refused")
	}
	fixture.Check(t, client.Close())
	if p.isOwnUser(t.Context()) {
		t.Error("a closed socket is admitted")
	}
}
