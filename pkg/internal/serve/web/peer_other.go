//go:build !linux

package web

import (
	"context"
	"net/netip"
	"os"
	"runtime"

	"github.com/shirou/gopsutil/v4/net"
	"github.com/shirou/gopsutil/v4/process"
)

// isOwnUser finds the process that holds the client's socket. One that this
// user may not look at counts as another user's.
func (p *peer) isOwnUser(ctx context.Context) bool {
	connections, _ := net.ConnectionsWithContext(ctx, "tcp")
	for _, c := range connections {
		if c.Pid > 0 && addrPort(c.Laddr) == p.client && addrPort(c.Raddr) == p.server {
			user := userOf(ctx, c.Pid)
			return user != "" && user == userOf(ctx, int32(os.Getpid())) || user == "root" && runtime.GOOS != "windows"
		}
	}
	return false
}

func addrPort(address net.Addr) netip.AddrPort {
	ip, _ := netip.ParseAddr(address.IP)
	return unmapped(netip.AddrPortFrom(ip, uint16(address.Port)))
}

// userOf returns "" if the system does not say.
func userOf(ctx context.Context, pid int32) string {
	name, _ := (&process.Process{Pid: pid}).UsernameWithContext(ctx)
	return name
}
