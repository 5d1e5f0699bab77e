package jdtls

import (
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// A hangDetector tells a slow server from a hung one. Time on the clock cannot,
// and neither can a request, since even a trivial one may wait for the indexer.
// So it goes by the server's messages and by the CPU time that it uses.
type hangDetector struct {
	interval   time.Duration // between observations
	messages   int64         // the count at the last sign of work
	messageCPU time.Duration // the CPU time at the last message
	windowCPU  time.Duration // and when idleTicks began
	idleTicks  int
}

const (
	// watchInterval is the time between ticks. Ticks are counted, not time, so
	// that a machine's sleep is not taken for a hang.
	watchInterval = 5 * time.Second
	// A silent server is blocked if, in maxIdleTicks, it uses less than one part
	// in idleShare of a core. The timers of an idle JVM stay below that.
	maxIdleTicks = 24
	idleShare    = 150
	// maxSilentCPU is what a server may use without a word before it is taken
	// to be in an endless loop. Builds and indexing report several times a second.
	maxSilentCPU = 10 * time.Minute
)

// An observation is the state of a server at one tick.
type observation struct {
	messages int64
	cpu      time.Duration
	awaited  bool // somebody waits for the server
}

// hung takes the next observation and reports whether to give the server up.
func (d *hangDetector) hung(now observation) bool {
	if now.messages != d.messages || !now.awaited {
		*d = hangDetector{interval: d.interval, messages: now.messages, messageCPU: now.cpu, windowCPU: now.cpu}
		return false
	}
	d.idleTicks++
	if now.cpu-d.windowCPU >= d.interval*maxIdleTicks/idleShare {
		d.windowCPU, d.idleTicks = now.cpu, 0
	}
	return d.idleTicks >= maxIdleTicks || now.cpu-d.messageCPU >= maxSilentCPU
}

// watch kills a server that hangs while somebody waits for it.
func (s *Server) watch(interval time.Duration) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	detector := hangDetector{interval: interval}
	for {
		select {
		case <-s.done:
			return
		case <-ticker.C:
		}
		times, err := s.usage().Times()
		if err != nil {
			continue // It is ending.
		}
		now := observation{
			messages: s.messages.Load(), cpu: time.Duration((times.User + times.System) * float64(time.Second)),
			awaited: s.waiting.Load() > 0,
		}
		if detector.hung(now) {
			s.kill(reasonHung)
		}
	}
}

func (s *Server) usage() *process.Process { return &process.Process{Pid: int32(s.PID())} }

// Memory returns the JVM's resident memory in bytes, or 0 if it has gone.
func (s *Server) Memory() int64 {
	memory, err := s.usage().MemoryInfo()
	if err != nil || closed(s.done) {
		return 0
	}
	return int64(memory.RSS)
}
