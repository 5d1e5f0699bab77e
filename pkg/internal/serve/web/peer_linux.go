package web

import (
	"context"
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
)

// isOwnUser reads the socket's owner from the kernel's tables. Going by
// processes, as on other systems, would read every process's open files, and
// could not see root's.
func (p *peer) isOwnUser(context.Context) bool {
	// A table that changes while it is read may skip a row.
	for range 3 {
		for _, file := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
			table, _ := os.ReadFile(file)
			if uid, found := p.ownerIn(string(table), strings.HasSuffix(file, "6")); found {
				return uid == "0" || uid == strconv.Itoa(os.Geteuid())
			}
		}
	}
	return false
}

// ownerIn finds the client's socket in a table. One that its process has closed
// has no inode, and is listed as root's whoever made it.
func (p *peer) ownerIn(table string, ipv6 bool) (uid string, found bool) {
	const localColumn, remoteColumn, uidColumn, inodeColumn = 1, 2, 7, 9
	client, server := tableSpelling(p.client, ipv6), tableSpelling(p.server, ipv6)
	for line := range strings.Lines(table) {
		row := strings.Fields(line)
		if len(row) > inodeColumn && row[localColumn] == client && row[remoteColumn] == server && row[inodeColumn] != "0" {
			return row[uidColumn], true
		}
	}
	return "", false
}

func tableSpelling(address netip.AddrPort, ipv6 bool) string {
	ip := address.Addr()
	if ipv6 {
		ip = netip.AddrFrom16(ip.As16())
	}
	var b strings.Builder
	for word := range slices.Chunk(ip.AsSlice(), 4) {
		fmt.Fprintf(&b, "%08X", binary.NativeEndian.Uint32(word))
	}
	return fmt.Sprintf("%s:%04X", &b, address.Port())
}
